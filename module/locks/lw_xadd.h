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
 */
#ifndef LWSCALE_LOCKS_LW_XADD_H
#define LWSCALE_LOCKS_LW_XADD_H

#include "locks/lw_cas.h"

extern const struct lock_kind lw_xadd_kind;

int lw_xadd_wait(struct lw *lock, struct locker *me, enum lwscale_mode mode);

/* The holders that can still be there when one in @mode has left. */
static __always_inline int lw_xadd_others(enum lwscale_mode mode)
{
	return mode == LWSCALE_SHARED ? LW_HOLDERS : LW_EXCLUSIVE;
}

static __always_inline void lw_xadd_release(void *lock, struct locker *me,
					    enum lwscale_mode mode, int note)
{
	lw_subtract(lock, me, mode, lw_share(mode), lw_xadd_others(mode));
}

static __always_inline int lw_xadd_try(struct lw *lock, struct locker *me,
				       enum lwscale_mode mode)
{
	if (mode == LWSCALE_EXCLUSIVE)
		return lw_cas_try(lock, me, mode);
	if (likely(!(atomic_fetch_add(LW_READER, &lock->state) & LW_EXCLUSIVE)))
		return 0;
	lw_xadd_release(lock, me, mode, 0);
	return -EBUSY;
}

static __always_inline int lw_xadd_acquire(void *lock, struct locker *me,
					   enum lwscale_mode mode)
{
	if (likely(!lw_xadd_try(lock, me, mode)))
		return 0;
	return lw_xadd_wait(lock, me, mode);
}

#endif
