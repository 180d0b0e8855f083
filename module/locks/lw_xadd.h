/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-xadd: the wait-free shared acquisition of Andres Freund's 2014 patch.
 *
 * A reader adds itself with one fetch-add, which cannot fail, and looks at the
 * old word afterwards. If a writer was there it backs out. Writers swap as in
 * lw-cas, and lw_retry.h has the rest.
 *
 * So the word may count readers that are only passing, with two consequences:
 *
 *  - A passing count can outlast the writer, and make the next writer fail and
 *    sleep. The back-out must therefore be a whole release, wake check and all.
 *    A plain subtraction would leave that writer asleep on a free lock.
 *  - A writer's release ignores the count. It had no true readers beside it.
 *
 * For the same reason a conditional writer may fail on a lock that nobody holds.
 */
#ifndef LWSCALE_LOCKS_LW_XADD_H
#define LWSCALE_LOCKS_LW_XADD_H

#include "locks/lw_cas.h"

extern const struct lock_kind lw_xadd_kind;

int lw_xadd_wait(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode);

static __always_inline void lw_xadd_release(void *lock, struct lock_ctx *me,
					    enum lwscale_mode mode, int token)
{
	lw_subtract(lock, me, mode, lw_share(mode), lw_others(mode), lw_wake);
}

static __always_inline int lw_xadd_try(void *memory, struct lock_ctx *me,
				       enum lwscale_mode mode,
				       enum attempt attempt)
{
	struct lw *lock = memory;
	int old;

	if (mode == LWSCALE_EXCLUSIVE)
		return lw_cas_try(lock, me, mode, attempt);
	old = atomic_fetch_add(LW_READER, &lock->state);
	if (unlikely(old & LW_EXCLUSIVE)) {
		stat_inc(me, mode, COUNT_BACKOUTS);
		lw_xadd_release(lock, me, mode, 0);
		return -EBUSY;
	}
	lw_count_overtake(me, mode, attempt, old);
	return 0;
}

static __always_inline int lw_xadd_acquire(void *lock, struct lock_ctx *me,
					   enum lwscale_mode mode)
{
	if (likely(!lw_xadd_try(lock, me, mode, ATTEMPT_FIRST)))
		return 0;
	return lw_xadd_wait(lock, me, mode);
}

#endif
