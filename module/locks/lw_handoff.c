// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow paths of lw-handoff. */
#include "locks/base/spinners.h"
#include "locks/lw_handoff.h"

/* A waiter's role in the queue. A follower is a reader that may be woken out of order. */
#define role_of(me, number) (domain_waiter((me)->domain, number)->kind_state)
#define IN_ORDER 0
#define FOLLOWER 1
#define FIRST 2

struct wait {
	struct lw_handoff *lock;
	enum lwscale_mode mode;
	const u64 *tunables;
	u64 began; /* a stamp */
	bool first;
};

/* Also adds @add, and returns the new word. A swap could lose to readers again and again. */
static int unlock_queue(struct lw *lock, struct lock_ctx *me, int add)
{
	u16 head = READ_ONCE(lock->queue.head);
	u16 tail = READ_ONCE(lock->queue.tail);

	add -= atomic_read(&lock->state) & (LW_QUEUE_LOCKED | HANDOFF_SLEEPERS);
	add += head && queue_watch(me, head) ? HANDOFF_WATCHED : 0;
	add += tail && !queue_watch(me, tail) ? LW_HAS_WAITERS : 0;
	preempt_point_held(me);
	/* Pairs with lw_try_queue(). */
	return atomic_add_return(add, &lock->state);
}

/* Wakes the watchers; and a first waiter too, if we have cleared RELEASE_OK to @choose one. */
static void wake(struct lw *lock, struct lock_ctx *me, bool choose)
{
	struct batch batch = {};
	u16 first, number, next;

	if (lw_lock_queue_to_wake(lock, me))
		return;
	first = queue_detach_watchers(&lock->queue, me, &batch);
	if (choose && first)
		WRITE_ONCE(role_of(me, first), FIRST);
	for (number = choose ? first : 0; number; number = next) {
		next = queue_next(me, number);
		if (READ_ONCE(role_of(me, number)) != IN_ORDER)
			queue_detach(&lock->queue, me, number, &batch);
		if (queue_mode(me, first) == LWSCALE_EXCLUSIVE)
			break;
	}
	unlock_queue(lock, me, choose && !first ? LW_RELEASE_OK : 0);
	batch_wake(&batch, me);
}

/* Watchers are due unless @state has any of @bits. Of many releasers, only one chooses. */
static void try_wake(struct lw *lock, struct lock_ctx *me, int state, int bits)
{
	bool choose = lw_should_wake(state, LW_EXCLUSIVE) &&
		      (atomic_fetch_and_relaxed(~LW_RELEASE_OK, &lock->state) &
		       LW_RELEASE_OK);

	if (choose ||
	    ((state & HANDOFF_WATCHED) && !(state & (LW_EXCLUSIVE | bits))))
		wake(lock, me, choose);
}

/* Readers may never all leave, so now and then each lets a first waiter see that it is overdue. */
void lw_handoff_wake(struct lw *lock, struct lock_ctx *me,
		     enum lwscale_mode released, int state)
{
	u64 *woke_at = &thread_state(me, lw_handoff)->woke_at;
	int holders = released == LWSCALE_SHARED ? HANDOFF_READERS : 0;

	if ((state & holders) && (state & HANDOFF_WATCHED) &&
	    !(state & (HANDOFF_CLAIMED | LW_RELEASE_OK)) &&
	    host_ns_since(*woke_at) >=
		    lock_tunable(me, lw_handoff, HANDOFF_AFTER)) {
		*woke_at = host_stamp();
		holders = 0;
	}
	stat_select(me, released);
	try_wake(lock, me, state, holders);
}

static int watch(void *memory, struct lock_ctx *me, enum watch_kind kind,
		 enum lwscale_mode mode)
{
	struct lw *lock = memory;
	int result = lw_lock_queue(lock, me);

	if (result)
		return result;
	result = queue_join_watching(&lock->queue, me, kind);
	unlock_queue(lock, me, 0);
	return result;
}

static void leave_queue(void *memory, struct lock_ctx *me)
{
	struct lw *lock = memory;
	bool detached;

	if (lw_lock_queue(lock, me))
		return;
	detached = !queue_leave(&lock->queue, me);
	unlock_queue(lock, me, 0);
	if (detached)
		absorb_wakeup(me);
}

static void notify(void *lock, struct lock_ctx *me)
{
	wake(lock, me, false);
}

/* Returns whether it got the lock. */
static bool spin(const struct wait *wait, struct lock_ctx *me)
{
	const int holders = lw_conflicts(wait->mode) & HANDOFF_HOLDERS;
	const int moves = HANDOFF_WRITES | HANDOFF_READERS;
	const u64 *tunables = wait->tunables;
	struct lw *lock = &wait->lock->lw;
	struct spinner spinner;
	int state, yield = wait->first ? 0 : HANDOFF_YIELD;
	bool taken, alone, urgent;

	spinner_join(&spinner, me, &wait->lock->last_spinner,
		     tunables[wait->first ? BACKOFF : SPIN_TIME],
		     tunables[SPIN_LIMIT]);
	if (!wait->first)
		spinner_await_turn(&spinner, &lock->state, moves);
	/* The next spinner may be a reader too. */
	if (wait->mode == LWSCALE_SHARED)
		spinner_leave(&spinner);
	do {
		u64 age = host_ns_since(wait->began);

		yield &= age < tunables[BACKOFF] ? ~0 : ~HANDOFF_URGENT;
		state = atomic_read(&lock->state);
		taken = !(state & (holders | yield)) &&
			lw_handoff_take(lock, me, wait->mode, yield, true);
		alone = !taken && spinner_is_alone(&spinner);
		urgent = age >= tunables[alone ? BACKOFF : URGENT_AFTER];
		/* To go on would keep a second CPU busy, only to pass those who sleep. */
		if (taken ||
		    (urgent && alone && yield && (state & HANDOFF_SLEEPERS)))
			break;
		if (urgent && !(state & HANDOFF_URGENT))
			atomic_fetch_or_relaxed(HANDOFF_URGENT, &lock->state);
	} while (spinner_back_off(&spinner, state & moves, alone && !urgent));
	spinner_leave(&spinner);
	/* In a crowd the next spinner has waited nearly as long, so it keeps the bit. */
	if ((state & HANDOFF_URGENT) &&
	    (!taken || !urgent || spinner_is_alone(&spinner)))
		atomic_fetch_and_relaxed(~HANDOFF_URGENT, &lock->state);
	return taken;
}

