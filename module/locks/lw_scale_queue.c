// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Sleeping at an lw-scale lock, and waking.
 *
 * The queue has two parts. At its head are those who watch for a release, among
 * them the leader. Behind them is the line, which waits only for the lead: when
 * that is free it goes to the first, and a reader brings the readers behind it.
 *
 * The lead and HAS_WAITERS change by full barriers on one word, so the line
 * cannot miss a wake-up. A watcher can. A release is a store and then a load of
 * HAS_WAITERS, which the CPU may reorder, so it can miss the watcher while the
 * watcher misses it. But then the store is already on its way. So a watcher
 * pauses and looks again before it sleeps, and sleeps with an alarm.
 */
#include "locks/lw_scale.h"

#define SETTLING_PAUSES 32
/* Longer than a tick, or the alarm would cost the reprogramming of a timer. */
#define FIRST_NAP_NS (10 * NSEC_PER_MSEC)
#define NAP_GROWTH 8
#define LONGEST_NAP_NS (10ULL * NSEC_PER_SEC)

enum vacancy {
	SHUT, /* by a writer, who will wake on leaving */
	READ_HELD,
	VACANT
};

static enum vacancy look(const struct lw_scale *lock, const struct locker *me)
{
	/* Pairs with a writer's release, whose writes a watcher must see. */
	int gate = atomic_read_acquire(&lock->gate);

	if (gate & SCALE_CLOSED)
		return SHUT;
	return lw_scale_has_readers(lock, me->crew, gate) ? READ_HELD : VACANT;
}

static void unlock_line(struct lw_scale *lock, struct locker *me, int clear)
{
	u16 head = READ_ONCE(lock->lw.queue.head);

	if (!head || !queue_watch(me, head))
		clear |= SCALE_WATCHED;
	lw_unlock_queue(&lock->lw, me, clear);
}

/* Returns the first in line, or 0. */
static u16 detach_watchers(struct queue *queue, struct locker *me,
			   enum vacancy vacancy, struct batch *batch)
{
	enum watch watch;
	u16 number, next;

	for (number = READ_ONCE(queue->head);
	     number && (watch = queue_watch(me, number)); number = next) {
		next = queue_next(me, number);
		if (vacancy >= (watch == WATCH_FREE ? VACANT : READ_HELD))
			queue_detach(queue, me, number, batch);
	}
	return number;
}

static void detach_leader(struct queue *queue, struct locker *me, u16 number,
			  struct batch *batch)
{
	bool reads = queue_mode(me, number) == LWSCALE_SHARED;
	u16 next;

	WRITE_ONCE(crew_waiter(me->crew, number)->leads, true);
	do {
		next = queue_next(me, number);
		queue_detach(queue, me, number, batch);
		number = next;
	} while (reads && queue_wants(me, number, LWSCALE_SHARED));
}

static void wake(struct lw_scale *lock, struct locker *me, enum vacancy vacancy)
{
	struct queue *queue = &lock->lw.queue;
	struct batch batch = {};
	int lead = 0;
	u16 first;

	if (lw_lock_queue_to_wake(&lock->lw, me))
		return;
	first = detach_watchers(queue, me, vacancy, &batch);
	/* Nobody else takes the lead while the queue is locked. */
	if (first)
		lead = atomic_read(&lock->lw.state) & SCALE_LEADERLESS;
	if (lead)
		detach_leader(queue, me, first, &batch);
	unlock_line(lock, me, lead);
	batch_wake(&batch, me);
}

/* Wakes if the lead is free, or if the lock is at least as vacant as @least. */
static void look_and_wake(struct lw_scale *lock, struct locker *me,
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

void lw_scale_wake_if_due(struct lw_scale *lock, struct locker *me)
{
	look_and_wake(lock, me, READ_HELD);
}

void lw_scale_wake_after(struct lw_scale *lock, struct locker *me,
			 enum lwscale_mode released)
{
	locker_charge(me, released);
	/* Watchers wait for this writer's release, not for some later one's. */
	if (released == LWSCALE_EXCLUSIVE)
		wake(lock, me, VACANT);
	else
		look_and_wake(lock, me, VACANT);
}

static void leave_queue(void *memory, struct locker *me)
{
	struct lw_scale *lock = memory;
	bool detached;

	if (lw_lock_queue(&lock->lw, me))
		return;
	detached = !queue_leave(&lock->lw.queue, me);
	unlock_line(lock, me, 0);
	if (detached)
		locker_absorb_wakeup(me);
}

/* One who gives up may have been made the leader all the same. */
int lw_scale_sleep_in_line(struct lw_scale *lock, struct locker *me,
			   enum lwscale_mode mode, bool again, bool *leads)
{
	int err = lw_lock_queue(&lock->lw, me);

	if (err)
		return err;
	WRITE_ONCE(me->waiter->leads, false);
	if (again)
		queue_rejoin(&lock->lw.queue, me, mode);
	else
		queue_join(&lock->lw.queue, me, mode);
	if (lw_unlock_queue(&lock->lw, me, 0) & SCALE_LEADERLESS)
		wake(lock, me, SHUT);
	err = locker_wait(me);
	if (err)
		leave_queue(lock, me);
	*leads = READ_ONCE(me->waiter->leads);
	return err;
}

static int start_watching(void *memory, struct locker *me, enum watch watch)
{
	struct lw_scale *lock = memory;
	int result = lw_lock_queue(&lock->lw, me);

	if (result)
		return result;
	result = queue_join_watching(&lock->lw.queue, me, watch);
	atomic_fetch_or(SCALE_WATCHED, &lock->lw.state);
	lw_unlock_queue(&lock->lw, me, 0);
	return result;
}

static int sleep_with_alarm(void *lock, struct locker *me)
{
	u64 nap_ns = FIRST_NAP_NS;
	int err;

	host_pause(SETTLING_PAUSES);
	do {
		lw_scale_wake_if_due(lock, me);
		err = locker_nap(me, nap_ns);
		nap_ns = min_t(u64, nap_ns * NAP_GROWTH, LONGEST_NAP_NS);
	} while (err == -EAGAIN);
	return err;
}

/* A reader, like a variable's watcher, minds only the gate. */
int lw_scale_sleep_as_leader(struct lw_scale *lock, struct locker *me,
			     enum lwscale_mode mode)
{
	int err = start_watching(lock, me,
				 mode == LWSCALE_SHARED ? WATCH_VARIABLE :
							  WATCH_FREE);

	if (err < 0)
		return err;
	err = sleep_with_alarm(lock, me);
	if (err)
		leave_queue(lock, me);
	return err;
}

/* The variable's store and a watcher's WATCHED are both full barriers. */
static void notify(void *memory, struct locker *me)
{
	struct lw_scale *lock = memory;

	if (atomic_read(&lock->lw.state) & SCALE_WATCHED)
		wake(lock, me, VACANT);
}

/* A writer that is still draining counts too, though not for long. */
static int is_exclusive(void *memory, struct locker *me)
{
	struct lw_scale *lock = memory;

	/* Pairs with a writer's release, which follows its writes. */
	return !!(atomic_read_acquire(&lock->gate) & SCALE_CLOSED);
}

const struct watch_ops lw_scale_watching = {
	.watch = start_watching,
	.sleep = sleep_with_alarm,
	.unwatch = leave_queue,
	.notify = notify,
	.is_exclusive = is_exclusive,
};
