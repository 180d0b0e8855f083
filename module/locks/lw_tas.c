// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow paths of lw-tas and lw-tas-spin. */
#include "locks/lw_tas.h"

/* These fail only if the guard is stuck. */
static int guard_contend(struct guarded *lock, struct lock_ctx *me,
			 enum guard_retry retry)
{
	if (retry == GUARD_TAS)
		return tas_retry(&lock->guard, me, false);
	return tas_spin_retry(&lock->guard, me, false);
}

static int guard_lock(struct guarded *lock, struct lock_ctx *me,
		      enum guard_retry retry)
{
	return tas_trylock(&lock->guard) ? 0 : guard_contend(lock, me, retry);
}

int guard_wait_to_release(struct guarded *lock, struct lock_ctx *me,
			  enum lwscale_mode mode, enum guard_retry retry)
{
	u64 began = stat_stamp();
	int err;

	stat_select(me, mode);
	me->held++;
	err = guard_contend(lock, me, retry);
	me->held--;
	return stat_end_release_wait(me, began, err);
}

/* The watchers at the head, and then one writer or all up to the next. */
static void detach_next(struct guarded *lock, struct lock_ctx *me,
			struct batch *batch)
{
	struct queue *queue = &lock->queue;
	u16 head = queue_detach_watchers(queue, me, batch);
	bool readers = queue_wants(me, head, LWSCALE_SHARED);

	if (!head)
		return;
	do {
		queue_detach(queue, me, head, batch);
		head = READ_ONCE(queue->head);
	} while (readers && head && !queue_wants(me, head, LWSCALE_EXCLUSIVE));
	WRITE_ONCE(lock->release_ok, false);
}

static void guarded_wake(struct guarded *lock, struct lock_ctx *me)
{
	struct batch batch = {};

	if (!READ_ONCE(lock->exclusive) && !READ_ONCE(lock->readers) &&
	    READ_ONCE(lock->release_ok))
		detach_next(lock, me, &batch);
	guard_unlock(lock, me);
	batch_wake(&batch, me);
}

void guarded_wake_and_unlock(struct guarded *lock, struct lock_ctx *me,
			     enum lwscale_mode mode)
{
	stat_select(me, mode);
	guarded_wake(lock, me);
}

/* Stop waiting. If a wake-up was meant for us, the next waiter gets it. */
static void guarded_leave(void *memory, struct lock_ctx *me,
			  enum guard_retry retry)
{
	struct guarded *lock = memory;
	bool detached;

	if (guard_lock(lock, me, retry))
		return;
	detached = !queue_leave(&lock->queue, me);
	if (detached)
		WRITE_ONCE(lock->release_ok, true);
	guarded_wake(lock, me);
	if (detached)
		absorb_wakeup(me);
}

static noinline int guarded_sleep_and_retry(struct guarded *lock,
					    struct lock_ctx *me,
					    enum lwscale_mode mode,
					    enum guard_retry retry)
{
	int err;

	for (;;) {
		err = wait_for_wakeup(me);
		if (err) {
			guarded_leave(lock, me, retry);
			return err;
		}
		err = guard_lock(lock, me, retry);
		if (err)
			return err;
		WRITE_ONCE(lock->release_ok, true);
		if (guarded_settle(lock, me, mode, guarded_take(lock, mode)))
			return 0;
		stat_add(me, COUNT_FUTILE_WAKEUPS, 1);
	}
}

/* The fast path found either the lock taken, and @queued, or the guard. */
int guarded_wait(struct guarded *lock, struct lock_ctx *me,
		 enum lwscale_mode mode, enum guard_retry retry, bool queued)
{
	u64 began = stat_begin_wait(me, lock, mode);
	int err = 0;

	if (!queued) {
		err = guard_contend(lock, me, retry);
		queued = !err && !guarded_arrive(lock, me, mode);
	}
	if (queued)
		err = guarded_sleep_and_retry(lock, me, mode, retry);
	return stat_end_wait(me, began, err);
}

static int guarded_try(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		       enum attempt attempt, enum guard_retry retry)
{
	bool taken;
	int err;

	stat_select(me, mode);
	err = guard_lock(lock, me, retry);
	if (err)
		return err;
	taken = attempt == ATTEMPT_FIRST ? guarded_take_first(lock, me, mode) :
					   guarded_take(lock, mode);
	guard_unlock(lock, me);
	return taken ? 0 : -EBUSY;
}

