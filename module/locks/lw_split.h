/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-split: Intel's proposal of 2025, sixteen padded lw-cas locks as one.
 *
 * A reader takes one part, chosen by its number, so up to sixteen readers share
 * no cache line. A writer takes all, in ascending order, which is what keeps two
 * writers from deadlock. It holds the lock once it has the last part, and gives
 * that up first. Each part queues and wakes for itself.
 */
#ifndef LWSCALE_LOCKS_LW_SPLIT_H
#define LWSCALE_LOCKS_LW_SPLIT_H

#include "locks/lw_cas.h"

#define SPLIT_PARTS 16

struct lw_split {
	struct {
		struct lw lw;
		char pad[PAD_BYTES - sizeof(struct lw)];
	} parts[SPLIT_PARTS];
};

extern const struct lock_kind lw_split_kind;

int lw_split_acquire_all(struct lw_split *lock, struct lock_ctx *me);
void lw_split_release_first(struct lw_split *lock, struct lock_ctx *me,
			    u32 count);

static __always_inline u32 lw_split_index(const struct lock_ctx *me)
{
	return me->number % SPLIT_PARTS;
}

static __always_inline struct lw *lw_split_own(struct lw_split *lock,
					       const struct lock_ctx *me)
{
	return &lock->parts[lw_split_index(me)].lw;
}

static __always_inline int lw_split_acquire(void *lock, struct lock_ctx *me,
					    enum lwscale_mode mode)
{
	if (mode == LWSCALE_EXCLUSIVE)
		return lw_split_acquire_all(lock, me);
	return lw_cas_acquire(lw_split_own(lock, me), me, mode);
}

static __always_inline void lw_split_release(void *lock, struct lock_ctx *me,
					     enum lwscale_mode mode, int token)
{
	if (mode == LWSCALE_EXCLUSIVE)
		lw_split_release_first(lock, me, SPLIT_PARTS);
	else
		lw_cas_release(lw_split_own(lock, me), me, mode, token);
}

#endif
