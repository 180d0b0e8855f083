// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Cache lines: who has each, and what it costs to get it.
 *
 * A line is exclusive to one CPU, or shared by several, and serves requests in
 * the order of their arrival. A request takes effect at once, and its task's
 * clock jumps to when it will have been served. Later requests come later in
 * both respects, so the line's history is the same as if each had waited.
 *
 * Caches never run out of room.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "model.h"

/* For the engine's own data, which is not counted in a run's memory. */
#define SPARE_LINES 4096
/* A load continues a stream if it is at most this many lines on. */
#define STREAM_STEP 2

static u32 *buckets; /* 1 + an index, or 0 */
static u64 bucket_mask;
static char *lines;
static size_t line_size, room;
static u32 nr_lines, words;

int cache_create(u64 bytes)
{
	room = bytes / host_line_bytes() + SPARE_LINES;
	words = DIV_ROUND_UP(model.costs.cpus, 64);
	line_size = sizeof(struct line) + words * sizeof(u64);
	bucket_mask = BIT_ULL(fls64(room)) - 1;
	nr_lines = 0;

	/* Only the lines that are touched take memory. */
	lines = mmap(NULL, room * line_size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	buckets = calloc(bucket_mask + 1, sizeof(*buckets));
	return lines != MAP_FAILED && buckets ? 0 : -ENOMEM;
}

void cache_destroy(void)
{
	if (lines != MAP_FAILED)
		munmap(lines, room * line_size);
	free(buckets);
}

struct line *line_at(u32 index)
{
	return index < nr_lines ? (void *)(lines + index * line_size) : NULL;
}

struct line *line_of(const void *address)
{
	u64 number = (uintptr_t)address >> __builtin_ctz(host_line_bytes());
	u32 *link = &buckets[number & bucket_mask];
	struct line *line;

	for (; *link; link = &line->next) {
		line = (void *)(lines + (*link - 1) * line_size);
		if (line->number == number)
			return line;
	}
	assert(nr_lines < room);
	*link = ++nr_lines;
	line = line_at(nr_lines - 1);
	line->number = number;
	return line;
}

bool cache_has(const struct task *task, const struct line *line, bool to_write)
{
	return (line->sharers[task->cpu / 64] >> task->cpu % 64 & 1) &&
	       (line->exclusive || !to_write);
}

static enum distance distance(u32 a, u32 b)
{
	enum distance d = SAME_CORE;

	while (d < OTHER_SOCKET &&
	       a / model.costs.unit[d] != b / model.costs.unit[d])
		d++;
	return d;
}

/* The first sharer from @cpu on, or the number of CPUs. */
static u32 sharer_from(const struct line *line, u32 cpu)
{
	for (; cpu < model.costs.cpus; cpu = (cpu | 63) + 1) {
		u64 bits = line->sharers[cpu / 64] >> cpu % 64;

		if (bits)
			return cpu + __builtin_ctzll(bits);
	}
	return model.costs.cpus;
}

static enum distance nearest_sharer(const struct line *line, u32 cpu)
{
	enum distance d;

	for (d = SAME_CORE; d < OTHER_SOCKET; d++) {
		u32 unit = model.costs.unit[d], first = cpu - cpu % unit;

		if (sharer_from(line, first) < first + unit)
			break;
	}
	return d;
}

/* It is the first or the last. */
static enum distance farthest_sharer(const struct line *line, u32 cpu)
{
	u32 word = words - 1;

	while (!line->sharers[word])
		word--;
	return max_t(u32, distance(cpu, sharer_from(line, 0)),
		     distance(cpu, word * 64 + fls64(line->sharers[word]) - 1));
}

static u64 overlapped(u64 ticks)
{
	return (u64)((double)ticks / model.costs.overlap);
}

/* Returns when the line will have arrived. */
static u64 fetch(struct task *task, struct line *line, bool to_write)
{
	bool cached = sharer_from(line, 0) < model.costs.cpus;
	u64 start = greatest_of(task->now, line->free_at);
	u64 cost = model.costs.memory;

	if (cached) {
		cost = model.costs.transfer
			       [to_write ? farthest_sharer(line, task->cpu) :
					   nearest_sharer(line, task->cpu)];
		line->transfers++;
		line->waited += start + cost - task->now;
		line->moved_at = start;
	}
	/* One more copy of a shared line changes nobody else's. */
	line->free_at = start + (cached && !to_write && !line->exclusive ?
					 overlapped(cost) :
					 cost);
	if (to_write)
		memset(line->sharers, 0, words * sizeof(u64));
	line->sharers[task->cpu / 64] |= BIT_ULL(task->cpu % 64);
	line->exclusive = to_write || !cached;
	return start + cost;
}

/* For a moment the task may use the line ahead of those who have asked since. */
static void lease(struct task *task, struct line *line, u64 from)
{
	task->leased = line;
	task->lease_end = from + model.costs.tenure / 2 +
			  random_below(&model.random, model.costs.tenure);
}

/* A load that walks on through memory does not wait for the one before. */
static bool continues_stream(struct task *task, u64 number)
{
	u64 *last = task->streams;

	for (u32 i = 0; i < ARRAY_SIZE(task->streams); i++) {
		if (number - last[i] <= STREAM_STEP) {
			bool onwards = number != last[i];

			last[i] = number;
			return onwards;
		}
	}
	last[1] = last[0];
	last[0] = number;
	return false;
}

void cache_load(struct task *task, struct line *line, bool may_overlap)
{
	bool streaming = continues_stream(task, line->number) && may_overlap;
	u64 done;

	if (cache_has(task, line, false))
		return;
	done = fetch(task, line, false);
	lease(task, line, done);
	task->now = streaming ? task->now + overlapped(done - task->now) : done;
}

/* It waits in the store buffer, and the task goes on. */
void cache_store(struct task *task, struct line *line)
{
	if (!cache_has(task, line, true)) {
		u64 done = fetch(task, line, true);

		task->drained_at =
			greatest_of(done, task->drained_at +
						  overlapped(done - task->now));
		lease(task, line, done);
	}
	line->free_at = greatest_of(line->free_at, task->now);
}

/* An atomic empties the store buffer, and keeps its line for all of @cost. */
void cache_update(struct task *task, struct line *line, u64 cost)
{
	if (!cache_has(task, line, true)) {
		task->now = fetch(task, line, true);
		lease(task, line, task->now + cost);
	}
	task->now = greatest_of(task->now, task->drained_at) + cost;
	line->free_at = greatest_of(line->free_at, task->now);
}
