/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How a thread waits, sleeps and wakes another, whatever the lock. */
#ifndef LWSCALE_LOCKS_BASE_WAIT_H
#define LWSCALE_LOCKS_BASE_WAIT_H

#include "locks/base/stat.h"

/*
 * A wait that is @optional may fail with -EINTR, -ETIMEDOUT or -ECANCELED. Any
 * wait fails with -EDEADLK once the domain is stuck.
 */
void wait_cancel(struct lock_ctx *other);
int wait_check(struct lock_ctx *me, bool optional);
int mark_stuck(struct lock_ctx *me);

/* Wait in a queue until woken. On failure the waiter may still be queued. */
int wait_for_wakeup(struct lock_ctx *me);
/*
 * The same, but -EAGAIN after @ns; or sooner, if nobody may sleep. Calls that
 * share *@slept count as one sleep.
 */
int timed_wait_for_wakeup(struct lock_ctx *me, u64 ns, bool *slept);
/* Wait for the wake-up that is on its way to a detached waiter. */
int absorb_wakeup(struct lock_ctx *me);
void wake_waiter(struct lock_ctx *me, struct waiter *waiter);

/* Sleep for all of @ns, unless it fails or the run is past @run_state. */
int sleep_for(struct lock_ctx *me, u64 ns, enum run_state run_state,
	      bool optional);
void maybe_stall(struct lock_ctx *me);

/* A backend could lose its CPU here, while it waits or is about to. */
static inline void preempt_point(struct lock_ctx *me)
{
	host_preempt_point(&me->thread, me->held);
}

/* And here, with a lock or an inner spinlock held. */
static inline void preempt_point_held(struct lock_ctx *me)
{
	host_preempt_point(&me->thread, true);
	if (unlikely(me->stall.chance))
		maybe_stall(me);
}

#endif
