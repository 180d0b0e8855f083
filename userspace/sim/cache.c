// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Cache lines: who has each, and what it costs to get it.
 *
 * A line is exclusive to one CPU, or shared by several, and serves one request
 * at a time. A request takes effect when its turn comes, and its task's clock
 * jumps to when the line will have arrived. Until then the task's clock stands
 * at the time of asking, so a store or a streaming load can let it go on from there.
 *
 * Caches have no size. But a miss finds a line in none of them if it has lain unused for long.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "model.h"

/* For the engine's own data, which is not counted in a run's memory. */
#define SPARE_LINES 4096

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

struct line *line_find(u64 number)
{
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

static enum distance distance(u32 a, u32 b)
{
	enum distance d = SAME_CORE;

	while (d < OTHER_SOCKET && !cpus_share(a, b, d))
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
		u32 first = model.first_of[cpu][d];

		if (sharer_from(line, first) < first + model.costs.unit[d])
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
	return ticks * model.costs.overlapped >> 10;
}

/* Returns when a line that other CPUs have will have arrived. */
static u64 transfer(struct task *task, struct line *line, bool to_write)
{
	enum distance d = to_write ? farthest_sharer(line, task->cpu) :
				     nearest_sharer(line, task->cpu);
	u64 start = greatest_of(task->now, line->free_at);
	u64 cost = model.costs.transfer[d];

	line->moved_at = start;
	/* One more copy of a shared line changes nobody else's. */
	if (!to_write && !line->exclusive) {
		line->free_at = start + overlapped(cost);
		return start + cost;
	}
	/* While two sockets want it, even a neighbour gets it by way of its home. */
	if (task->rivalled && d > model.costs.agent)
		d = OTHER_SOCKET;
	/* A request travels while the line is still serving the one before. */
	line->free_at = greatest_of(task->now + cost,
				    line->free_at + model.costs.occupied[d]);
	return line->free_at;
}

/* Returns when the line will have arrived. */
static u64 fetch(struct task *task, struct line *line, bool to_write)
{
	bool cached = sharer_from(line, 0) < model.costs.cpus &&
		      task->now < line->free_at + model.costs.retention;
	u64 done;

	if (cached) {
		done = transfer(task, line, to_write);
		line->transfers++;
		line->waited += done - task->now;
	} else {
		done = task->now + model.costs.memory;
		line->free_at = done;
	}
	task->rivalled = false;
	for (u32 i = 0; (to_write || !cached) && i < words; i++)
		line->sharers[i] = 0;
	line->sharers[task->cpu / 64] |= BIT_ULL(task->cpu % 64);
	line->exclusive = to_write || !cached;
	return done;
}

/* Nearly exponential: its density halves at each two thirds of the mean. */
static u64 random_tenure(void)
{
	u32 bits = random_next(&model.random);
	u64 steps = ((u64)__builtin_ctz(bits | BIT(10)) << 10) + (bits >> 22);

	return steps * model.costs.tenure * 2 / 3 >> 10;
}

/* For a moment the task may use the line ahead of those who have asked since. */
static void lease(struct task *task, struct line *line, u64 from)
{
	task->leased = line;
	task->lease_end = from + random_tenure();
}

void cache_load_miss(struct task *task, struct line *line, bool streaming)
{
	u64 done = fetch(task, line, false);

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

/* An atomic keeps its line for all of @cost, and for the accesses right behind it. */
void cache_update(struct task *task, struct line *line, u64 cost)
{
	if (!cache_has(task, line, true)) {
		task->now = fetch(task, line, true);
		lease(task, line, task->now + cost);
	}
	task->now += cost;
	if (line == task->leased)
		task->lease_end =
			greatest_of(task->lease_end,
				    task->now + model.costs.atomic / 4);
	line->free_at = greatest_of(line->free_at, task->now);
}
