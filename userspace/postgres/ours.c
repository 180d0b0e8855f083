// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * One of our locks as the server's LWLock. This adds what a backend expects
 * besides: a list of the locks that it holds, no interrupts while it holds any,
 * a wait event while it sleeps, and waits that never give up.
 */
#include "userspace/postgres/layer.h"

#include "locks/lwlock.h"
#include "storage/spin.h"
#include "utils/wait_event.h"

/* As many as the server's own lock allows. */
#define MAX_HELD 200
#define MAX_DISOWNED 1024
/* In place of a token: a shared hold within another, which never reached the lock. */
#define REENTERED (-1)

static_assert(offsetof(LWLock, tranche) == 0 &&
	      sizeof(LWLock) >= 4 + SERVER_LOCK_BYTES);

struct held {
	LWLock *lock;
	struct lock_stats *by_mode;
	int token;
	enum lwscale_mode mode;
};

/* The tokens, other than 0, of holds that some other process will release. */
struct disowned {
	slock_t mutex;
	u32 count;
	struct held holds[MAX_DISOWNED];
};

static enum lock_id id;
/* A reader would then queue behind a writer that waits for that very reader. */
static bool readers_yield;
static u32 nr_held;
static struct held held[MAX_HELD];
static struct disowned *disowned;

static void *body_of(LWLock *lock)
{
	return (char *)lock + 4;
}

static void initialize(LWLock *lock, int tranche)
{
	const struct lock_kind *kind = lock_kinds[id];

	memset(lock, 0, sizeof(*lock));
	lock->tranche = tranche;
	if (kind->init && kind->init(body_of(lock), layer.me->domain))
		elog(ERROR, "lwscale: cannot set up a lock of %s", kind->name);
}

__typeof__(host_park) __real_host_park, __wrap_host_park;

/* A signal ends no wait here, since the backend has interrupts held off. */
int __wrap_host_park(struct host_thread *thread, struct host_event *event,
		     int ticket, u64 deadline, bool interruptible)
{
	const char *body = layer.me->stats.trace.lock;
	bool queued = body && atomic_read(&layer.me->waiter->waiting);
	int err;

	if (queued)
		pgstat_report_wait_start(PG_WAIT_LWLOCK |
					 ((const LWLock *)(body - 4))->tranche);
	err = __real_host_park(thread, event, ticket, deadline, false);
	if (queued)
		pgstat_report_wait_end();
	return err;
}

/* So a wait fails only if the lock is broken, or if a run of micro has failed. */
static int must(int result)
{
	if (likely(result >= 0))
		return result;
	if (result == -ECANCELED)
		micro_fail();
	elog(PANIC, "lwscale: a lock of %s is stuck", lock_kinds[id]->name);
}

static struct held *find_held(const LWLock *lock)
{
	for (u32 i = nr_held; i; i--)
		if (held[i - 1].lock == lock)
			return &held[i - 1];
	return NULL;
}

static bool is_held(LWLock *lock)
{
	return find_held(lock);
}

static bool is_held_in_mode(LWLock *lock, LWLockMode mode)
{
	const struct held *hold = find_held(lock);

	return hold && hold->mode == mode_of(mode);
}

static bool any_held(LWLock *first, int count, size_t stride)
{
	for (u32 i = 0; i < nr_held; i++) {
		uintptr_t offset = (uintptr_t)held[i].lock - (uintptr_t)first;

		if (offset < count * stride && offset % stride == 0)
			return true;
	}
	return false;
}

static void visit_held(held_fn *callback, void *context)
{
	for (u32 i = 0; i < nr_held; i++)
		callback(held[i].lock,
			 held[i].mode == LWSCALE_SHARED ? LW_SHARED :
							  LW_EXCLUSIVE,
			 context);
}

