/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The state word that all atomic LWLocks share, and the bit that locks their
 * queue.
 *
 *	     30            29            28         27       24       23...0
 *	[HAS_WAITERS] [RELEASE_OK] [QUEUE_LOCKED] [FAIR] [EXCLUSIVE] [readers]
 *
 * In PostgreSQL's locks every change to the word is a read-modify-write that returns
 * a value, and so a full barrier, as its atomics are. Linux's void atomics and failed
 * compare-and-swaps are not, and nothing here relies on one. They pair so:
 *
 *  - Whatever adds a holder (lw_swap(), a reader's fetch-add, a fifo grant)
 *    with lw_subtract(), which removed the last. Otherwise the holder could
 *    miss its predecessor's writes. lw_is_exclusive() pairs with that too.
 *  - Whatever sets HAS_WAITERS or RELEASE_OK, and the Try after it, with
 *    lw_subtract(): one of the two sees the other, or a wake-up would be lost.
 *  - Setting QUEUE_LOCKED with whatever cleared it, for the queue's links.
 */
#ifndef LWSCALE_LOCKS_LW_WORD_H
#define LWSCALE_LOCKS_LW_WORD_H

#include "locks/base/lock.h"
#include "locks/base/queue.h"

enum {
	LW_READER = 1,
	LW_EXCLUSIVE = BIT(24),
	LW_READERS = LW_EXCLUSIVE - 1,
	LW_HOLDERS = LW_EXCLUSIVE | LW_READERS,
	LW_FAIR = BIT(27),
	LW_QUEUE_LOCKED = BIT(28),
	LW_RELEASE_OK = BIT(29),
	LW_HAS_WAITERS = BIT(30),
};

struct lw {
	atomic_t state;
	struct queue queue;
};

static_assert(sizeof(struct lw) == 8);
/* Every thread may be counted at once. */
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

/*
 * Those who can still hold it when one in @mode has left, where the count may
 * include readers that are only passing (see lw_xadd.h).
 */
static __always_inline int lw_others(enum lwscale_mode mode)
{
	return mode == LWSCALE_SHARED ? LW_HOLDERS : LW_EXCLUSIVE;
}

/* A Try's compare-and-swap. On failure @old is the word as it is now. */
static __always_inline bool lw_swap(struct lw *lock, struct lock_ctx *me,
				    enum lwscale_mode mode, int *old, int new)
{
	if (likely(atomic_try_cmpxchg(&lock->state, old, new)))
		return true;
	stat_inc(me, mode, COUNT_CAS_RETRIES);
	return false;
}

/* Whether to wake, given the word as we have just left it. */
static __always_inline bool lw_should_wake(int state, int holders)
{
	const int wanted = LW_HAS_WAITERS | LW_RELEASE_OK;

	return (state & (wanted | holders)) == wanted;
}

/* A release, which calls @wake if it leaves none of @holders. */
static __always_inline void
lw_subtract(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode,
	    int share, int holders,
	    void (*wake)(struct lw *lock, struct lock_ctx *me))
{
	if (unlikely(lw_should_wake(atomic_sub_return(share, &lock->state),
				    holders))) {
		stat_select(me, mode);
		wake(lock, me);
	}
}

static __always_inline bool lw_try_queue(atomic_t *state)
{
	/* Pairs with whatever last cleared the bit, for the queue's links. */
	return !(atomic_fetch_or(LW_QUEUE_LOCKED, state) & LW_QUEUE_LOCKED);
}

int lw_init(void *lock, const struct lock_domain *domain);
void lw_notify(void *lock, struct lock_ctx *me);
int lw_is_exclusive(void *lock, struct lock_ctx *me);

/* These fail only if the bit is stuck. The second times its wait. */
int lw_lock_queue(struct lw *lock, struct lock_ctx *me);
int lw_lock_queue_to_wake(struct lw *lock, struct lock_ctx *me);
/* Returns the new word. */
int lw_unlock_queue(struct lw *lock, struct lock_ctx *me);
/*
 * In one step: unlock, clear the bits in @clear, and make HAS_WAITERS say
 * whether the queue has any. Returns the new word.
 */
int lw_update_and_unlock_queue(struct lw *lock, struct lock_ctx *me, int clear);

#endif
