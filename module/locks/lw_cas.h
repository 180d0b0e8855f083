/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-cas: the LWLock that PostgreSQL has shipped since 9.6.
 *
 * Try is a compare-and-swap loop, and lw_retry.h has the rest. The word only
 * ever counts true holders, which keeps release simple. The price is that a
 * reader's swap fails whenever another reader came or went since it looked, so
 * readers can delay each other without bound: lock-free, but not wait-free.
 */
#ifndef LWSCALE_LOCKS_LW_CAS_H
#define LWSCALE_LOCKS_LW_CAS_H

#include "locks/lw_retry.h"

extern const struct lock_kind lw_cas_kind;

int lw_cas_wait(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode);

static __always_inline int lw_cas_try(void *memory, struct lock_ctx *me,
				      enum lwscale_mode mode,
				      enum attempt attempt)
{
	struct lw *lock = memory;
	int old = atomic_read(&lock->state);

	for (;;) {
		if (likely(!(old & lw_conflicts(mode)))) {
			if (lw_swap(lock, me, mode, &old, old + lw_share(mode)))
				break;
		} else if (lw_swap(lock, me, mode, &old, old)) {
			/* In vain, like the original: a barrier against lw_subtract(). */
			return -EBUSY;
		}
	}
	lw_count_overtake(me, mode, attempt, old);
	return 0;
}

static __always_inline int lw_cas_acquire(void *lock, struct lock_ctx *me,
					  enum lwscale_mode mode)
{
	if (likely(!lw_cas_try(lock, me, mode, ATTEMPT_FIRST)))
		return 0;
	return lw_cas_wait(lock, me, mode);
}

static __always_inline void lw_cas_release(void *lock, struct lock_ctx *me,
					   enum lwscale_mode mode, int token)
{
	lw_subtract(lock, me, mode, lw_share(mode), LW_HOLDERS, lw_wake);
}

#endif
