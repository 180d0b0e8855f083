// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/lwlock.h"

static int watch_until_free(const struct lock_kind *kind, void *lock,
			    struct lock_ctx *me, enum lwscale_mode mode)
{
	int result = kind->watching->watch(lock, me, WATCH_FREE, mode);

	if (result < 0)
		return result;
	result = kind->try_acquire(lock, me, mode, result);
	if (result == -EBUSY)
		return watch_sleep(kind->watching, lock, me) ?: -EAGAIN;
	me->held++;
	kind->watching->unwatch(lock, me);
	me->held--;
	return result;
}

int lwlock_acquire_or_wait(enum lock_id id, void *lock, struct lock_ctx *me,
			   enum lwscale_mode mode)
{
	const struct lock_kind *kind = lock_kinds[id];
	const struct watch_ops *ops = kind->watching;
	u64 began;
	int result;

	if (ops->try_or_watch)
		result = ops->try_or_watch(lock, me, mode);
	else
		result = kind->try_acquire(lock, me, mode, ATTEMPT_FIRST);
	if (result != -EBUSY)
		return result;
	began = stat_begin_wait(me, lock, mode);
	if (ops->try_or_watch)
		result = watch_sleep(ops, lock, me) ?: -EAGAIN;
	else
		result = watch_until_free(kind, lock, me, mode);
	/* To come back without the lock is not to be cut short. */
	stat_end_wait(me, began, result == -EAGAIN ? 0 : result);
	return result;
}

/* What lwlock_wait_for_variable() would return now, or -EBUSY. */
static int look(const struct watch_ops *ops, void *lock, struct lock_ctx *me,
		const atomic64_t *variable, u64 *value)
{
	int exclusive = ops->is_exclusive(lock, me);
	u64 now;

	if (exclusive <= 0)
		return exclusive;
	/* Pairs with the exchange: what the value announces must be visible. */
	now = atomic64_read_acquire(variable);
	if (now == *value)
		return -EBUSY;
	*value = now;
	return 1;
}

static int watch_variable(const struct watch_ops *ops, void *lock,
			  struct lock_ctx *me, const atomic64_t *variable,
			  u64 *value)
{
	int result;

	do {
		result = ops->watch(lock, me, WATCH_VARIABLE, LWSCALE_SHARED);
		if (result < 0)
			break;
		result = look(ops, lock, me, variable, value);
		if (result != -EBUSY) {
			ops->unwatch(lock, me);
			break;
		}
		result = watch_sleep(ops, lock, me) ?:
				 look(ops, lock, me, variable, value);
	} while (result == -EBUSY);
	return result;
}

/* Its waits count as shared ones, since only an exclusive holder causes them. */
int lwlock_wait_for_variable(enum lock_id id, void *lock, struct lock_ctx *me,
			     const atomic64_t *variable, u64 *value)
{
	const struct watch_ops *ops = lock_kinds[id]->watching;
	u64 began;
	int result;

	stat_select(me, LWSCALE_SHARED);
	result = look(ops, lock, me, variable, value);
	if (result != -EBUSY)
		return result;
	began = stat_begin_wait(me, lock, LWSCALE_SHARED);
	return stat_end_wait(me, began,
			     watch_variable(ops, lock, me, variable, value));
}

void lwlock_update_variable(enum lock_id id, void *lock, struct lock_ctx *me,
			    atomic64_t *variable, u64 value)
{
	/* Pairs with look(). A watcher that queues after the wake-up looks again. */
	atomic64_xchg(variable, value);
	stat_select(me, LWSCALE_EXCLUSIVE);
	lock_kinds[id]->watching->notify(lock, me);
}

void lwlock_release_and_clear(enum lock_id id, void *lock, struct lock_ctx *me,
			      int token, atomic64_t *variable, u64 value)
{
	/* The barrier stays, as in PostgreSQL: whoever sees this value sees the holder's writes. */
	atomic64_xchg(variable, value);
	lock_release_by_id(id, lock, me, LWSCALE_EXCLUSIVE, token);
}
