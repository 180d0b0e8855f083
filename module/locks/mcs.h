/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * mcs: the queue lock of Mellor-Crummey and Scott, 1991.
 *
 * A waiter exchanges itself into the tail, links itself to the one before, and
 * polls a cache line of its own. So a release disturbs only the next holder.
 *
 * As in the variant from IBM's K42, a holder needs no node, and so a thread needs
 * only one however many locks it holds. The lock's @first stands in for the
 * holder's link, unless the holder knows its successor already. Then that is its token.
 *
 *	tail = 0		free
 *	tail = MCS_HELD		held, and nobody waits
 *	tail = a number		that thread was the last to arrive
 */
#ifndef LWSCALE_LOCKS_MCS_H
#define LWSCALE_LOCKS_MCS_H

#include "locks/base/lock.h"

#define MCS_HELD (-1)

struct mcs_lock {
	atomic_t tail;
	atomic_t first; /* the thread that found the tail MCS_HELD, or 0 */
};

extern const struct lock_kind mcs_kind;

int mcs_wait(struct mcs_lock *lock, struct lock_ctx *me,
	     enum lwscale_mode mode);
void mcs_hand_over(struct mcs_lock *lock, struct lock_ctx *me,
		   enum lwscale_mode mode, int successor);

static __always_inline bool mcs_swap_tail(struct mcs_lock *lock, int from,
					  int to)
{
	/* Fully ordered, so it both takes and publishes a holder's writes. */
	return atomic_try_cmpxchg(&lock->tail, &from, to);
}

static __always_inline int mcs_acquire(void *lock, struct lock_ctx *me,
				       enum lwscale_mode mode)
{
	if (likely(mcs_swap_tail(lock, 0, MCS_HELD)))
		return 0;
	return mcs_wait(lock, me, mode);
}

static __always_inline void mcs_release(void *lock, struct lock_ctx *me,
					enum lwscale_mode mode, int successor)
{
	if (unlikely(successor || !mcs_swap_tail(lock, MCS_HELD, 0)))
		mcs_hand_over(lock, me, mode, successor);
}

#endif