static __always_inline void begin_hold(void)
{
	if (unlikely(nr_held == MAX_HELD))
		elog(ERROR, "lwscale: a backend may hold %d LWLocks at once",
		     MAX_HELD);
	HOLD_INTERRUPTS();
}

static __always_inline void add_held(LWLock *lock, enum lwscale_mode mode,
				     int token)
{
	held[nr_held++] =
		(struct held){ lock, layer.me->stats.by_mode, token, mode };
}

static __always_inline bool reenter(LWLock *lock, LWLockMode mode)
{
	if (likely(!readers_yield) || mode != LW_SHARED ||
	    !is_held_in_mode(lock, LW_SHARED))
		return false;
	add_held(lock, LWSCALE_SHARED, REENTERED);
	return true;
}

static __always_inline struct held *must_be_held(const LWLock *lock)
{
	struct held *hold = find_held(lock);

	if (unlikely(!hold))
		elog(ERROR, "lwscale: this backend does not hold that %s lock",
		     GetLWLockIdentifier(PG_WAIT_LWLOCK, lock->tranche));
	return hold;
}

static __always_inline struct held remove_held(struct held *hold)
{
	struct held removed = *hold;

	for (nr_held--; hold < held + nr_held; hold++)
		hold[0] = hold[1];
	layer.me->stats.by_mode = removed.by_mode;
	return removed;
}

/* Returns whether it got the lock without queueing. */
static __always_inline bool acquire_with(lock_acquire_fn *acquire, LWLock *lock,
					 LWLockMode mode)
{
	struct lock_ctx *me = layer.me;

	begin_hold();
	if (reenter(lock, mode))
		return true;
	me->was_queued = false;
	if (mode == LW_SHARED)
		add_held(lock, LWSCALE_SHARED,
			 must(acquire(body_of(lock), me, LWSCALE_SHARED)));
	else
		add_held(lock, LWSCALE_EXCLUSIVE,
			 must(acquire(body_of(lock), me, LWSCALE_EXCLUSIVE)));
	return !me->was_queued;
}

static __always_inline void release_with(lock_release_fn *release, LWLock *lock)
{
	struct held hold = remove_held(must_be_held(lock));

	if (hold.mode == LWSCALE_EXCLUSIVE)
		release(body_of(lock), layer.me, LWSCALE_EXCLUSIVE, hold.token);
	else if (likely(hold.token != REENTERED))
		release(body_of(lock), layer.me, LWSCALE_SHARED, hold.token);
	RESUME_INTERRUPTS();
}