/* One who gives up may have been made first all the same. */
static int sleep_in_queue(struct wait *wait, struct lock_ctx *me, bool is_new)
{
	bool follows = is_new && wait->mode == LWSCALE_SHARED;
	struct lw *lock = &wait->lock->lw;
	int err = lw_lock_queue(lock, me);

	if (err)
		return err;
	WRITE_ONCE(role_of(me, me->number), follows ? FOLLOWER : IN_ORDER);
	queue_join(&lock->queue, me, wait->mode);
	try_wake(lock, me, unlock_queue(lock, me, 0), HANDOFF_WATCHED);
	err = wait_for_wakeup(me);
	if (err)
		leave_queue(lock, me);
	wait->first = READ_ONCE(role_of(me, me->number)) == FIRST;
	return err;
}

/* Returns 1 if it got the lock instead. */
static int sleep_as_first(const struct wait *wait, struct lock_ctx *me)
{
	struct lw *lock = &wait->lock->lw;
	int err = watch(lock, me, WATCH_FREE, wait->mode);

	if (err < 0)
		return err;
	if (lw_handoff_take(lock, me, wait->mode, 0, true)) {
		leave_queue(lock, me);
		return 1;
	}
	if (host_ns_since(wait->began) >= wait->tunables[HANDOFF_AFTER] &&
	    !(atomic_read(&lock->state) & HANDOFF_CLAIMED)) {
		atomic_add(HANDOFF_CLAIMED, &lock->state);
		stat_add(me, COUNT_CLAIMS, 1);
	}
	return watch_sleep(&lw_handoff_watching, lock, me);
}

/* A holder leaves the next wake-up to a release, unless a reader could join it now. */
static void stop_being_first(struct lw *lock, struct lock_ctx *me, bool holding)
{
	int claimed = atomic_read(&lock->state) & HANDOFF_CLAIMED;
	/* The barrier stays, or we might leave a reader that has just queued until our release. */
	int state = atomic_add_return(LW_RELEASE_OK - claimed, &lock->state);

	me->held += holding;
	if (!holding ||
	    queue_wants(me, READ_ONCE(lock->queue.head), LWSCALE_SHARED))
		try_wake(lock, me, state, holding ? HANDOFF_WATCHED : 0);
	me->held -= holding;
}

int lw_handoff_contend(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		       const u64 *tunables)
{
	struct wait wait = { lock, mode, tunables, host_stamp(), false };
	int err = 0, sleeps = 0;

	while (!err && !spin(&wait, me)) {
		stat_add(me, COUNT_FUTILE_WAKEUPS, !!sleeps);
		err = wait.first ? sleep_as_first(&wait, me) :
				   sleep_in_queue(&wait, me, !sleeps++);
	}
	if (wait.first)
		stop_being_first(lock, me, err >= 0);
	return min_t(int, err, 0);
}

int lw_handoff_wait(void *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	const u64 *tunables = &lock_tunable(me, lw_handoff, 0);
	u64 began = stat_begin_wait(me, lock, mode);
	int err = lw_handoff_contend(lock, me, mode, tunables);

	return stat_end_wait(me, began, err);
}

/* It looks first, or readers that keep trying would keep the count from zero. */
int lw_handoff_try(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		   enum attempt attempt)
{
	u32 holds = thread_state(me, lw_handoff)->holds;
	int claim = holds && mode == LWSCALE_SHARED ? 0 : HANDOFF_CLAIMED;
	bool waited = attempt != ATTEMPT_FIRST;

	if (atomic_read(&((struct lw *)lock)->state) & (LW_EXCLUSIVE | claim))
		return -EBUSY;
	return lw_handoff_take(lock, me, mode, claim, waited) ? 0 : -EBUSY;
}

const struct watch_ops lw_handoff_watching = {
	.watch = watch,
	.unwatch = leave_queue,
	.notify = notify,
	.is_exclusive = lw_is_exclusive,
};

static const struct param tunables[] = { HANDOFF_TUNABLES };

const struct lock_kind lw_handoff_kind = {
	.name = "lw-handoff",
	.help = "waiters spin, then sleep in order, and are overtaken only so long",
	.flags = KIND_LWLOCK,
	.order = ORDER_CLAIM,
	.size = sizeof(struct lw_handoff),
	.init = lw_init,
	.try_acquire = lw_handoff_try,
	.watching = &lw_handoff_watching,
	TUNABLES(tunables),
};
