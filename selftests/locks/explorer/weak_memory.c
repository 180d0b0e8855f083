// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "weak_memory.h"

#define MAX_WORDS 1024
/* An older store is forgotten, and so is never read again. */
#define MAX_STORES 16
/* Once a thread has read an old value, so many more of its loads do so too by default. */
#define LAG_LOADS 4
#define UNSEEN U16_MAX

struct store {
	u64 value;
	struct clock carried;
	struct clock seen_at; /* when each thread first read or wrote it */
	bool is_update; /* so nothing comes between it and the store before */
};

struct history {
	const void *word;
	u32 generation;
	u32 count;
	u8 lag[MAX_THREADS];
	struct store stores[MAX_STORES];
};

struct view {
	struct clock seen;
	struct clock
		loaded; /* carried by what it has read, for its next full barrier */
	struct clock fenced; /* as @seen at its last full barrier */
};

static struct history histories[MAX_WORDS];
static struct view views[MAX_THREADS];
static struct clock last_barrier;
static u32 generation, stale_loads, running = NO_THREAD;
static u32 (*chooser)(u32 count);

void memory_reset(u32 (*choose)(u32 count))
{
	memset(views, 0, sizeof(views));
	last_barrier = (struct clock){};
	generation++;
	stale_loads = 0;
	running = NO_THREAD;
	chooser = choose;
}

void memory_switch_to(u32 thread)
{
	running = thread;
}

static void join(struct clock *to, const struct clock *from)
{
	for (u32 i = 0; i < MAX_THREADS; i++)
		to->of[i] = max_t(u16, to->of[i], from->of[i]);
}

static u16 tick(void)
{
	return ++views[running].seen.of[running];
}

/* Only its own size is touched, since a neighbour may be another word. */
static u64 peek(const void *word, u32 size)
{
	switch (size) {
	case 1:
		return *(const u8 *)word;
	case 2:
		return *(const u16 *)word;
	case 4:
		return *(const u32 *)word;
	default:
		return *(const u64 *)word;
	}
}

static void poke(void *word, u32 size, u64 value)
{
	switch (size) {
	case 1:
		*(u8 *)word = value;
		break;
	case 2:
		*(u16 *)word = value;
		break;
	case 4:
		*(u32 *)word = value;
		break;
	default:
		*(u64 *)word = value;
	}
}

static u64 cut_to(u32 size, u64 value)
{
	return value & (U64_MAX >> (64 - 8 * size));
}

static struct store new_store(u64 value)
{
	struct store store = { .value = value };

	memset(&store.seen_at, 0xff, sizeof(store.seen_at));
	return store;
}

static struct history *history_of(const void *word, u32 size)
{
	u32 slot = (unsigned long)word * 0x9e3779b97f4a7c15ULL >> 32;

	for (u32 tries = 0; tries < MAX_WORDS; tries++) {
		struct history *history =
			&histories[(slot + tries) % MAX_WORDS];

		if (history->generation != generation) {
			history->word = word;
			history->generation = generation;
			history->count = 1;
			history->stores[0] = new_store(peek(word, size));
			memset(history->lag, 0, sizeof(history->lag));
		}
		if (history->word == word)
			return history;
	}
	abort();
}

static bool has_seen(const struct store *store)
{
	bool seen = false;

	for (u32 i = 0; i < MAX_THREADS; i++)
		seen |= store->seen_at.of[i] <= views[running].seen.of[i];
	return seen;
}

/* The last store that this thread is bound to have seen. */
static u32 oldest_visible(const struct history *history)
{
	u32 index = history->count - 1;

	while (index && !has_seen(&history->stores[index]))
		index--;
	return index;
}

static u32 choose_from(const u8 *indexes, u32 count)
{
	return indexes[count > 1 ? chooser(min_t(u32, count, MAX_CHOICES)) : 0];
}

static u64 read_store(struct history *history, u32 index, enum order order)
{
	struct store *store = &history->stores[index];
	struct view *view = &views[running];
	u16 now = tick();

	if (store->seen_at.of[running] == UNSEEN)
		store->seen_at.of[running] = now;
	join(order == RELAXED ? &view->loaded : &view->seen, &store->carried);
	stale_loads += index != history->count - 1;
	return store->value;
}

