/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * tas and tas-spin: PostgreSQL's spinlock on x86-64, in 9.3 and since 9.4.
 *
 * One word, 0 or 1. The first attempt is a bare exchange in both, because a
 * read would fetch the line shared and the exchange would then fetch it again.
 * They differ in the retry. tas exchanges again, so every waiter keeps pulling
 * the line away from the holder, who needs it to release. tas-spin reads until
 * it sees 0, so its waiters share the line and are quiet until then.
 *
 * Neither has a shared mode or any order.
 */
#ifndef LWSCALE_LOCKS_TAS_H
#define LWSCALE_LOCKS_TAS_H

#include "locks/base/lock.h"

extern const struct lock_kind tas_kind, tas_spin_kind;

/* The bare spinlock, which other locks use inside. */

static __always_inline bool tas_trylock(atomic_t *word)
{
	/* Pairs with tas_unlock(), or we could miss the last holder's writes. */
	return !atomic_xchg_acquire(word, 1);
}

int tas_retry(atomic_t *word, struct lock_ctx *me, bool optional);
int tas_spin_retry(atomic_t *word, struct lock_ctx *me, bool optional);

static __always_inline void tas_unlock(atomic_t *word)
{
	/* Pairs with the next holder's exchange, which must see our writes. */
	atomic_set_release(word, 0);
}

/* The spinlock as a lock of its own. */

int tas_wait(atomic_t *word, struct lock_ctx *me, enum lwscale_mode mode);
int tas_spin_wait(atomic_t *word, struct lock_ctx *me, enum lwscale_mode mode);

static __always_inline int tas_acquire(void *lock, struct lock_ctx *me,
				       enum lwscale_mode mode)
{
	return likely(tas_trylock(lock)) ? 0 : tas_wait(lock, me, mode);
}

static __always_inline int tas_spin_acquire(void *lock, struct lock_ctx *me,
					    enum lwscale_mode mode)
{
	return likely(tas_trylock(lock)) ? 0 : tas_spin_wait(lock, me, mode);
}

static __always_inline void tas_release(void *lock, struct lock_ctx *me,
					enum lwscale_mode mode, int token)
{
	tas_unlock(lock);
}

#define tas_spin_release tas_release

#endif