static int guarded_try_or_watch(void *memory, struct lock_ctx *me,
				enum lwscale_mode mode, enum guard_retry retry)
{
	struct guarded *lock = memory;
	bool taken;
	int err;

	stat_select(me, mode);
	err = guard_lock(lock, me, retry);
	if (err)
		return err;
	taken = guarded_take_first(lock, me, mode);
	if (!taken)
		queue_join_watching_last(&lock->queue, me);
	guard_unlock(lock, me);
	return taken ? 0 : -EBUSY;
}

/* Only for the variable. It waits for this holder's release, not a later one's. */
static int guarded_watch(void *memory, struct lock_ctx *me,
			 enum watch_kind watch, enum lwscale_mode mode,
			 enum guard_retry retry)
{
	struct guarded *lock = memory;
	int result = guard_lock(lock, me, retry);

	if (result)
		return result;
	result = queue_join_watching(&lock->queue, me, watch);
	WRITE_ONCE(lock->release_ok, true);
	guarded_wake(lock, me);
	return result;
}

static void guarded_notify(void *memory, struct lock_ctx *me,
			   enum guard_retry retry)
{
	struct guarded *lock = memory;
	struct batch batch = {};

	if (guard_lock(lock, me, retry))
		return;
	queue_detach_watchers(&lock->queue, me, &batch);
	guard_unlock(lock, me);
	batch_wake(&batch, me);
}

static int guarded_is_exclusive(void *memory, struct lock_ctx *me)
{
	struct guarded *lock = memory;

	/* Pairs with guarded_release(), or we could miss that holder's writes. */
	return smp_load_acquire(&lock->exclusive);
}

static int guarded_init(void *lock, const struct lock_domain *domain)
{
	*(struct guarded *)lock = (struct guarded){ .release_ok = true };
	return 0;
}

/* The lock has no room to say how its guard is retried, so each kind has its own calls. */
#define DEFINE_CALLS(name, retry)                                              \
	static int name##_try(void *lock, struct lock_ctx *me,                 \
			      enum lwscale_mode mode, enum attempt attempt)    \
	{                                                                      \
		return guarded_try(lock, me, mode, attempt, retry);            \
	}                                                                      \
	static int name##_try_or_watch(void *lock, struct lock_ctx *me,        \
				       enum lwscale_mode mode)                 \
	{                                                                      \
		return guarded_try_or_watch(lock, me, mode, retry);            \
	}                                                                      \
	static int name##_watch(void *lock, struct lock_ctx *me,               \
				enum watch_kind watch, enum lwscale_mode mode) \
	{                                                                      \
		return guarded_watch(lock, me, watch, mode, retry);            \
	}                                                                      \
	static void name##_unwatch(void *lock, struct lock_ctx *me)            \
	{                                                                      \
		guarded_leave(lock, me, retry);                                \
	}                                                                      \
	static void name##_notify(void *lock, struct lock_ctx *me)             \
	{                                                                      \
		guarded_notify(lock, me, retry);                               \
	}                                                                      \
	static const struct watch_ops name##_watching = {                      \
		.try_or_watch = name##_try_or_watch,                           \
		.watch = name##_watch,                                         \
		.unwatch = name##_unwatch,                                     \
		.notify = name##_notify,                                       \
		.is_exclusive = guarded_is_exclusive,                          \
	}

DEFINE_CALLS(lw_tas, GUARD_TAS);
DEFINE_CALLS(lw_tas_spin, GUARD_TAS_SPIN);

const struct lock_kind lw_tas_kind = {
	.name = "lw-tas",
	.help = "the LWLock of PostgreSQL 9.3, guarded by tas",
	.flags = KIND_LWLOCK,
	.size = sizeof(struct guarded),
	.init = guarded_init,
	.try_acquire = lw_tas_try,
	.watching = &lw_tas_watching,
};

const struct lock_kind lw_tas_spin_kind = {
	.name = "lw-tas-spin",
	.help = "the LWLock of PostgreSQL 9.4, guarded by tas-spin",
	.flags = KIND_LWLOCK,
	.size = sizeof(struct guarded),
	.init = guarded_init,
	.try_acquire = lw_tas_spin_try,
	.watching = &lw_tas_spin_watching,
};
