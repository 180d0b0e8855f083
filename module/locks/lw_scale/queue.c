// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Sleeping at an lw-scale lock, and waking.
 *
 * The queue has two parts. At its head are those who watch for a release, among
 * them the leader. Behind them is the line, which waits only for the lead: when
 * that is free it goes to the first. A reader may also be woken out of order, to
 * follow a leader; but only once, or it might never reach the front.
 *
 * The lead and HAS_WAITERS change by full barriers on one word, so the line
 * cannot miss a wake-up. A watcher can. A release is a store and then a load of
 * HAS_WAITERS, which the CPU may reorder, so it can miss the watcher while the
 * watcher misses it. So a watcher sleeps with an alarm. That seldom has work to
 * do, because it first pauses for the store to land, and looks again.
 */
#include "locks/lw_scale/lw_scale.h"
#include "locks/base/spin_budget.h"

#define FIRST_BACK_OFF_NS 250
#define LONGEST_BACK_OFF_NS 32000
#define QUEUE_TRIES 16
#define SETTLING_NS 500
/* Longer than a tick, or the alarm would cost the reprogramming of a timer. */
#define FIRST_NAP_NS (10 * NSEC_PER_MSEC)
#define NAP_GROWTH 8
#define LONGEST_NAP_NS NSEC_PER_SEC

enum vacancy {
	SHUT, /* by a writer, who will wake on leaving */
	UPDATED, /* the same, but it has news of the variable */
	READ_HELD,
	VACANT
};

static struct lw_scale_waiter *role_of(const struct waiter *waiter)
{
	return (struct lw_scale_waiter *)&waiter->kind_state;
}

static enum vacancy look(const struct lw_scale *lock, const struct lock_ctx *me)
{
	/* Pairs with a writer's release, whose writes a watcher must see. */
	int gate = atomic_read_acquire(&lock->gate);

	if (gate & SCALE_CLOSED)
		return SHUT;
	return lw_scale_has_readers(lock, me->domain, gate) ? READ_HELD :
							      VACANT;
}

/* lw_lock_queue() alone would sleep for 1 ms at the first sign of a crowd. */
static int retry_lock_line(struct lw *lock, struct lock_ctx *me)
{
	u32 tries, ns = FIRST_BACK_OFF_NS;

	for (tries = 0; tries < QUEUE_TRIES; tries++) {
		pause_for(me, ns / 2 + random_below(&me->random, ns));
		if (lw_try_queue(&lock->state))
			return 0;
		ns = min_t(u32, 2 * ns, LONGEST_BACK_OFF_NS);
	}
	return lw_lock_queue(lock, me);
}

static int lock_line(struct lw_scale *lock, struct lock_ctx *me)
{
	return lw_try_queue(&lock->lw.state) ? 0 :
					       retry_lock_line(&lock->lw, me);
}

/*
 * Also adds @add, and returns the new word. These bits are ours alone to change,
 * so one addition does it, where a compare-and-swap could lose to readers again
 * and again.
 */
static int unlock_line(struct lw_scale *lock, struct lock_ctx *me, int add)
{
	const int ours = LW_QUEUE_LOCKED | LW_HAS_WAITERS | SCALE_WATCHED;
	u16 head = READ_ONCE(lock->lw.queue.head);
	int old = atomic_read(&lock->lw.state) & ours, new = 0;

	if (head)
		new = LW_HAS_WAITERS |
		      (queue_watch(me, head) ? SCALE_WATCHED : 0);
	preempt_point_held(me);
	/* Pairs with lock_line(), and with a leader that resigns. */
	return atomic_add_return(add + new - old, &lock->lw.state);
}

static bool is_due(const struct lw_scale *lock, const struct waiter *watcher,
		   enum vacancy vacancy)
{
	if (vacancy == UPDATED)
		return !READ_ONCE(role_of(watcher)->leads);
	if (vacancy != READ_HELD)
		return vacancy == VACANT;
	/* A claim ends in a release, or else in another look. */
	return READ_ONCE(watcher->watch) == WATCH_VARIABLE ||
	       (READ_ONCE(watcher->mode) == LWSCALE_SHARED &&
		!(atomic_read(&lock->lw.state) & SCALE_NO_READERS));
}

/* Returns the first in line, or 0. */
static u16 detach_watchers(struct lw_scale *lock, struct lock_ctx *me,
			   enum vacancy vacancy, struct batch *batch)
{
	struct queue *queue = &lock->lw.queue;
	u16 number, next;

	for (number = READ_ONCE(queue->head); number && queue_watch(me, number);
	     number = next) {
		next = queue_next(me, number);
		if (is_due(lock, domain_waiter(me->domain, number), vacancy))
			queue_detach(queue, me, number, batch);
	}
	return number;
}

/* Of all who release at once, only one takes the lead and goes on. */
static void wake(struct lw_scale *lock, struct lock_ctx *me,
		 enum vacancy vacancy)
{
	struct queue *queue = &lock->lw.queue;
	bool lead = lw_scale_take_lead(lock);
	struct batch batch = {};
	u16 first;

	if (!lead && vacancy == SHUT)
		return;
	if (lw_lock_queue_timed(&lock->lw, me, retry_lock_line))
		return;
	first = detach_watchers(lock, me, vacancy, &batch);
	if (lead && first) {
		WRITE_ONCE(role_of(domain_waiter(me->domain, first))->leads,
			   true);
		queue_detach(queue, me, first, &batch);
	}
	unlock_line(lock, me, lead && !first ? SCALE_LEADERLESS : 0);
	batch_wake(&batch, me);
}

