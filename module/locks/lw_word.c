// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The spinlock inside an atomic LWLock's word, and what needs no more. */
#include "locks/lw_word.h"
#include "locks/base/spin.h"

/* Unlike a spinlock's, this back-off starts afresh after each lost race. */
static noinline int lw_queue_retry(struct lw *lock, struct lock_ctx *me)
{
	int err;

	do {
		err = spin_until_clear(&lock->state, LW_QUEUE_LOCKED, me);
		/* Or a preemption that came due now would hit us as holder. */
		preempt_point(me);
	} while (!err && !lw_try_queue(&lock->state));
	return err;
}

int lw_lock_queue(struct lw *lock, struct lock_ctx *me)
{
	return lw_try_queue(&lock->state) ? 0 : lw_queue_retry(lock, me);
}

int lw_lock_queue_to_wake(struct lw *lock, struct lock_ctx *me)
{
	u64 began;

	if (lw_try_queue(&lock->state))
		return 0;
	began = stat_stamp();
	return stat_end_release_wait(me, began, lw_queue_retry(lock, me));
}

int lw_unlock_queue(struct lw *lock, struct lock_ctx *me)
{
	preempt_point_held(me);
	/* Pairs with lw_try_queue(). */
	return atomic_fetch_and(~LW_QUEUE_LOCKED, &lock->state) &
	       ~LW_QUEUE_LOCKED;
}

int lw_update_and_unlock_queue(struct lw *lock, struct lock_ctx *me, int clear)
{
	int waiters = queue_is_empty(&lock->queue) ? 0 : LW_HAS_WAITERS;
	int old, new;

	preempt_point_held(me);
	clear |= LW_QUEUE_LOCKED | LW_HAS_WAITERS;
	old = atomic_read(&lock->state);
	/* Pairs with lw_try_queue(), and for HAS_WAITERS with lw_subtract(). */
	do {
		new = (old & ~clear) | waiters;
	} while (!atomic_try_cmpxchg(&lock->state, &old, new));
	return new;
}

int lw_init(void *memory, const struct lock_domain *domain)
{
	struct lw *lock = memory;

	atomic_set(&lock->state, LW_RELEASE_OK);
	return 0;
}

void lw_notify(void *memory, struct lock_ctx *me)
{
	struct lw *lock = memory;
	struct batch batch = {};

	if (lw_lock_queue(lock, me))
		return;
	queue_detach_watchers(&lock->queue, me, &batch);
	lw_unlock_queue(lock, me);
	batch_wake(&batch, me);
}

int lw_is_exclusive(void *memory, struct lock_ctx *me)
{
	struct lw *lock = memory;

	/* Pairs with the release's subtraction, which follows its writes. */
	return !!(atomic_read_acquire(&lock->state) & LW_EXCLUSIVE);
}
