// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The LWLock's entry points, which are the same for the server's own lock and for ours. */
#include "userspace/postgres/layer.h"

/* Says where the call's counts belong. */
static __always_inline u64 *select_counts(const LWLock *lock,
					  enum lwscale_mode mode)
{
	struct lock_ctx *me = layer.me;

	me->stats.by_mode = layer.stats[layer.last_class ? class_of(lock) : 0];
	stat_select(me, mode);
	return me->stats.selected->count;
}

static __always_inline bool acquire_through(acquire_fn *acquire,
					    enum lwscale_trace_op op,
					    LWLock *lock, LWLockMode mode)
{
	if (unlikely(--layer.until_observed < 0))
		return observe_acquire(acquire, op, lock, mode);
	return acquire(lock, mode);
}

bool LWLockAcquire(LWLock *lock, LWLockMode mode)
{
	select_counts(lock, mode_of(mode))[COUNT_ACQUIRED] +=
		layer.counts_acquisitions;
	return acquire_through(layer.calls.acquire, LWSCALE_TRACE_ACQUIRE, lock,
			       mode);
}

bool LWLockConditionalAcquire(LWLock *lock, LWLockMode mode)
{
	u64 *counts = select_counts(lock, mode_of(mode));
	bool taken = acquire_through(layer.calls.try_acquire, LWSCALE_TRACE_TRY,
				     lock, mode);

	counts[COUNT_ACQUIRED] += taken;
	return taken;
}

/* It counts as an acquisition whether or not it gets the lock. */
bool LWLockAcquireOrWait(LWLock *lock, LWLockMode mode)
{
	select_counts(lock, mode_of(mode))[COUNT_ACQUIRED]++;
	return acquire_through(layer.calls.acquire_or_wait,
			       LWSCALE_TRACE_OR_WAIT, lock, mode);
}

static noinline void release_observed(LWLock *lock)
{
	observe_begin(LWSCALE_TRACE_RELEASE, lock);
	layer.calls.release(lock);
	observe_end();
}

void LWLockRelease(LWLock *lock)
{
	if (unlikely(layer.observes_releases))
		release_observed(lock);
	else
		layer.calls.release(lock);
}

void LWLockReleaseClearVar(LWLock *lock, pg_atomic_uint64 *valptr, uint64 val)
{
	observe_begin(LWSCALE_TRACE_RELEASE_CLEAR, lock);
	layer.calls.release_clear_var(lock, valptr, val);
	observe_end();
}

bool LWLockWaitForVar(LWLock *lock, pg_atomic_uint64 *valptr, uint64 oldval,
		      uint64 *newval)
{
	bool is_free;

	select_counts(lock, LWSCALE_SHARED);
	observe_begin(LWSCALE_TRACE_WAIT_VAR, lock);
	is_free = layer.calls.wait_for_var(lock, valptr, oldval, newval);
	observe_end();
	return is_free;
}

void LWLockUpdateVar(LWLock *lock, pg_atomic_uint64 *valptr, uint64 val)
{
	select_counts(lock, LWSCALE_EXCLUSIVE);
	observe_begin(LWSCALE_TRACE_UPDATE_VAR, lock);
	layer.calls.update_var(lock, valptr, val);
	observe_end();
}

/* A transaction that loses its locks in this way is left out of a trace. */
void LWLockReleaseAll(void)
{
	/* Every exit comes here, even one before the lock is chosen. */
	if (layer.calls.release_all)
		layer.calls.release_all();
}

void LWLockDisown(LWLock *lock)
{
	observe_begin(LWSCALE_TRACE_RELEASE, lock);
	layer.calls.disown(lock);
	observe_end();
}

void LWLockReleaseDisowned(LWLock *lock, LWLockMode mode)
{
	select_counts(lock, mode_of(mode));
	layer.calls.release_disowned(lock, mode);
}

void ForEachLWLockHeldByMe(held_fn *callback, void *context)
{
	layer.calls.visit_held(callback, context);
}

bool LWLockHeldByMe(LWLock *lock)
{
	return layer.calls.is_held(lock);
}

bool LWLockHeldByMeInMode(LWLock *lock, LWLockMode mode)
{
	return layer.calls.is_held_in_mode(lock, mode);
}

bool LWLockAnyHeldByMe(LWLock *lock, int nlocks, size_t stride)
{
	return layer.calls.any_held(lock, nlocks, stride);
}

void LWLockInitialize(LWLock *lock, int tranche_id)
{
	classes_count_lock(tranche_id);
	layer.calls.initialize(lock, tranche_id);
}
