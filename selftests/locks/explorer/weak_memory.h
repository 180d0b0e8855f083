/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Weak memory, after the kernel's model.
 *
 * Each word keeps all its stores, in the order on which everyone agrees. Each thread
 * has a vector clock of the events that it is bound to have seen. A load may return
 * any store that no such event has passed, and a store may land anywhere after those.
 *
 *	release		the store carries its thread's clock, and those of its earlier loads
 *	acquire		the load takes on the clock that its store carries
 *	full barrier	takes on the clocks of its thread's earlier loads and of all earlier
 *			full barriers, and its thread's later stores carry the result
 *
 * An atomic update reads the last store, and also carries what that carried.
 *
 * Threads run in program order, so no store passes an earlier load, and no update misses
 * a store that has been made. Dependencies order nothing here, so code must not rely on them.
 */
#ifndef LWSCALE_EXPLORER_WEAK_MEMORY_H
#define LWSCALE_EXPLORER_WEAK_MEMORY_H

#include "kernel.h"

#define MAX_THREADS 8
#define NO_THREAD MAX_THREADS
/* Of the stores that a load could return, or the places where a store could land. */
#define MAX_CHOICES 8

enum order {
	RELAXED,
	ACQUIRES,
	RELEASES,
	FULL
};

/* A time for each thread. */
struct clock {
	u16 of[MAX_THREADS];
};

/* Forgets all. @choose returns less than @count, and 0 is the ordinary outcome. */
void memory_reset(u32 (*choose)(u32 count));
/* The accesses that follow are this thread's. Those of NO_THREAD are plain. */
void memory_switch_to(u32 thread);

/* The word itself always holds its last store. */
u64 memory_load(const void *word, u32 size, enum order order);
void memory_store(void *word, u32 size, u64 value, enum order order);
/* Replaces the last store. */
void memory_update(void *word, u32 size, u64 value, enum order order);
/* Returns what it found, which may be old if that is not @expected. A failure orders nothing. */
u64 memory_swap(void *word, u32 size, u64 expected, u64 value,
		enum order order);
/* A wait for @word has ended, so this thread has seen its last store. */
void memory_catch_up(const void *word, u32 size);

/* Records in @events an access of this thread's to some data. */
void memory_mark(struct clock *events);
bool memory_has_seen(const struct clock *events);
/* How many loads have returned old values. */
u32 memory_stale_loads(void);

#endif
