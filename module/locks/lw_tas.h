/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-tas and lw-tas-spin: PostgreSQL's LWLock up to 9.4.
 *
 * A spinlock, the guard, protects plain fields. Every acquire and every release
 * takes it, so readers exclude each other for a moment even though they may
 * hold the lock together, and a reader preempted in that moment stops them all.
 *
 * Acquire, under the guard:
 *   1. If just woken, set release_ok.
 *   2. Take the lock if its holders allow. The queue has no say, so newcomers
 *      overtake, and overlapping readers can starve a writer.
 *   3. Otherwise join the queue, drop the guard, sleep, and start again.
 *
 * Release, under the guard: drop the hold. If that was the last and release_ok
 * is set, clear it and wake one writer, or the run of readers at the head. A
 * wake-up only invites a retry. release_ok keeps further releases from waking
 * more waiters before those have retried.
 *
 * Testing and queueing happen under one guard, so no wake-up can be missed.
 */
#ifndef LWSCALE_LOCKS_LW_TAS_H
#define LWSCALE_LOCKS_LW_TAS_H

#include "locks/base/queue.h"
#include "locks/tas.h"

enum guard_retry {
	GUARD_TAS,
	GUARD_TAS_SPIN
};

struct guarded {
	atomic_t guard;
	u16 readers;
	bool exclusive;
	bool release_ok;
	struct queue queue;
};

/* What a PostgreSQL server has room for. */
static_assert(sizeof(struct guarded) == 12);

extern const struct lock_kind lw_tas_kind, lw_tas_spin_kind;

int guarded_wait(struct guarded *lock, struct lock_ctx *me,
		 enum lwscale_mode mode, enum guard_retry retry, bool queued);
int guard_wait_to_release(struct guarded *lock, struct lock_ctx *me,
			  enum lwscale_mode mode, enum guard_retry retry);
void guarded_wake_and_unlock(struct guarded *lock, struct lock_ctx *me,
			     enum lwscale_mode mode);

static __always_inline void guard_unlock(struct guarded *lock,
					 struct lock_ctx *me)
{
	preempt_point_held(me);
	tas_unlock(&lock->guard);
}

static __always_inline bool guarded_take(struct guarded *lock,
					 enum lwscale_mode mode)
{
	u16 readers = READ_ONCE(lock->readers);

	if (READ_ONCE(lock->exclusive))
		return false;
	if (mode == LWSCALE_SHARED)
		WRITE_ONCE(lock->readers, readers + 1);
	else if (!readers)
		WRITE_ONCE(lock->exclusive, true);
	else
		return false;
	return true;
}

/* For one who has not waited yet. */
static __always_inline bool guarded_take_first(struct guarded *lock,
					       struct lock_ctx *me,
					       enum lwscale_mode mode)
{
	if (unlikely(!guarded_take(lock, mode)))
		return false;
	if (unlikely(!queue_is_empty(&lock->queue) ||
		     !READ_ONCE(lock->release_ok)))
		stat_inc(me, mode, COUNT_OVERTAKES);
	return true;
}

/* Step 3, unless step 2 has @taken it. Drops the guard either way. */
static __always_inline bool guarded_settle(struct guarded *lock,
					   struct lock_ctx *me,
					   enum lwscale_mode mode, bool taken)
{
	if (unlikely(!taken))
		queue_join(&lock->queue, me, mode);
	guard_unlock(lock, me);
	return taken;
}

static __always_inline bool guarded_arrive(struct guarded *lock,
					   struct lock_ctx *me,
					   enum lwscale_mode mode)
{
	return guarded_settle(lock, me, mode,
			      guarded_take_first(lock, me, mode));
}

static __always_inline int guarded_acquire(struct guarded *lock,
					   struct lock_ctx *me,
					   enum lwscale_mode mode,
					   enum guard_retry retry)
{
	if (unlikely(!tas_trylock(&lock->guard)))
		return guarded_wait(lock, me, mode, retry, false);
	if (unlikely(!guarded_arrive(lock, me, mode)))
		return guarded_wait(lock, me, mode, retry, true);
	return 0;
}

static __always_inline void guarded_release(struct guarded *lock,
					    struct lock_ctx *me,
					    enum lwscale_mode mode,
					    enum guard_retry retry)
{
	if (unlikely(!tas_trylock(&lock->guard)) &&
	    guard_wait_to_release(lock, me, mode, retry))
		return;
	if (mode == LWSCALE_SHARED)
		WRITE_ONCE(lock->readers, READ_ONCE(lock->readers) - 1);
	else /* Pairs with guarded_is_exclusive(), which takes no guard. */
		smp_store_release(&lock->exclusive, false);
	if (likely(queue_is_empty(&lock->queue)))
		guard_unlock(lock, me);
	else
		guarded_wake_and_unlock(lock, me, mode);
}

static __always_inline int lw_tas_acquire(void *lock, struct lock_ctx *me,
					  enum lwscale_mode mode)
{
	return guarded_acquire(lock, me, mode, GUARD_TAS);
}

static __always_inline void lw_tas_release(void *lock, struct lock_ctx *me,
					   enum lwscale_mode mode, int token)
{
	guarded_release(lock, me, mode, GUARD_TAS);
}

static __always_inline int lw_tas_spin_acquire(void *lock, struct lock_ctx *me,
					       enum lwscale_mode mode)
{
	return guarded_acquire(lock, me, mode, GUARD_TAS_SPIN);
}

static __always_inline void lw_tas_spin_release(void *lock, struct lock_ctx *me,
						enum lwscale_mode mode,
						int token)
{
	guarded_release(lock, me, mode, GUARD_TAS_SPIN);
}

#endif
