// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow paths of lw-tas and lw-tas-spin. */
#include "locks/lw_tas.h"

/* These fail only if the guard is stuck. */
static int guard_contend(struct guarded *lock, struct locker *me,
			 enum guard_retry retry)
{
	if (retry == GUARD_TAS)
		return tas_retry(&lock->guard, me, false);
	return tas_spin_retry(&lock->guard, me, false);
}

static int guard_lock(struct guarded *lock, struct locker *me,
		      enum guard_retry retry)
{
	return tas_attempt(&lock->guard) ? 0 : guard_contend(lock, me, retry);
}

int guard_wait_to_release(struct guarded *lock, struct locker *me,
			  enum lwscale_mode mode, enum guard_retry retry)
{
	u64 began = locker_begin_wait(me, mode);
	int err;

	me->held++;
	err = guard_contend(lock, me, retry);
	me->held--;
	return locker_end_release_wait(me, began, err);
}

static void detach_next(struct guarded *lock, struct locker *me,
			struct batch *batch)
{
	struct queue *queue = &lock->queue;
	u16 head = READ_ONCE(queue->head);
	bool readers;

	if (!head)
		return;
	readers = queue_mode(me, head) == LWSCALE_SHARED;
	do {
		queue_detach(queue, me, head, batch);
		head = READ_ONCE(queue->head);
	} while (readers && head && queue_mode(me, head) == LWSCALE_SHARED);
	WRITE_ONCE(lock->release_ok, false);
}

void guarded_wake_and_unlock(struct guarded *lock, struct locker *me,
			     enum lwscale_mode mode)
{
	struct batch batch = {};

	locker_charge(me, mode);
	if (!READ_ONCE(lock->exclusive) && !READ_ONCE(lock->readers) &&
	    READ_ONCE(lock->release_ok))
		detach_next(lock, me, &batch);
	guard_unlock(lock, me);
	batch_wake(&batch, me);
}

/* Stop waiting. If a wake-up was meant for us, the next waiter gets it. */
static void guarded_leave(struct guarded *lock, struct locker *me,
			  enum lwscale_mode mode, enum guard_retry retry)
{
	bool detached;

	if (guard_lock(lock, me, retry))
		return;
	detached = !queue_leave(&lock->queue, me);
	if (detached)
		WRITE_ONCE(lock->release_ok, true);
	guarded_wake_and_unlock(lock, me, mode);
	if (detached)
		locker_absorb_wakeup(me);
}

static int sleep_and_retry(struct guarded *lock, struct locker *me,
			   enum lwscale_mode mode, enum guard_retry retry)
{
	int err;

	do {
		err = locker_wait(me);
		if (err) {
			guarded_leave(lock, me, mode, retry);
			return err;
		}
		err = guard_lock(lock, me, retry);
		if (err)
			return err;
		WRITE_ONCE(lock->release_ok, true);
	} while (!guarded_take_or_queue(lock, me, mode));
	return 0;
}

/* The fast path found either the lock taken, and @queued, or the guard. */
int guarded_wait(struct guarded *lock, struct locker *me,
		 enum lwscale_mode mode, enum guard_retry retry, bool queued)
{
	u64 began = locker_begin_wait(me, mode);
	int err = 0;

	if (!queued) {
		err = guard_contend(lock, me, retry);
		queued = !err && !guarded_take_or_queue(lock, me, mode);
	}
	if (queued)
		err = sleep_and_retry(lock, me, mode, retry);
	return locker_end_wait(me, began, err);
}

static int guarded_init(void *memory, const struct crew *crew)
{
	struct guarded *lock = memory;

	lock->release_ok = true;
	return 0;
}

const struct lock_kind lw_tas_kind = {
	.name = "lw-tas",
	.help = "the LWLock of PostgreSQL 9.3, guarded by tas",
	.flags = KIND_RW,
	.size = sizeof(struct guarded),
	.init = guarded_init,
};

const struct lock_kind lw_tas_spin_kind = {
	.name = "lw-tas-spin",
	.help = "the LWLock of PostgreSQL 9.4, guarded by tas-spin",
	.flags = KIND_RW,
	.size = sizeof(struct guarded),
	.init = guarded_init,
};
