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
 *
 * A leader is therefore overtaken for one turn at most, and by nobody once it
 * sleeps; and the lock waits for a sleeper only after a hold that was long. A
 * writer never sleeps with the gate closed: its claim keeps the readers out.
 */
#include "locks/lw_scale.h"

#define TURN_NS 8000
/* To wake someone costs several short turns, so it must buy a long one. */
#define WOKEN_TURN_NS 50000
#define LEADER_SPIN_NS 50000
/* Pauses between two looks at the clock. */
#define GLANCE 8

struct wait {
	struct lw_scale *lock;
	struct locker *me;
	enum lwscale_mode mode;
	/* The spinning that is under way: */
	u64 began;
	u32 limit_ns;
	u32 pauses;
};

static void start_spinning(struct wait *wait, u64 stamp, u32 limit_ns)
{
	wait->began = stamp;
	wait->limit_ns = limit_ns;
	wait->pauses = 0;
}

/* With interrupts off the clock may stand still, so pauses are counted too. */
static bool may_spin(const struct wait *wait)
{
	return wait->pauses < wait->limit_ns &&
	       host_ns_since(wait->began) < wait->limit_ns;
}

static void count_pauses(struct wait *wait, u32 pauses)
{
	wait->pauses += pauses + 1;
	locker_count(wait->me, COUNT_SPINS, pauses);
	locker_offer(wait->me);
}

/* Waits a moment for @word to lose @bits. False if the time is up. */
static bool glance(struct wait *wait, const atomic_t *word, int bits)
{
	u32 pauses = host_poll(word, bits, GLANCE);

	count_pauses(wait, pauses);
	return (pauses < GLANCE && wait->pauses < wait->limit_ns) ||
	       may_spin(wait);
}

noinline void lw_scale_back_out(struct lw_scale *lock, struct locker *me,
				int place)
{
	struct lw_scale *other;

	locker_note(me, LWSCALE_SHARED, COUNT_BACKOUTS);
	lw_scale_release(lock, me, LWSCALE_SHARED, place);
	if (!place)
		return;
	/* If the column has changed hands, we were in another lock's way. */
	other = READ_ONCE(me->crew->pool.borrowers[lw_scale_column(place)]);
	if (other && other != lock)
		lw_scale_wake_if_due(other, me);
}

/* For a writer that closed the gate in vain. */
static int reopen(struct lw_scale *lock, struct locker *me, int gate)
{
	atomic_set_release(&lock->gate, lw_scale_next_gate(gate));
	lw_scale_wake_if_due(lock, me);
	return -EBUSY;
}

/* A Try that pays no heed to claims. */
static int take(struct lw_scale *lock, struct locker *me,
		enum lwscale_mode mode)
{
	int gate;

	if (mode == LWSCALE_SHARED)
		return lw_scale_enter(lock, me);
	/* To close the gate in vain would turn readers away. */
	if (lw_scale_has_readers(lock, me->crew, atomic_read(&lock->gate)))
		return -EBUSY;
	gate = lw_scale_close(lock, me);
	if (gate < 0)
		return gate;
	if (lw_scale_has_readers(lock, me->crew, gate))
		return reopen(lock, me, gate);
	return lw_scale_next_gate(gate);
}

int lw_scale_try(void *memory, struct locker *me, enum lwscale_mode mode,
		 enum standing standing)
{
	struct lw_scale *lock = memory;
	int state = atomic_read(&lock->lw.state);
	int result;

	if (state & lw_scale_bar(mode))
		return -EBUSY;
	if (standing == NEWCOMER)
		locker_charge(me, mode);
	result = take(lock, me, mode);
	if (result >= 0)
		lw_note_overtake(me, mode, standing, state);
	return result;
}

/* We have closed @gate. Whoever marks a row after that backs out again. */
static int drain(struct wait *wait, int gate)
{
	struct locker *me = wait->me;
	const atomic_t *reader;
	u32 row = 0;

	me->held++;
	do {
		reader = lw_scale_find_reader(wait->lock, me->crew, gate, &row);
	} while (reader && glance(wait, reader, LW_READERS));
	me->held--;
	return reader ? reopen(wait->lock, me, gate) : lw_scale_next_gate(gate);
}

static bool is_barred(const struct wait *wait)
{
	return atomic_read(&wait->lock->lw.state) & lw_scale_bar(wait->mode);
}

