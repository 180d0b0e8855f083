/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The state word that all atomic LWLocks share, and the bit that locks their
 * queue.
 *
 *	 30            29           28             24          23 ... 0
 *	[HAS_WAITERS] [RELEASE_OK] [QUEUE_LOCKED] [EXCLUSIVE] [readers]
 *
 * Every change to the word is a read-modify-write that returns a value, and so
 * a full barrier, as PostgreSQL's atomics are. Linux's void atomics and failed
 * compare-and-swaps are not, and nothing here relies on one.
 */
#ifndef LWSCALE_LOCKS_LW_WORD_H
#define LWSCALE_LOCKS_LW_WORD_H

#include "locks/lock.h"
#include "locks/queue.h"

enum {
	LW_READER = 1,
	LW_EXCLUSIVE = BIT(24),
	LW_READERS = LW_EXCLUSIVE - 1,
	LW_HOLDERS = LW_EXCLUSIVE | LW_READERS,
	LW_QUEUE_LOCKED = BIT(28),
	LW_RELEASE_OK = BIT(29),
	LW_HAS_WAITERS = BIT(30),
};

struct lw {
	atomic_t state;
	struct queue queue;
};

static_assert(sizeof(struct lw) == 8);
/* Every locker may be counted at once. */
static_assert(LW_READERS >= U16_MAX);

/* What a holder in @mode adds to the word. */
static __always_inline int lw_share(enum lwscale_mode mode)
{
	return mode == LWSCALE_SHARED ? LW_READER : LW_EXCLUSIVE;
}

/* The bits that keep it from doing so. */
static __always_inline int lw_conflicts(enum lwscale_mode mode)
{
	return mode == LWSCALE_SHARED ? LW_EXCLUSIVE : LW_HOLDERS;
}

/* These fail only if the bit is stuck. The second times its wait. */
int lw_lock_queue(struct lw *lock, struct locker *me);
int lw_lock_queue_to_wake(struct lw *lock, struct locker *me);
/*
 * In one step: unlock, clear the bits in @clear, and make HAS_WAITERS say
 * whether the queue has any. Returns the new word.
 */
int lw_unlock_queue(struct lw *lock, struct locker *me, int clear);

#endif