/* Of a run of stores with one value, the oldest binds a reader least. So only that is offered. */
static u32 list_older(const struct history *history, u8 *indexes,
		      const u64 *except)
{
	u32 oldest = oldest_visible(history), count = 0;

	for (u32 i = history->count - 1; i-- > oldest;) {
		u64 value = history->stores[i].value;

		if ((!except || value != *except) &&
		    (i == oldest || value != history->stores[i - 1].value))
			indexes[count++] = i;
	}
	return count;
}

u64 memory_load(const void *word, u32 size, enum order order)
{
	struct history *history;
	u8 indexes[MAX_STORES], *lag;
	u32 count, last, index;

	if (running == NO_THREAD)
		return peek(word, size);
	history = history_of(word, size);
	last = history->count - 1;
	lag = &history->lag[running];
	count = 1 + list_older(history, indexes + 1, NULL);
	indexes[0] = last;
	if (*lag) {
		indexes[0] = indexes[count - 1];
		indexes[count - 1] = last;
	}
	index = choose_from(indexes, count);
	*lag = index == last ? 0 : *lag ? *lag - 1 : LAG_LOADS;
	return read_store(history, index, order);
}

void memory_catch_up(const void *word, u32 size)
{
	struct history *history = history_of(word, size);

	read_store(history, history->count - 1, RELAXED);
}

/* Returns the new store, which is at @index or, if the oldest had to go, just before. */
static struct store *insert(struct history *history, u32 index, u64 value,
			    enum order order)
{
	struct store *stores = history->stores;
	struct view *view = &views[running];

	if (history->count == MAX_STORES) {
		memmove(stores, stores + 1, --index * sizeof(*stores));
	} else {
		memmove(stores + index + 1, stores + index,
			(history->count - index) * sizeof(*stores));
		history->count++;
	}
	stores[index] = new_store(value);
	stores[index].seen_at.of[running] = tick();
	stores[index].carried = order >= RELEASES ? view->seen : view->fenced;
	if (order >= RELEASES)
		join(&stores[index].carried, &view->loaded);
	return &stores[index];
}

void memory_store(void *word, u32 size, u64 value, enum order order)
{
	struct history *history;
	u8 indexes[MAX_STORES];
	u32 count = 0;

	if (running != NO_THREAD) {
		history = history_of(word, size);
		indexes[count++] = history->count;
		for (u32 i = history->count - 1,
			 oldest = oldest_visible(history);
		     i > oldest; i--)
			if (!history->stores[i].is_update)
				indexes[count++] = i;
		insert(history, choose_from(indexes, count),
		       cut_to(size, value), order);
		value = history->stores[history->count - 1].value;
	}
	poke(word, size, value);
}

static void full_barrier(void)
{
	struct view *view = &views[running];

	join(&view->seen, &view->loaded);
	join(&view->seen, &last_barrier);
	last_barrier = view->seen;
	view->fenced = view->seen;
}

void memory_update(void *word, u32 size, u64 value, enum order order)
{
	struct history *history;
	struct clock carried;
	struct store *store;

	if (running != NO_THREAD) {
		history = history_of(word, size);
		carried = history->stores[history->count - 1].carried;
		if (order == FULL)
			full_barrier();
		read_store(history, history->count - 1,
			   order == ACQUIRES ? order : RELAXED);
		store = insert(history, history->count, cut_to(size, value),
			       order);
		store->is_update = true;
		join(&store->carried, &carried);
		if (order == FULL)
			full_barrier();
	}
	poke(word, size, value);
}

u64 memory_swap(void *word, u32 size, u64 expected, u64 value, enum order order)
{
	struct history *history;
	u8 indexes[MAX_STORES];
	u32 count, index;
	u64 found = peek(word, size);

	expected = cut_to(size, expected);
	if (running != NO_THREAD) {
		history = history_of(word, size);
		count = 1 + list_older(history, indexes + 1, &expected);
		indexes[0] = history->count - 1;
		index = choose_from(indexes, count);
		found = history->stores[index].value;
		if (found != expected)
			read_store(history, index, RELAXED);
	}
	if (found == expected)
		memory_update(word, size, value, order);
	return found;
}

void memory_mark(struct clock *events)
{
	events->of[running] = tick();
}

bool memory_has_seen(const struct clock *events)
{
	for (u32 i = 0; i < MAX_THREADS; i++)
		if (events->of[i] > views[running].seen.of[i])
			return false;
	return true;
}

u32 memory_stale_loads(void)
{
	return stale_loads;
}
