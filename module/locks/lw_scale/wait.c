// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Whose turn it is at an lw-scale lock.
 *
 * Passing a lock between CPUs costs as much as dozens of short holds. So those
 * who keep meeting take it in turns, and each has the line to itself meanwhile:
 *
 *   1. Contend: watch the gate, and go in when it opens.
 *   2. If someone else gets there first, or has claimed the lock, sit out the
 *      rest of a turn without touching it.
 *   3. Become the leader. There is only one; all others sleep in line, and are
 *      woken in order to lead, from step 1.
 *   4. Claim the lock. Now newcomers in a conflicting mode are refused.
 *   5. Spin until the holders have left, or else sleep until then.
 *   6. Resign. A reader first wakes the readers in line, to share its hold.
 *
 * So a leader that has a CPU is overtaken for one turn at most. The price is
 * that a claimed lock idles whenever its leader has none, or is still waking.
 * No writer sleeps with the gate closed: its claim keeps the readers out.
 */
#include "locks/lw_scale/lw_scale.h"
#include "locks/base/spin_budget.h"

#define TURN_NS 8000
/* To wake someone costs about a turn, so it must buy a longer one. */
#define WOKEN_TURN_NS 50000
/* Some times what it would take to sleep and be woken. */
#define LEADER_SPIN_NS 50000
/* A lock is busy if two writers pass in this time. */
#define SURVEY_NS 4000
#define BUSY_TICKS 4

struct wait {
	struct lw_scale *lock;
	struct lock_ctx *me;
	enum lwscale_mode mode;
	struct spin_budget budget;
	bool slept;
	bool leads;
	bool busy; /* the lock was, when we woke to lead */
};

static bool glance(struct wait *wait, const atomic_t *word, int bits)
{
	return spin_budget_poll(&wait->budget, wait->me, word, bits);
}

/* We have closed @gate. Whoever marks a row after that backs out again. */
static int drain(struct wait *wait, int gate)
{
	struct lock_ctx *me = wait->me;
	const atomic_t *reader;
	u32 row = 0;

	me->held++;
	do {
		reader = lw_scale_find_reader(wait->lock, me->domain, gate,
					      &row);
	} while (reader && glance(wait, reader, LW_READERS));
	me->held--;
	return reader ? lw_scale_reopen(wait->lock, me, gate) :
			lw_scale_next_gate(gate);
}

/* How often the gate has closed or opened between two readings. */
static u32 ticks_since(int first, int gate)
{
	return (((gate & ~SCALE_PLACE) - (first & ~SCALE_PLACE)) & SCALE_GATE) /
	       SCALE_CLOSED;
}

static bool has_waiters(const struct lw_scale *lock)
{
	return atomic_read(&lock->lw.state) & LW_HAS_WAITERS;
}

static bool is_barred(const struct wait *wait)
{
	return atomic_read(&wait->lock->lw.state) & lw_scale_bar(wait->mode);
}

/* Step 1. Returns a token; -EAGAIN if others came first; -EBUSY if time is up. */
static int contend(struct wait *wait)
{
	struct lw_scale *lock = wait->lock;
	int first = atomic_read(&lock->gate), gate = first;
	int result;

	while (ticks_since(first, gate) < 2 && !is_barred(wait)) {
		if (wait->mode == LWSCALE_SHARED) {
			result = lw_scale_enter(lock, wait->me);
			if (result >= 0)
				return result;
		} else {
			result = lw_scale_close(lock, wait->me);
			if (result >= 0)
				return drain(wait, result);
		}
		if (!glance(wait, &lock->gate, SCALE_CLOSED))
			return -EBUSY;
		gate = atomic_read(&lock->gate);
	}
	return -EAGAIN;
}

/* Step 2, unless we have only just done that, and the turn is ours. */
static int sit_out(struct wait *wait)
{
	struct lock_ctx *me = wait->me;

	if (host_ns_since(lw_scale_self(me)->turn_began) < TURN_NS &&
	    !is_barred(wait))
		return -EBUSY;
	spin_budget_use_up(&wait->budget, me);
	lw_scale_self(me)->turn_began = host_stamp();
	if (!wait->leads && has_waiters(wait->lock))
		return -EBUSY;
	return lw_scale_try(wait->lock, me, wait->mode, ATTEMPT_WOKEN);
}

/* Step 3. Those in line have waited longer. */
static bool lead(struct wait *wait)
{
	if (!wait->leads && !has_waiters(wait->lock))
		wait->leads = lw_scale_take_lead(wait->lock);
	return wait->leads;
}

static int claim_of(enum lwscale_mode mode)
{
	return SCALE_NO_WRITERS |
	       (mode == LWSCALE_EXCLUSIVE ? SCALE_NO_READERS : 0);
}

