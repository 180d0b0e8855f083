/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Counting, timing and tracing what a lock does. Building with
 * LOCKS_WITHOUT_STATS leaves all of it out.
 */
#ifndef LWSCALE_LOCKS_BASE_STAT_H
#define LWSCALE_LOCKS_BASE_STAT_H

#include "locks/base/ctx.h"

#ifdef LOCKS_WITHOUT_STATS

#define stat_select(...) ((void)0)
#define stat_add(...) ((void)0)
#define stat_inc(...) ((void)0)
#define stat_stamp() 0
#define stat_begin_wait(...) 0
#define stat_sleep(...) ((void)0)
#define stat_wake(...) ((void)0)

static inline int stat_end_wait(struct lock_ctx *me, u64 began, int result)
{
	return result;
}

#define stat_end_release_wait stat_end_wait

#else

/* @by_mode has one for each mode. */
void stat_init(struct lock_ctx *me, struct lock_stats *by_mode);
/* Clears the warm-up's counts, unless that is done. */
void stat_end_warmup(struct lock_ctx *me);

/* Every slow path starts by saying which mode its counts belong to. */
static inline void stat_select(struct lock_ctx *me, enum lwscale_mode mode)
{
	me->stats.selected = &me->stats.by_mode[mode];
}

static inline void stat_add(struct lock_ctx *me, enum counter what, u64 n)
{
	me->stats.selected->count[what] += n;
}

/* The same from a fast path, where it should be rare. */
static inline void stat_inc(struct lock_ctx *me, enum lwscale_mode mode,
			    enum counter what)
{
	me->stats.by_mode[mode].count[what]++;
}

u64 stat_start_timing(struct lock_ctx *me, const void *lock,
		      enum lwscale_mode mode);
void stat_record_wait(struct lock_ctx *me, u64 ns, int error);

/*
 * These two bracket an acquisition that left the fast path. Call both from one
 * function: perf lock pairs a wait's two events by their stacks.
 */
static __always_inline u64 stat_begin_wait(struct lock_ctx *me,
					   const void *lock,
					   enum lwscale_mode mode)
{
	host_contention_begin(lock, mode);
	return stat_start_timing(me, lock, mode);
}

static __always_inline int stat_end_wait(struct lock_ctx *me, u64 began,
					 int result)
{
	u64 ns = host_ns_since(began);
	int error = result < 0 ? result : 0;

	host_contention_end(me->stats.trace.lock, error);
	stat_record_wait(me, ns, error);
	return result;
}

/* These bracket a release's wait for the inner spinlock. */
static inline u64 stat_stamp(void)
{
	return host_stamp();
}

int stat_end_release_wait(struct lock_ctx *me, u64 began, int result);

/* A sleep in a queue, or else for @backoff_ns. */
void stat_sleep(struct lock_ctx *me, u32 backoff_ns);
void stat_wake(struct lock_ctx *me, const struct waiter *waiter);

#endif /* LOCKS_WITHOUT_STATS */

#endif