/* Like the server's own, each lock has its fast path inlined into these two. */
#define DEFINE_CALLS(name)                                        \
	static bool acquire_##name(LWLock *lock, LWLockMode mode) \
	{                                                         \
		return acquire_with(name##_acquire, lock, mode);  \
	}                                                         \
	static void release_##name(LWLock *lock)                  \
	{                                                         \
		release_with(name##_release, lock);               \
	}
OUR_LOCKS(DEFINE_CALLS)

/* @refusal is the result that means that it was not to be had. */
static bool settle(LWLock *lock, LWLockMode mode, int result, int refusal)
{
	if (result == refusal) {
		RESUME_INTERRUPTS();
		return false;
	}
	add_held(lock, mode_of(mode), must(result));
	return true;
}

static bool try_acquire(LWLock *lock, LWLockMode mode)
{
	begin_hold();
	return reenter(lock, mode) ||
	       settle(lock, mode,
		      lock_kinds[id]->try_acquire(body_of(lock), layer.me,
						  mode_of(mode), ATTEMPT_FIRST),
		      -EBUSY);
}

static bool acquire_or_wait(LWLock *lock, LWLockMode mode)
{
	begin_hold();
	return reenter(lock, mode) ||
	       settle(lock, mode,
		      lwlock_acquire_or_wait(id, body_of(lock), layer.me,
					     mode_of(mode)),
		      -EAGAIN);
}

static bool wait_for_var(LWLock *lock, pg_atomic_uint64 *variable, uint64 seen,
			 uint64 *value)
{
	u64 now = seen;
	bool changed;

	HOLD_INTERRUPTS();
	changed = must(lwlock_wait_for_variable(id, body_of(lock), layer.me,
						(atomic64_t *)variable, &now));
	RESUME_INTERRUPTS();
	if (changed)
		*value = now;
	return !changed;
}

static void update_var(LWLock *lock, pg_atomic_uint64 *variable, uint64 value)
{
	lwlock_update_variable(id, body_of(lock), layer.me,
			       (atomic64_t *)variable, value);
}

static void release_clear_var(LWLock *lock, pg_atomic_uint64 *variable,
			      uint64 value)
{
	struct held hold = remove_held(must_be_held(lock));

	lwlock_release_and_clear(id, body_of(lock), layer.me, hold.token,
				 (atomic64_t *)variable, value);
	RESUME_INTERRUPTS();
}

/* After an error, which has reset the count of reasons to hold interrupts off. */
static void release_all(void)
{
	InterruptHoldoffCount += nr_held;
	while (nr_held)
		layer.calls.release(held[nr_held - 1].lock);
}

static bool keep_token(const struct held *hold)
{
	bool has_room;

	SpinLockAcquire(&disowned->mutex);
	has_room = disowned->count < MAX_DISOWNED;
	if (has_room)
		disowned->holds[disowned->count++] = *hold;
	SpinLockRelease(&disowned->mutex);
	return has_room;
}

static int take_token(const LWLock *lock)
{
	int token = 0;

	SpinLockAcquire(&disowned->mutex);
	for (u32 i = 0; i < disowned->count && !token; i++) {
		if (disowned->holds[i].lock != lock)
			continue;
		token = disowned->holds[i].token;
		disowned->holds[i] = disowned->holds[--disowned->count];
	}
	SpinLockRelease(&disowned->mutex);
	return token;
}

static void disown(LWLock *lock)
{
	struct held *hold = must_be_held(lock);

	if (hold->token == REENTERED)
		elog(ERROR,
		     "lwscale: a lock of %s cannot be disowned while it is held twice",
		     lock_kinds[id]->name);
	if (hold->token && !keep_token(hold))
		elog(ERROR,
		     "lwscale: at most %d LWLocks can be disowned at once",
		     MAX_DISOWNED);
	remove_held(hold);
	/* Only lw-handoff reads this count, which must follow the hold. */
	thread_state(layer.me, lw_handoff)->holds--;
	RESUME_INTERRUPTS();
}

static void release_disowned(LWLock *lock, LWLockMode mode)
{
	thread_state(layer.me, lw_handoff)->holds++;
	lock_release_by_id(id, body_of(lock), layer.me, mode_of(mode),
			   take_token(lock));
}

#define FAST_CALLS(name) [LOCK_##name] = { acquire_##name, release_##name },

struct lwlock_calls our_calls(enum lock_id chosen)
{
	static const struct {
		acquire_fn *acquire;
		void (*release)(LWLock *lock);
	} fast[] = { OUR_LOCKS(FAST_CALLS) };

	id = chosen;
	readers_yield = lock_kinds[id]->order != ORDER_NONE;
	disowned = layer_map(sizeof(*disowned));
	SpinLockInit(&disowned->mutex);
	return (struct lwlock_calls){
		.acquire = fast[id].acquire,
		.release = fast[id].release,
		.initialize = initialize,
		.try_acquire = try_acquire,
		.acquire_or_wait = acquire_or_wait,
		.wait_for_var = wait_for_var,
		.update_var = update_var,
		.release_clear_var = release_clear_var,
		.release_all = release_all,
		.disown = disown,
		.release_disowned = release_disowned,
		.visit_held = visit_held,
		.is_held = is_held,
		.is_held_in_mode = is_held_in_mode,
		.any_held = any_held,
	};
}
