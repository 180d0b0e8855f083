// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Queueing and granting for the LWLocks that hand over. */
#include "locks/lw_fifo.h"

/* Whether the waiter's wait is over. If it wants the lock, it then has it. */
static bool claim(struct lw *lock, struct lock_ctx *me, u16 number)
{
	enum lwscale_mode mode = queue_mode(me, number);
	/* Unlocking the queue is a full barrier, and comes before the wake-up. */
	int old = atomic_read(&lock->state);

	switch (queue_watch(me, number)) {
	case WATCH_FREE:
		return !(old & LW_HOLDERS);
	case WATCH_VARIABLE:
		return !(old & LW_EXCLUSIVE);
	default:
		break;
	}
	/* If only a passing count is in the way, its back-out will grant. */
	while (!(old & lw_conflicts(mode)))
		if (atomic_try_cmpxchg_relaxed(&lock->state, &old,
					       old + lw_share(mode)))
			return true;
	return false;
}

static void fifo_grant_and_unlock(struct lw *lock, struct lock_ctx *me)
{
	struct batch batch = {};
	u16 number, next;
	bool blocked = false;

	for (number = READ_ONCE(lock->queue.head); number; number = next) {
		bool watches = queue_watch(me, number);

		/* Watchers take nothing, so one need not wait for another. */
		if (blocked && !watches)
			break;
		next = queue_next(me, number);
		if (claim(lock, me, number)) {
			queue_detach(&lock->queue, me, number, &batch);
			stat_add(me, COUNT_HANDOVERS,
				 number != me->number && !watches);
		} else if (watches) {
			blocked = true;
		} else {
			break;
		}
	}
	lw_update_and_unlock_queue(lock, me, 0);
	batch_wake(&batch, me);
}

void lw_fifo_hand_over(struct lw *lock, struct lock_ctx *me)
{
	if (!lw_lock_queue_to_wake(lock, me))
		fifo_grant_and_unlock(lock, me);
}

/* We have just joined the queue. */
static void announce_and_unlock(struct lw *lock, struct lock_ctx *me)
{
	/* On one word, so lw_subtract() sees this bit, or we see the lock free. */
	atomic_fetch_or_relaxed(LW_HAS_WAITERS, &lock->state);
	fifo_grant_and_unlock(lock, me);
}

/* Returns whether we were granted it after all. */
static bool fifo_leave(struct lw *lock, struct lock_ctx *me)
{
	bool detached;

	if (lw_lock_queue(lock, me))
		return false;
	detached = !queue_leave(&lock->queue, me);
	fifo_grant_and_unlock(lock, me);
	return detached && !absorb_wakeup(me);
}

static int fifo_queue_and_sleep(struct lw *lock, struct lock_ctx *me,
				enum lwscale_mode mode)
{
	int err = lw_lock_queue(lock, me);

	if (err)
		return err;
	queue_join(&lock->queue, me, mode);
	announce_and_unlock(lock, me);
	err = wait_for_wakeup(me);
	if (err && fifo_leave(lock, me))
		lw_fifo_release(lock, me, mode, 0);
	return err;
}

int lw_fifo_wait(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	u64 began = stat_begin_wait(me, lock, mode);

	return stat_end_wait(me, began, fifo_queue_and_sleep(lock, me, mode));
}

static int lw_fifo_watch(void *memory, struct lock_ctx *me,
			 enum watch_kind watch, enum lwscale_mode mode)
{
	struct lw *lock = memory;
	int result = lw_lock_queue(lock, me);

	if (result)
		return result;
	result = queue_join_watching(&lock->queue, me, watch);
	announce_and_unlock(lock, me);
	return result;
}

static void lw_fifo_unwatch(void *lock, struct lock_ctx *me)
{
	fifo_leave(lock, me);
}

static const struct watch_ops lw_fifo_watching = {
	.watch = lw_fifo_watch,
	.unwatch = lw_fifo_unwatch,
	.notify = lw_notify,
	.is_exclusive = lw_is_exclusive,
};

const struct lock_kind lw_cas_fifo_kind = {
	.name = "lw-cas+fifo",
	.help = "lw-cas, handed over in strict order of arrival",
	.flags = KIND_LWLOCK,
	.order = ORDER_FIFO,
	.size = sizeof(struct lw),
	.init = lw_init,
	.try_acquire = lw_fifo_try,
	.watching = &lw_fifo_watching,
};

const struct lock_kind lw_xadd_fifo_kind = {
	.name = "lw-xadd+fifo",
	.help = "lw-xadd, handed over in strict order of arrival",
	.flags = KIND_LWLOCK,
	.order = ORDER_FIFO,
	.size = sizeof(struct lw),
	.init = lw_init,
	/* Passing counts that never queue could starve the head. */
	.try_acquire = lw_fifo_try,
	.watching = &lw_fifo_watching,
};
