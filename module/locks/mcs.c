// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The queue of mcs.
 *
 * The classic lock cannot give up a wait. Here a thread that does so marks its node
 * ABANDONED, and leaves it in the queue. The release that grants it the lock then
 * acts in its stead, and releases again. If the thread comes back first, it takes
 * its old place.
 */
#include "locks/base/spin_in_queue.h"
#include "locks/list.h"
#include "locks/mcs.h"

/* With both, a release is acting for the node, and its thread may not use it yet. */
enum {
	GRANTED = 1,
	ABANDONED = 2,
};

/* A thread's place in whichever queue it waits in. */
struct mcs_node {
	atomic_t state;
	atomic_t next;
} __aligned(PAD_BYTES);

struct mcs_thread {
	const struct mcs_lock *queued_at; /* last */
};

static struct mcs_node *node_of(const struct lock_ctx *me, int number)
{
	struct mcs_node *nodes = me->domain->kind_rows[LOCK_mcs];

	return &nodes[number - 1];
}

/* Returns what @word has become once it is not @value, or a negative errno. */
static int await_change(struct lock_ctx *me, const atomic_t *word, int value,
			bool optional)
{
	struct queue_spin spin = { .optional = optional };
	int seen, err;

	/* Pairs with each grant and return of a node below. */
	while ((seen = atomic_read_acquire(word)) == value) {
		err = spin_in_queue(&spin, me, word, value);
		if (err)
			return err;
	}
	return seen;
}

/* For a node that holds the lock. Returns its successor, or 0, and nobody needs it after that. */
static int vacate(struct mcs_lock *lock, struct lock_ctx *me, int number)
{
	atomic_t *next = &node_of(me, number)->next;

	if (!atomic_read(next) && mcs_swap_tail(lock, number, MCS_HELD))
		return 0;
	return await_change(me, next, 0, false);
}

/* Returns 1 if we have our old place at this lock, or 0 once our node is in no queue. */
static int reclaim_node(struct mcs_lock *lock, struct lock_ctx *me)
{
	atomic_t *word = &node_of(me, me->number)->state;
	/* Pairs with the return of the node in mcs_hand_over(). */
	int state = atomic_read_acquire(word);
	int abandoned = ABANDONED;

	if (state == ABANDONED && thread_state(me, mcs)->queued_at == lock &&
	    atomic_try_cmpxchg_relaxed(word, &abandoned, 0))
		return 1;
	while (state >= ABANDONED)
		state = await_change(me, word, state, true);
	return min_t(int, state, 0);
}

/* Returns whether anybody is ahead of us. */
static bool join_queue(struct mcs_lock *lock, struct lock_ctx *me)
{
	struct mcs_node *node = node_of(me, me->number);
	int before;

	thread_state(me, mcs)->queued_at = lock;
	atomic_set(&node->state, 0);
	atomic_set(&node->next, 0);
	/* Fully ordered, or those stores could undo our grant, or our successor's link. */
	before = atomic_xchg(&lock->tail, me->number);
	if (before)
		atomic_set(before == MCS_HELD ? &lock->first :
						&node_of(me, before)->next,
			   me->number);
	return before;
}

static int await_grant(struct lock_ctx *me)
{
	atomic_t *state = &node_of(me, me->number)->state;
	int result = await_change(me, state, 0, true), waiting = 0;

	if (result >= 0)
		return 0;
	if (atomic_try_cmpxchg_relaxed(state, &waiting, ABANDONED))
		return result;
	/* The grant came first. A swap that fails orders nothing, so acquire it. */
	(void)atomic_read_acquire(state);
	return 0;
}

static int queue_and_spin(struct mcs_lock *lock, struct lock_ctx *me)
{
	int result = reclaim_node(lock, me);

	if (result > 0 || (!result && join_queue(lock, me)))
		result = await_grant(me);
	return result ?: vacate(lock, me, me->number);
}

int mcs_wait(struct mcs_lock *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	u64 began = stat_begin_wait(me, lock, mode);

	return stat_end_wait(me, began, queue_and_spin(lock, me));
}

/* Somebody has taken the tail from MCS_HELD, and is about to link itself if it has not. */
static int take_first(struct mcs_lock *lock, struct lock_ctx *me)
{
	int first = atomic_read(&lock->first);
	u64 began;

	if (!first) {
		began = stat_stamp();
		first = await_change(me, &lock->first, 0, false);
		stat_end_release_wait(me, began, first);
	}
	atomic_set(&lock->first, 0);
	return first;
}

/* It stops short only if the domain is stuck. */
void mcs_hand_over(struct mcs_lock *lock, struct lock_ctx *me,
		   enum lwscale_mode mode, int successor)
{
	atomic_t *state;

	stat_select(me, mode);
	do {
		successor = successor ?: take_first(lock, me);
		if (successor < 0)
			return;
		state = &node_of(me, successor)->state;
		/* Fully ordered, or the successor could miss our writes. */
		if (!(atomic_fetch_or(GRANTED, state) & ABANDONED)) {
			stat_add(me, COUNT_HANDOVERS, 1);
			return;
		}
		successor = vacate(lock, me, successor);
		/* Or its thread could reset the link before we have read it. */
		atomic_set_release(state, 0);
	} while (successor || !mcs_swap_tail(lock, MCS_HELD, 0));
}

static int mcs_try(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		   enum attempt attempt)
{
	return mcs_swap_tail(lock, 0, MCS_HELD) ? 0 : -EBUSY;
}

const struct lock_kind mcs_kind = {
	.name = "mcs",
	.help = "fair spinlock whose waiters each poll a cache line of their own",
	.flags = KIND_MUTEX,
	.order = ORDER_SPINNING,
	.size = sizeof(struct mcs_lock),
	.try_acquire = mcs_try,
	.shared = { .row_size = sizeof(struct mcs_node),
		    .row_name = "mcs-node" },
};