/* Step 1. Returns a note; -EAGAIN if others came first; -EBUSY if time is up. */
static int contend(struct wait *wait)
{
	struct lw_scale *lock = wait->lock;
	int first = atomic_read(&lock->gate), gate = first;
	int result;

	while (((gate - first) & SCALE_GATE) < SCALE_ONE_WRITE &&
	       !is_barred(wait)) {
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
static void sit_out(struct wait *wait)
{
	struct locker *me = wait->me;

	if (host_ns_since(me->turn_began) < TURN_NS / 2 && !is_barred(wait))
		return;
	while (may_spin(wait)) {
		host_pause(GLANCE);
		count_pauses(wait, GLANCE);
	}
	me->turn_began = host_stamp();
}

/* Step 3. Those in line have waited longer, and so come first. */
static bool take_lead(struct lw_scale *lock)
{
	const int mask = SCALE_LEADERLESS | LW_HAS_WAITERS | LW_QUEUE_LOCKED;
	int old = atomic_read(&lock->lw.state);

	while ((old & mask) == SCALE_LEADERLESS)
		if (atomic_try_cmpxchg(&lock->lw.state, &old,
				       old & ~SCALE_LEADERLESS))
			return true;
	return false;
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
		reader = lw_scale_find_reader(lock, wait->me->crew, gate, &row);
	return reader ? glance(wait, reader, LW_READERS) :
			glance(wait, &lock->gate, SCALE_CLOSED);
}

/* Steps 4 and 5. */
static int insist(struct wait *wait)
{
	struct lw_scale *lock = wait->lock;
	struct locker *me = wait->me;
	int result;

	atomic_fetch_or(claim_of(wait->mode), &lock->lw.state);
	locker_count(me, COUNT_CLAIMS, 1);
	start_spinning(wait, host_stamp(), LEADER_SPIN_NS);
	while ((result = take(lock, me, wait->mode)) < 0) {
		if (await_holders(wait))
			continue;
		result = locker_check(me, true) ?:
				 lw_scale_sleep_as_leader(lock, me, wait->mode);
		if (result)
			break;
		start_spinning(wait, host_stamp(), TURN_NS);
	}
	return result;
}

/* If we have the lock, our release wakes the next leader. */
static void resign(struct lw_scale *lock, struct locker *me, bool holding)
{
	int old = atomic_read(&lock->lw.state);

	/* Pairs with a joiner's unlock: one of us sees the other's bit. */
	while (!atomic_try_cmpxchg(&lock->lw.state, &old,
				   (old & ~claim_of(LWSCALE_EXCLUSIVE)) |
					   SCALE_LEADERLESS))
		;
	if (!holding)
		lw_scale_wake_if_due(lock, me);
}

static int wait_for_turn(struct wait *wait, int closed)
{
	struct lw_scale *lock = wait->lock;
	struct locker *me = wait->me;
	bool leads = false, slept = false;
	int result = closed >= 0 ? drain(wait, closed) : contend(wait);

	while (result < 0) {
		if (result == -EAGAIN) {
			sit_out(wait);
			result = lw_scale_try(lock, me, wait->mode, DUE);
			if (result >= 0)
				break;
		}
		locker_count(me, COUNT_FUTILE_WAKEUPS, slept && !leads);
		if (leads || take_lead(lock)) {
			leads = true;
			result = insist(wait);
			break;
		}
		result = lw_scale_sleep_in_line(lock, me, wait->mode, slept,
						&leads);
		if (result)
			break;
		slept = true;
		start_spinning(wait, host_stamp(),
			       leads ? WOKEN_TURN_NS : TURN_NS);
		result = contend(wait);
	}
	if (leads)
		resign(lock, me, result >= 0);
	return result;
}

int lw_scale_wait(struct lw_scale *lock, struct locker *me,
		  enum lwscale_mode mode, int closed)
{
	struct wait wait = { .lock = lock, .me = me, .mode = mode };
	u64 began = locker_begin_wait(me, lock, mode);

	start_spinning(&wait, began, TURN_NS);
	return locker_end_wait(me, began, wait_for_turn(&wait, closed));
}

const struct lock_kind lw_scale_kind = {
	.name = "lw-scale",
	.help = "readers of a hot lock get lines of their own, and waiters take turns",
	.flags = KIND_LWLOCK,
	.order = ORDER_CLAIM,
	.size = sizeof(struct lw_scale),
	.init = lw_init,
	.try_acquire = lw_scale_try,
	.watching = &lw_scale_watching,
};
