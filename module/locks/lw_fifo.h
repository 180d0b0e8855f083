/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-cas+fifo and lw-xadd+fifo: strict order of arrival, with hand-over.
 *
 * A newcomer's Try fails whenever HAS_WAITERS is set. From then on holders are
 * added to the word under the queue's lock, on the waiters' behalf:
 *
 *   grant: while the word admits the head of the queue, add its share, and
 *          detach it. That is one writer, or the unbroken run of readers.
 *
 * A waiter therefore wakes up holding the lock, and never retries. Granting is
 * harmless at any time, so everyone who might have made it possible does it:
 *
 *   - a release that leaves no holders, lw-xadd+fifo's back-out included;
 *   - a waiter that has just joined and set HAS_WAITERS. This stands in for the
 *     second Try: either the release saw that bit, or this sees the release;
 *   - a waiter that gives up, since those behind it may now fit.
 *
 * RELEASE_OK stays set. A holder must not ask again, even for a shared hold: it
 * would queue behind a writer that waits for it. Lock objects refuse that.
 */
#ifndef LWSCALE_LOCKS_LW_FIFO_H
#define LWSCALE_LOCKS_LW_FIFO_H

#include "locks/lw_word.h"

extern const struct lock_kind lw_cas_fifo_kind, lw_xadd_fifo_kind;

int lw_fifo_wait(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode);
void lw_fifo_hand_over(struct lw *lock, struct lock_ctx *me);

static __always_inline void lw_fifo_release(void *lock, struct lock_ctx *me,
					    enum lwscale_mode mode, int token)
{
	lw_subtract(lock, me, mode, lw_share(mode), lw_others(mode),
		    lw_fifo_hand_over);
}

#define lw_cas_fifo_release lw_fifo_release
#define lw_xadd_fifo_release lw_fifo_release

/* Only a watcher is ever ATTEMPT_WOKEN here: nobody was queued before it. */
static __always_inline int lw_fifo_try(void *memory, struct lock_ctx *me,
				       enum lwscale_mode mode,
				       enum attempt attempt)
{
	int refusal = lw_conflicts(mode) |
		      (attempt == ATTEMPT_WOKEN ? 0 : LW_HAS_WAITERS);
	struct lw *lock = memory;
	int old = atomic_read(&lock->state);

	while (likely(!(old & refusal)))
		if (lw_swap(lock, me, mode, &old, old + lw_share(mode)))
			return 0;
	return -EBUSY;
}

static __always_inline int lw_xadd_fifo_try(void *memory, struct lock_ctx *me,
					    enum lwscale_mode mode)
{
	struct lw *lock = memory;

	if (mode == LWSCALE_EXCLUSIVE)
		return lw_fifo_try(lock, me, mode, ATTEMPT_FIRST);
	if (likely(!(atomic_fetch_add(LW_READER, &lock->state) &
		     (LW_EXCLUSIVE | LW_HAS_WAITERS))))
		return 0;
	stat_inc(me, mode, COUNT_BACKOUTS);
	lw_fifo_release(lock, me, mode, 0);
	return -EBUSY;
}

static __always_inline int lw_cas_fifo_acquire(void *lock, struct lock_ctx *me,
					       enum lwscale_mode mode)
{
	if (likely(!lw_fifo_try(lock, me, mode, ATTEMPT_FIRST)))
		return 0;
	return lw_fifo_wait(lock, me, mode);
}

static __always_inline int lw_xadd_fifo_acquire(void *lock, struct lock_ctx *me,
						enum lwscale_mode mode)
{
	if (likely(!lw_xadd_fifo_try(lock, me, mode)))
		return 0;
	return lw_fifo_wait(lock, me, mode);
}

#endif
