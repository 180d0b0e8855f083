/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-cas+spin: lw-cas with the spinning that Yura Sokolov proposed in 2017.
 *
 * Most holds are far shorter than a sleep and a wake-up. So a thread whose first
 * Try fails does not queue at once. It watches the word, and tries again whenever
 * the lock looks free, up to "spins" times in all. Only then does it go on with
 * step 2 of lw_retry.h.
 *
 * The spinning opens no new race. A spinner is not in the queue, so it is owed no
 * wake-up, and to everyone else it is just a thread that arrives late.
 */
#ifndef LWSCALE_LOCKS_LW_CAS_SPIN_H
#define LWSCALE_LOCKS_LW_CAS_SPIN_H

#include "locks/lw_cas.h"

extern const struct lock_kind lw_cas_spin_kind;

int lw_cas_spin_wait(struct lw *lock, struct lock_ctx *me,
		     enum lwscale_mode mode);

static __always_inline int lw_cas_spin_acquire(void *lock, struct lock_ctx *me,
					       enum lwscale_mode mode)
{
	if (likely(!lw_cas_try(lock, me, mode, ATTEMPT_FIRST)))
		return 0;
	return lw_cas_spin_wait(lock, me, mode);
}

#define lw_cas_spin_release lw_cas_release

#endif
