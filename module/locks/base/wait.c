// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/base/wait.h"

/* Pauses between two looks at the run's state and the clock. */
#define POLL_SPINS 1000
/*
 * A point's holds all fit in 100 ms, so polling for this long after closing
 * time means a broken lock. It is well short of the 10 s of the watchdog.
 */
#define POLL_TIMEOUT_NS (4ULL * NSEC_PER_SEC)
/* A waker that is this late is as good as a stuck spinlock. */
#define WAKER_TIMEOUT_NS (100ULL * NSEC_PER_SEC)

int mark_stuck(struct lock_ctx *me)
{
	domain_advance(me->domain, RUN_STUCK);
	return -EDEADLK;
}

void wait_cancel(struct lock_ctx *other)
{
	/* host_unpark() orders this for the sleeper's next host_ticket(). */
	atomic_set(&other->cancelled, 1);
	host_unpark(NULL, &other->waiter->event);
}

/* The closing time may be HOST_FOREVER, to which nothing can be added. */
static bool is_overdue(const struct lock_ctx *me)
{
	u64 now = host_clock();

	return now > me->closing_time &&
	       now - me->closing_time > POLL_TIMEOUT_NS;
}

int wait_check(struct lock_ctx *me, bool optional)
{
	enum run_state run_state = domain_state(me->domain);

	if (run_state == RUN_STUCK)
		return -EDEADLK;
	if (optional &&
	    (run_state == RUN_ABORTED || atomic_read(&me->cancelled)))
		return -ECANCELED;
	if (me->domain->polls && is_overdue(me))
		return mark_stuck(me);
	return 0;
}

/* Pairs with the release in wake_waiter(). */
static bool woken(const struct lock_ctx *me)
{
	return !atomic_read_acquire(&me->waiter->waiting);
}

/* -EAGAIN if nothing happened. */
static int poll_a_while(struct lock_ctx *me, bool optional)
{
	stat_add(me, COUNT_SPINS,
		 host_spin_on(&me->waiter->waiting, 1, POLL_SPINS));
	if (woken(me))
		return 0;
	return wait_check(me, optional) ?: -EAGAIN;
}

static noinline int poll_for_wakeup(struct lock_ctx *me, bool optional)
{
	int err;

	do {
		err = poll_a_while(me, optional);
	} while (err == -EAGAIN);
	return err;
}

static noinline int sleep_for_wakeup(struct lock_ctx *me, u64 deadline,
				     bool optional, bool *slept)
{
	struct host_event *event = &me->waiter->event;
	int ticket, err;

	for (;;) {
		ticket = host_ticket(event);
		if (woken(me))
			return 0;
		err = wait_check(me, optional);
		if (err)
			return err;
		if (!*slept)
			stat_sleep(me, 0);
		*slept = true;
		err = host_park(&me->thread, event, ticket, deadline, optional);
		if (err)
			return woken(me) ? 0 : err;
	}
}

int wait_for_wakeup(struct lock_ctx *me)
{
	bool slept = false;

	me->was_queued = true;
	if (me->domain->polls)
		return poll_for_wakeup(me, true);
	return sleep_for_wakeup(me, me->deadline, true, &slept);
}

int timed_wait_for_wakeup(struct lock_ctx *me, u64 ns, bool *slept)
{
	u64 until;
	int err;

	me->was_queued = true;
	if (me->domain->polls)
		return poll_a_while(me, true);
	until = host_clock() + ns;
	if (me->deadline <= until)
		return sleep_for_wakeup(me, me->deadline, true, slept);
	err = sleep_for_wakeup(me, until, true, slept);
	return err == -ETIMEDOUT ? -EAGAIN : err;
}

int absorb_wakeup(struct lock_ctx *me)
{
	bool slept = false;

	if (me->domain->polls)
		return poll_for_wakeup(me, false);
	if (sleep_for_wakeup(me, host_clock() + WAKER_TIMEOUT_NS, false,
			     &slept))
		return mark_stuck(me);
	return 0;
}

void wake_waiter(struct lock_ctx *me, struct waiter *waiter)
{
	stat_wake(me, waiter);
	/*
	 * Pairs with the acquire in woken(). The barrier stays, or the waiter could
	 * change its links before we have read them, which the explorer cannot show.
	 */
	atomic_set_release(&waiter->waiting, 0);
	if (!me->domain->polls)
		host_unpark(&me->thread, &waiter->event);
}

int sleep_for(struct lock_ctx *me, u64 ns, enum run_state run_state,
	      bool optional)
{
	struct host_event *event = &me->waiter->event;
	u64 until = host_clock() + ns;
	bool overdue = optional && me->deadline < until;
	int ticket, err;

	do {
		ticket = host_ticket(event);
		if (domain_state(me->domain) > run_state)
			return 0;
		err = wait_check(me, optional) ?:
			      host_park(&me->thread, event, ticket,
					overdue ? me->deadline : until,
					optional);
	} while (!err);
	return err == -ETIMEDOUT && !overdue ? 0 : err;
}

void maybe_stall(struct lock_ctx *me)
{
	/* An operation with many holds must still be able to end. */
	if (!random_hits(&me->random, me->stall.chance) ||
	    domain_state(me->domain) != RUN_RUNNING ||
	    host_clock() >= me->closing_time)
		return;
	me->stall.count++;
	/* A signal only ends the stall; whoever runs us will notice it too. */
	sleep_for(me, me->stall.ns, RUN_RUNNING, true);
}