/* Waits a moment for what is in the leader's way. False if the time is up. */
static bool await_holders(struct wait *wait)
{
	struct lw_scale *lock = wait->lock;
	int gate = atomic_read(&lock->gate);
	const atomic_t *reader = NULL;
	u32 row = 0;

	if (!(gate & SCALE_CLOSED) && wait->mode == LWSCALE_EXCLUSIVE)
		reader = lw_scale_find_reader(lock, wait->me->domain, gate,
					      &row);
	return reader ? glance(wait, reader, LW_READERS) :
			glance(wait, &lock->gate, SCALE_CLOSED);
}

/* Steps 4 and 5. */
static int insist(struct wait *wait)
{
	struct lw_scale *lock = wait->lock;
	struct lock_ctx *me = wait->me;
	int result;

	atomic_fetch_or(claim_of(wait->mode), &lock->lw.state);
	stat_add(me, COUNT_CLAIMS, 1);
	wait->budget = spin_budget_of(LEADER_SPIN_NS);
	me->held++; /* to others, a claim is as good as a hold */
	while ((result = lw_scale_take(lock, me, wait->mode)) < 0) {
		if (await_holders(wait))
			continue;
		result = wait_check(me, true) ?:
				 lw_scale_sleep_as_leader(lock, me, wait->mode);
		if (result)
			break;
		wait->budget = spin_budget_of(TURN_NS);
	}
	me->held--;
	return result;
}

static bool writer_is_next(const struct wait *wait)
{
	return queue_wants(wait->me, READ_ONCE(wait->lock->lw.queue.head),
			   LWSCALE_EXCLUSIVE);
}

/*
 * Step 6. If we have the lock, the next release wakes the next leader. But that
 * may be far off, so a reader wakes it now; unless the lock is busy, when a
 * crowd would only get in each other's way.
 */
static void resign(struct wait *wait, bool holding)
{
	bool shares = holding && wait->mode == LWSCALE_SHARED && !wait->busy;
	struct lw_scale *lock = wait->lock;
	struct lock_ctx *me = wait->me;
	int state = atomic_read(&lock->lw.state);
	int claim = state & claim_of(LWSCALE_EXCLUSIVE);
	bool followed, defers;

	me->held += holding;
	followed = shares && (state & LW_HAS_WAITERS) &&
		   lw_scale_wake_followers(lock, me);
	/* Pairs with a joiner's unlock: one of us sees the other's bit. */
	state = atomic_fetch_add(SCALE_LEADERLESS - claim, &lock->lw.state);
	/* A writer's claim could shut out the readers we have just woken. */
	defers = followed && writer_is_next(wait);
	if ((state & LW_HAS_WAITERS) && (!holding || shares) && !defers)
		lw_scale_wake_if_due(lock, me);
	me->held -= holding;
}

static bool is_busy(struct wait *wait)
{
	int first = atomic_read(&wait->lock->gate);

	pause_for(wait->me, SURVEY_NS);
	return ticks_since(first, atomic_read(&wait->lock->gate)) >= BUSY_TICKS;
}

/* On a busy lock, a leader that got in by luck would cut another's turn short. */
static int begin_again(struct wait *wait)
{
	wait->slept = true;
	wait->busy = wait->leads && is_busy(wait);
	wait->budget = spin_budget_of(wait->busy ? WOKEN_TURN_NS : TURN_NS);
	return wait->busy ? -EAGAIN : contend(wait);
}

/* If there is a line, and our last wait began just now, we are too many. */
static int begin(struct wait *wait, int closed)
{
	if (closed >= 0)
		return drain(wait, closed);
	if (has_waiters(wait->lock) &&
	    host_ns_since(lw_scale_self(wait->me)->wait_began) < TURN_NS)
		return -EBUSY;
	return contend(wait);
}

static int wait_for_turn(struct wait *wait, int closed)
{
	int result = begin(wait, closed);

	for (;;) {
		if (result == -EAGAIN)
			result = sit_out(wait);
		if (result >= 0)
			return result;
		if (lead(wait))
			return insist(wait);
		stat_add(wait->me, COUNT_FUTILE_WAKEUPS, wait->slept);
		result = lw_scale_sleep_in_line(wait->lock, wait->me,
						wait->mode, wait->slept,
						&wait->leads);
		if (result)
			return result;
		result = begin_again(wait);
	}
}

int lw_scale_wait(struct lw_scale *lock, struct lock_ctx *me,
		  enum lwscale_mode mode, int closed)
{
	struct wait wait = { .lock = lock, .me = me, .mode = mode };
	u64 began = stat_begin_wait(me, lock, mode);
	int result;

	wait.budget = (struct spin_budget){ .began = began, .ns = TURN_NS };
	result = wait_for_turn(&wait, closed);
	lw_scale_self(me)->wait_began = began;
	if (mode == LWSCALE_EXCLUSIVE && result >= 0)
		lw_scale_writer_waited(lock);
	if (wait.leads)
		resign(&wait, result >= 0);
	return stat_end_wait(me, began, result);
}