/* Wakes if the lead is free, or if the lock is at least as vacant as @least. */
static void look_and_wake(struct lw_scale *lock, struct lock_ctx *me,
			  enum vacancy least)
{
	/* Pairs with itself: of two readers that leave, one sees both gone. */
	int state = atomic_fetch_or(0, &lock->lw.state);
	enum vacancy vacancy;

	if (!lw_scale_should_wake(state))
		return;
	vacancy = state & SCALE_WATCHED ? look(lock, me) : SHUT;
	if (vacancy >= least || (state & SCALE_LEADERLESS))
		wake(lock, me, vacancy);
}

void lw_scale_wake_if_due(struct lw_scale *lock, struct lock_ctx *me)
{
	look_and_wake(lock, me, READ_HELD);
}

/* A writer's watchers are due even if the next writer is in already. */
void lw_scale_wake_after(struct lw_scale *lock, struct lock_ctx *me,
			 enum lwscale_mode released)
{
	stat_select(me, released);
	if (released == LWSCALE_SHARED)
		look_and_wake(lock, me, VACANT);
	else if (atomic_read(&lock->lw.state) & SCALE_WATCHED)
		wake(lock, me, VACANT);
	else
		wake(lock, me, SHUT);
}

/* Returns whether there were any. */
bool lw_scale_wake_followers(struct lw_scale *lock, struct lock_ctx *me)
{
	struct queue *queue = &lock->lw.queue;
	struct batch batch = {};
	u16 number, next;

	if (lock_line(lock, me))
		return false;
	for (number = READ_ONCE(queue->head); number; number = next) {
		next = queue_next(me, number);
		if (!queue_watch(me, number) &&
		    READ_ONCE(
			    role_of(domain_waiter(me->domain, number))->follows))
			queue_detach(queue, me, number, &batch);
	}
	unlock_line(lock, me, 0);
	batch_wake(&batch, me);
	return batch.first;
}

static void leave_queue(void *memory, struct lock_ctx *me)
{
	struct lw_scale *lock = memory;
	bool detached;

	if (lock_line(lock, me))
		return;
	detached = !queue_leave(&lock->lw.queue, me);
	unlock_line(lock, me, 0);
	if (detached)
		absorb_wakeup(me);
}

static int sleep_with_alarm(struct lw_scale *lock, struct lock_ctx *me)
{
	u64 nap_ns = FIRST_NAP_NS;
	bool slept = false;
	int err;

	while ((err = timed_wait_for_wakeup(me, nap_ns, &slept)) == -EAGAIN) {
		lw_scale_wake_if_due(lock, me);
		nap_ns = min_t(u64, nap_ns * NAP_GROWTH, LONGEST_NAP_NS);
	}
	return err;
}

/*
 * A reader has an alarm in case the lock was busy, and then stays read-held.
 * One who gives up may have been made the leader all the same, or else be the
 * reason why nobody was.
 */
int lw_scale_sleep_in_line(struct lw_scale *lock, struct lock_ctx *me,
			   enum lwscale_mode mode, bool again, bool *leads)
{
	int err = lock_line(lock, me);

	if (err)
		return err;
	WRITE_ONCE(role_of(me->waiter)->leads, false);
	WRITE_ONCE(role_of(me->waiter)->follows,
		   mode == LWSCALE_SHARED && !again);
	queue_join(&lock->lw.queue, me, mode);
	if (unlock_line(lock, me, 0) & SCALE_LEADERLESS)
		wake(lock, me, SHUT);
	if (mode == LWSCALE_SHARED && !me->domain->polls)
		err = sleep_with_alarm(lock, me);
	else
		err = wait_for_wakeup(me);
	if (err) {
		leave_queue(lock, me);
		lw_scale_wake_if_due(lock, me);
	}
	*leads = READ_ONCE(role_of(me->waiter)->leads);
	return err;
}

static int join_watchers(struct lw_scale *lock, struct lock_ctx *me,
			 enum watch_kind watch, enum lwscale_mode mode,
			 bool leads)
{
	int result = lock_line(lock, me);

	if (result)
		return result;
	WRITE_ONCE(me->waiter->mode, mode);
	WRITE_ONCE(role_of(me->waiter)->leads, leads);
	result = queue_join_watching(&lock->lw.queue, me, watch);
	unlock_line(lock, me, 0);
	return result;
}

static int start_watching(void *lock, struct lock_ctx *me,
			  enum watch_kind watch, enum lwscale_mode mode)
{
	return join_watchers(lock, me, watch, mode, false);
}

static int sleep_watching(void *lock, struct lock_ctx *me)
{
	pause_for(me, SETTLING_NS);
	lw_scale_wake_if_due(lock, me);
	return sleep_with_alarm(lock, me);
}

int lw_scale_sleep_as_leader(struct lw_scale *lock, struct lock_ctx *me,
			     enum lwscale_mode mode)
{
	int err = join_watchers(lock, me, WATCH_FREE, mode, true);

	return err < 0 ? err : watch_sleep(&lw_scale_watching, lock, me);
}

/* The variable's store and a watcher's WATCHED are both full barriers. */
static void notify(void *memory, struct lock_ctx *me)
{
	struct lw_scale *lock = memory;

	if (atomic_read(&lock->lw.state) & SCALE_WATCHED)
		wake(lock, me, UPDATED);
}

/* A writer that is still draining counts too, though not for long. */
static int is_exclusive(void *memory, struct lock_ctx *me)
{
	struct lw_scale *lock = memory;

	/* Pairs with a writer's release, which follows its writes. */
	return !!(atomic_read_acquire(&lock->gate) & SCALE_CLOSED);
}

const struct watch_ops lw_scale_watching = {
	.watch = start_watching,
	.sleep = sleep_watching,
	.unwatch = leave_queue,
	.notify = notify,
	.is_exclusive = is_exclusive,
};
