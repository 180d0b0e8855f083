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

/* Returns the holder's note, or -EBUSY. */
typedef int lw_try_fn(struct lw *lock, struct locker *me,
		      enum lwscale_mode mode);

int lw_init(void *lock, const struct crew *crew);
int lw_join_queue(struct lw *lock, struct locker *me, enum lwscale_mode mode);
void lw_leave_queue(struct lw *lock, struct locker *me);
void lw_wake(struct lw *lock, struct locker *me);

/* Wake if the word, as we have just left it, has none of @holders. */
static __always_inline bool lw_should_wake(int state, int holders)
{
	const int wanted = LW_HAS_WAITERS | LW_RELEASE_OK;

	return (state & (wanted | holders)) == wanted;
}

static __always_inline void lw_subtract(struct lw *lock, struct locker *me,
					enum lwscale_mode mode, int share,
					int holders)
{
	if (unlikely(lw_should_wake(atomic_sub_return(share, &lock->state),
				    holders))) {
		locker_charge(me, mode);
		lw_wake(lock, me);
	}
}

/* Steps 2 to 5, after the first Try has failed. */
static __always_inline int lw_wait(struct lw *lock, struct locker *me,
				   enum lwscale_mode mode, lw_try_fn *attempt)
{
	u64 began = locker_begin_wait(me, mode);
	int result;

	do {
		result = lw_join_queue(lock, me, mode);
		if (result < 0)
			break;
		result = attempt(lock, me, mode);
		if (result >= 0) {
			me->held++;
			lw_leave_queue(lock, me);
			me->held--;
			break;
		}
		result = locker_wait(me);
		if (result) {
			lw_leave_queue(lock, me);
			break;
		}
		atomic_fetch_or(LW_RELEASE_OK, &lock->state);
		result = attempt(lock, me, mode);
	} while (result < 0);
	return locker_end_wait(me, began, result);
}

#endif
