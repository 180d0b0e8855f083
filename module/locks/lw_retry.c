// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Queueing and waking for the LWLocks whose waiters retry. */
#include "locks/lw_retry.h"

int lw_init(void *memory, const struct crew *crew)
{
	struct lw *lock = memory;

	atomic_set(&lock->state, LW_RELEASE_OK);
	return 0;
}

int lw_join_queue(struct lw *lock, struct locker *me, enum lwscale_mode mode)
{
	int err = lw_lock_queue(lock, me);

	if (err)
		return err;
	queue_join(&lock->queue, me, mode);
	lw_unlock_queue(lock, me, 0);
	return 0;
}

/* The first waiter alone if it is a writer, and otherwise every reader. */
static bool detach_next(struct queue *queue, struct locker *me,
			struct batch *batch)
{
	u16 number = READ_ONCE(queue->head);
	u16 next;

	if (!number)
		return false;
	if (queue_mode(me, number) == LWSCALE_EXCLUSIVE) {
		queue_detach(queue, me, number, batch);
		return true;
	}
	for (; number; number = next) {
		next = queue_next(me, number);
		if (queue_mode(me, number) == LWSCALE_SHARED)
			queue_detach(queue, me, number, batch);
	}
	return true;
}

void lw_wake(struct lw *lock, struct locker *me)
{
	struct batch batch = {};
	bool retrying;

	if (lw_lock_queue_to_wake(lock, me))
		return;
	retrying = detach_next(&lock->queue, me, &batch);
	lw_unlock_queue(lock, me, retrying ? LW_RELEASE_OK : 0);
	batch_wake(&batch, me);
}

/*
 * For a waiter that got the lock after all, or gives up. If a waker has chosen
 * it, then RELEASE_OK is its to set; and if nobody holds the lock, no release
 * will come to wake the others, so it passes the wake-up on.
 */
void lw_leave_queue(struct lw *lock, struct locker *me)
{
	bool detached;
	int state;

	if (lw_lock_queue(lock, me))
		return;
	detached = !queue_leave(&lock->queue, me);
	state = lw_unlock_queue(lock, me, 0);
	if (detached) {
		state = atomic_fetch_or(LW_RELEASE_OK, &lock->state) |
			LW_RELEASE_OK;
		if (locker_absorb_wakeup(me))
			return;
	}
	if (lw_should_wake(state, LW_HOLDERS))
		lw_wake(lock, me);
}
