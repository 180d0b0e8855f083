// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Queueing and waking for the LWLocks whose waiters retry. */
#include "locks/lw_retry.h"

static int lock_queue_to_join(struct lw *lock, struct lock_ctx *me)
{
	int err = lw_lock_queue(lock, me);

	/* The barrier stays, as in the original. */
	if (!err)
		atomic_fetch_or(LW_HAS_WAITERS, &lock->state);
	return err;
}

int lw_join_queue(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	int result = lock_queue_to_join(lock, me);

	if (result)
		return result;
	result = queue_join(&lock->queue, me, mode);
	lw_unlock_queue(lock, me);
	return result;
}

/*
 * The watchers, who will not retry and so must not stand in for a waiter that
 * will. Then the first waiter alone if it is a writer, or else every reader.
 * Returns whether any of them will retry.
 */
static bool detach_next(struct queue *queue, struct lock_ctx *me,
			struct batch *batch)
{
	u16 first = queue_detach_watchers(queue, me, batch);
	u16 number, next;

	if (queue_wants(me, first, LWSCALE_EXCLUSIVE)) {
		queue_detach(queue, me, first, batch);
		return true;
	}
	for (number = first; number; number = next) {
		next = queue_next(me, number);
		if (queue_mode(me, number) == LWSCALE_SHARED)
			queue_detach(queue, me, number, batch);
	}
	return first;
}

void lw_wake(struct lw *lock, struct lock_ctx *me)
{
	struct batch batch = {};
	bool retrying;

	if (lw_lock_queue_to_wake(lock, me))
		return;
	retrying = detach_next(&lock->queue, me, &batch);
	lw_update_and_unlock_queue(lock, me, retrying ? LW_RELEASE_OK : 0);
	batch_wake(&batch, me);
}

/* lw_subtract() sees this bit, or we see the lock free. The barrier stays, as in the original. */
static int allow_wakeups(struct lw *lock)
{
	return atomic_fetch_or(LW_RELEASE_OK, &lock->state) | LW_RELEASE_OK;
}

int lw_watch(void *memory, struct lock_ctx *me, enum watch_kind watch,
	     enum lwscale_mode mode)
{
	struct lw *lock = memory;
	int state, result = lock_queue_to_join(lock, me);

	if (result)
		return result;
	result = queue_join_watching(&lock->queue, me, watch);
	state = lw_unlock_queue(lock, me);
	/* It waits for this holder's release, not for some later one's. */
	if (watch == WATCH_VARIABLE)
		state = allow_wakeups(lock);
	/* A fair Try can fail on a free lock, which no release will follow. */
	if (lw_should_wake(state, LW_HOLDERS))
		lw_wake(lock, me);
	return result;
}

/*
 * For a waiter that got the lock after all, or gives up. If a waker has chosen
 * it, then RELEASE_OK is its to set; and if nobody holds the lock, no release
 * will come to wake the others, so it passes the wake-up on.
 */
void lw_leave_queue(void *memory, struct lock_ctx *me)
{
	struct lw *lock = memory;
	bool detached, reader_next;
	int state;

	if (lw_lock_queue(lock, me))
		return;
	detached = !queue_leave(&lock->queue, me);
	/* The barrier stays, as in the original. */
	if (!detached && queue_is_empty(&lock->queue))
		atomic_fetch_and(~LW_HAS_WAITERS, &lock->state);
	reader_next =
		queue_wants(me, READ_ONCE(lock->queue.head), LWSCALE_SHARED);
	state = lw_unlock_queue(lock, me);
	if (detached) {
		state = allow_wakeups(lock);
		if (absorb_wakeup(me))
			return;
	}
	/* Readers who yielded to us have no cause to wait for other readers. */
	if (lw_should_wake(state, reader_next && (state & LW_FAIR) ?
					  LW_EXCLUSIVE :
					  LW_HOLDERS))
		lw_wake(lock, me);
}

const struct watch_ops lw_watching = {
	.watch = lw_watch,
	.unwatch = lw_leave_queue,
	.notify = lw_notify,
	.is_exclusive = lw_is_exclusive,
};
