// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Queueing and waking for the LWLocks whose waiters retry. */
#include "locks/lw_retry.h"

int lw_join_queue(struct lw *lock, struct locker *me, enum lwscale_mode mode)
{
	int result = lw_lock_queue(lock, me);

	if (result)
		return result;
	result = queue_is_empty(&lock->queue) ? LW_DUE : LW_BEHIND;
	queue_join(&lock->queue, me, mode);
	lw_unlock_queue(lock, me, 0);
	return result;
}

/*
 * The watchers, who will not retry and so must not stand in for a waiter that
 * will. Then the first waiter alone if it is a writer, or else every reader.
 */
static void detach_next(struct queue *queue, struct locker *me,
			struct batch *batch)
{
	u16 number = queue_detach_watchers(queue, me, batch);
	u16 next;

	if (number && queue_mode(me, number) == LWSCALE_EXCLUSIVE) {
		queue_detach(queue, me, number, batch);
		return;
	}
	for (; number; number = next) {
		next = queue_next(me, number);
		if (queue_mode(me, number) == LWSCALE_SHARED)
			queue_detach(queue, me, number, batch);
	}
}

void lw_wake(struct lw *lock, struct locker *me)
{
	struct batch batch = {};

	if (lw_lock_queue_to_wake(lock, me))
		return;
	detach_next(&lock->queue, me, &batch);
	lw_unlock_queue(lock, me,
			batch.readers || batch.writers ? LW_RELEASE_OK : 0);
	batch_wake(&batch, me);
}

static int allow_wakeups(struct lw *lock)
{
	return atomic_fetch_or(LW_RELEASE_OK, &lock->state) | LW_RELEASE_OK;
}

int lw_watch(void *memory, struct locker *me, enum watch watch)
{
	struct lw *lock = memory;
	int state = lw_lock_queue(lock, me);

	if (state)
		return state;
	queue_join_watching(&lock->queue, me, watch);
	state = lw_unlock_queue(lock, me, 0);
	/* It waits for this holder's release, not for some later one's. */
	if (watch == WATCH_VARIABLE)
		state = allow_wakeups(lock);
	/* A fair Try can fail on a free lock, which no release will follow. */
	if (lw_should_wake(state, LW_HOLDERS))
		lw_wake(lock, me);
	return 0;
}

/*
 * For a waiter that got the lock after all, or gives up. If a waker has chosen
 * it, then RELEASE_OK is its to set; and if nobody holds the lock, no release
 * will come to wake the others, so it passes the wake-up on.
 */
void lw_leave_queue(void *memory, struct locker *me)
{
	struct lw *lock = memory;
	bool detached;
	int state;

	if (lw_lock_queue(lock, me))
		return;
	detached = !queue_leave(&lock->queue, me);
	state = lw_unlock_queue(lock, me, 0);
	if (detached) {
		state = allow_wakeups(lock);
		if (locker_absorb_wakeup(me))
			return;
	}
	if (lw_should_wake(state, LW_HOLDERS))
		lw_wake(lock, me);
}

const struct watch_ops lw_watching = {
	.watch = lw_watch,
	.unwatch = lw_leave_queue,
	.notify = lw_notify,
	.is_exclusive = lw_is_exclusive,
};
