/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The protocol of PostgreSQL's LWLock since 9.5, whatever its Try.
 *
 * The lock is taken and released by atomic operations on its word, so readers
 * no longer queue up behind a spinlock. That opens a race: between a failed Try
 * and joining the queue, the holder may release, see no waiters, and leave.
 * A second Try closes it:
 *
 *   1. Try. There is no spinning.
 *   2. Join the queue, and set HAS_WAITERS.
 *   3. Try again. On success leave the queue and return.
 *   4. Sleep.
 *   5. Set RELEASE_OK, and go to 1.
 *
 * Step 2 and the holder's release both change the word, so one sees the other:
 * the release finds HAS_WAITERS, or step 3 finds the lock free.
 *
 * A release that leaves no holders wakes the first writer or all the readers,
 * and clears RELEASE_OK so that further releases wake nobody until one of them
 * has run. A wake-up only invites a retry, and newcomers overtake.
 */
#ifndef LWSCALE_LOCKS_LW_RETRY_H
#define LWSCALE_LOCKS_LW_RETRY_H

#include "locks/lw_word.h"

extern const struct watch_ops lw_watching;

/* Returns an enum attempt, or an error. */
int lw_join_queue(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode);
int lw_watch(void *lock, struct lock_ctx *me, enum watch_kind watch,
	     enum lwscale_mode mode);
void lw_leave_queue(void *lock, struct lock_ctx *me);
void lw_wake(struct lw *lock, struct lock_ctx *me);

/* A Try has succeeded on @old. Was anyone queued, or woken and on their way? */
static __always_inline void lw_count_overtake(struct lock_ctx *me,
					      enum lwscale_mode mode,
					      enum attempt attempt, int old)
{
	if (attempt == ATTEMPT_FIRST &&
	    unlikely((old & (LW_HAS_WAITERS | LW_RELEASE_OK)) != LW_RELEASE_OK))
		stat_inc(me, mode, COUNT_OVERTAKES);
}

/* Steps 2 to 5, after the first Try has failed. */
static __always_inline int lw_queue_and_retry(struct lw *lock,
					      struct lock_ctx *me,
					      enum lwscale_mode mode,
					      lock_try_fn *try)
{
	bool slept = false;
	int result;

	for (;;) {
		result = lw_join_queue(lock, me, mode);
		if (result < 0)
			return result;
		result = try(lock, me, mode, slept ? ATTEMPT_WOKEN : result);
		if (result >= 0) {
			me->held++;
			lw_leave_queue(lock, me);
			me->held--;
			return result;
		}
		result = wait_for_wakeup(me);
		if (result) {
			lw_leave_queue(lock, me);
			return result;
		}
		slept = true;
		/* The barrier stays, as in the original. */
		atomic_fetch_or(LW_RELEASE_OK, &lock->state);
		result = try(lock, me, mode, ATTEMPT_WOKEN);
		if (result >= 0)
			return result;
		stat_add(me, COUNT_FUTILE_WAKEUPS, 1);
	}
}

static __always_inline int lw_wait(struct lw *lock, struct lock_ctx *me,
				   enum lwscale_mode mode, lock_try_fn *try)
{
	u64 began = stat_begin_wait(me, lock, mode);

	return stat_end_wait(me, began,
			     lw_queue_and_retry(lock, me, mode, try));
}

#endif
