// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "cast.h"
#include "locks/spin.h"

#define S LWSCALE_SHARED
#define X LWSCALE_EXCLUSIVE
#define BASIC_OPS 8
#define LOCK_ROOM 16384
/* The clock starts after this, so the deadline may strike at any step. */
#define OVERDUE 1

const struct op ops[] = {
	{ "shared", ACQUIRE, S, PATIENT },
	{ "exclusive", ACQUIRE, X, PATIENT },
	{ "try-shared", TRY, S, PATIENT },
	{ "try-exclusive", TRY, X, PATIENT },
	{ "shared-timed", ACQUIRE, S, DEADLINE },
	{ "exclusive-timed", ACQUIRE, X, DEADLINE },
	{ "shared-killed", ACQUIRE, S, KILLED },
	{ "exclusive-killed", ACQUIRE, X, KILLED },
	{ "shared-or-wait", ACQUIRE_OR_WAIT, S, PATIENT },
	{ "exclusive-or-wait", ACQUIRE_OR_WAIT, X, PATIENT },
	{ "exclusive-or-wait-timed", ACQUIRE_OR_WAIT, X, DEADLINE },
	{ "wait-var", WAIT_FOR_VARIABLE, S, PATIENT },
	{ "wait-var-killed", WAIT_FOR_VARIABLE, S, KILLED },
	{ "update-var", UPDATE_VARIABLE, X, PATIENT },
};

u32 nr_ops_of(enum lock_id lock)
{
	return lock_kinds[lock]->watching ? ARRAY_SIZE(ops) : BASIC_OPS;
}

static struct cast cast;
static struct execution execution;
static picker_fn *picker;

static struct crew crew;
static char lock[LOCK_ROOM] __aligned(PAD_BYTES);
static atomic64_t variable;
static u32 readers, writers, exclusive_holds, updates;

/* So that in lw-split some share a part, and the first and last have readers. */
static const u32 waiter_numbers[MAX_THREADS] = { 15, 16, 31, 32, 1, 2, 17, 48 };
static struct waiter waiters[48];

static void fail(const char *fault)
{
	if (!execution.fault)
		execution.fault = fault;
}

static bool nobody_waits_for_the_variable(void)
{
	for (u32 i = 0; i < cast.program->threads; i++) {
		const struct op *op = cast.players[i].turn.op;

		if (op && op->action == WAIT_FOR_VARIABLE)
			return false;
	}
	return true;
}

static void hold_and_release(struct player *player, int note)
{
	enum lock_id id = cast.program->lock;
	const struct op *op = player->turn.op;
	struct locker *me = &player->locker;
	bool alone = op->mode == X ||
		     !(lock_kinds[id]->flags & LWSCALE_LOCK_SHARED);
	u32 *inside = alone ? &writers : &readers;

	if (writers || (alone && readers))
		fail("mutual exclusion was broken");
	fail(order_check(&cast, player - cast.players));
	++*inside;
	exclusive_holds += alone;
	player->turn.holding = true;
	stepper_access(STEP_READ, inside);
	/* Our release would rescue a waiter that has missed the update. */
	if (op->action == UPDATE_VARIABLE) {
		lwlock_update_variable(id, lock, me, &variable, ++updates);
		stepper_await(nobody_waits_for_the_variable);
	}
	player->turn.holding = false;
	--*inside;
	if (op->action == UPDATE_VARIABLE)
		lwlock_release_and_clear(id, lock, me, note, &variable, 0);
	else
		lock_release_by_id(id, lock, me, op->mode, note);
}

static int wait_for_variable(struct locker *me)
{
	u32 hold = writers ? exclusive_holds : 0;
	u64 oldest = updates ?: 1, value = 0;
	int result = lwlock_wait_for_variable(cast.program->lock, lock, me,
					      &variable, &value);

	if (!result && writers && hold == exclusive_holds)
		fail("wait-for-variable called a held lock free");
	if (result > 0 && (value < oldest || value > updates))
		fail("wait-for-variable gave a stale or unheard-of value");
	return result;
}

static bool may_fail_with(const struct turn *turn, int err)
{
	const struct op *op = turn->op;

	return (err == -EBUSY && op->action == TRY && turn->opposed) ||
	       (err == -EAGAIN && op->action == ACQUIRE_OR_WAIT &&
		turn->opposed) ||
	       (err == -ETIMEDOUT && op->patience == DEADLINE) ||
	       (err == -EINTR && op->patience == KILLED);
}

/* Only two shared operations on a lock with that mode leave each other alone. */
static void note_opponents(struct turn *turn)
{
	bool shares = lock_kinds[cast.program->lock]->flags &
		      LWSCALE_LOCK_SHARED;

	for (u32 i = 0; i < cast.program->threads; i++) {
		struct turn *other = &cast.players[i].turn;

		if (other == turn || !other->op ||
		    (shares && turn->op->mode == S && other->op->mode == S &&
		     !other->opposed))
			continue;
		turn->opposed = true;
		other->opposed = true;
	}
}

static void perform(struct player *player, const struct op *op)
{
	enum lock_id id = cast.program->lock;
	struct locker *me = &player->locker;
	int result;

	player->turn = (struct turn){ .op = op, .started_at = cast.now };
	note_opponents(&player->turn);
	player->thread.doomed = op->patience == KILLED;
	me->deadline = op->patience == DEADLINE ? OVERDUE : HOST_FOREVER;
	/* The impatient get to a spinlock's sleep without a hundred spins. */
	me->spins_per_delay = op->patience ? 1 : 100;

	if (op->action == TRY)
		result = lock_kinds[id]->try_acquire(lock, me, op->mode,
						     NEWCOMER);
	else if (op->action == ACQUIRE_OR_WAIT)
		result = lwlock_acquire_or_wait(id, lock, me, op->mode);
	else if (op->action == WAIT_FOR_VARIABLE)
		result = wait_for_variable(me);
	else
		result = lock_acquire_by_id(id, lock, me, op->mode);

	if (result < 0 && !may_fail_with(&player->turn, result))
		fail(result == -EDEADLK ? "the lock is stuck" :
					  "an operation failed without cause");
	if (result >= 0 && op->action != WAIT_FOR_VARIABLE)
		hold_and_release(player, result);
	if (me->waiter->queued || me->waiter->waiting.counter || me->held)
		fail("an operation left its waiter in use");
	player->turn = (struct turn){};
	order_note_end(&cast, player - cast.players);
}

static void run_thread(struct stepped *thread)
{
	struct player *player = (struct player *)thread;
	const struct op *const *script =
		cast.program->ops[player - cast.players];

	for (u32 i = 0; script[i]; i++) {
		/* So that others may run between two operations. */
		if (i)
			stepper_access(STEP_READ, player);
		perform(player, script[i]);
	}
}

static bool may_give_up(const struct player *player)
{
	const struct stepped *thread = &player->thread;

	return player->turn.op && player->turn.op->patience &&
	       (thread->step == STEP_POLL || thread->step == STEP_PAUSE ||
		(thread->step == STEP_SLEEP && thread->interruptible));
}

/*
 * Only a spinlock's back-off may end by itself, and only when nobody can run.
 * Any other timer would hide a lost wake-up.
 */
static u32 earliest_timer(void)
{
	u64 earliest = stepper_now + SPIN_DELAY_MAX_NS + 1;
	u32 who = 0;

	for (u32 i = 0; i < cast.program->threads; i++) {
		const struct stepped *thread = &cast.players[i].thread;

		if (thread->step == STEP_SLEEP && thread->deadline < earliest) {
			earliest = thread->deadline;
			who = BIT(i);
		}
	}
	return who;
}

static struct stepped *next_thread(struct stepped *running)
{
	struct fork fork = { .step = execution.steps };
	bool all_done = true, all_queued = true;
	u32 who;

	if (running && step_is_local(running->step))
		return running;
	cast.now = fork.step + 1;
	order_observe(&cast);
	for (u32 i = 0; i < cast.program->threads; i++) {
		const struct player *player = &cast.players[i];
		bool ready = stepper_is_ready(&player->thread);

		all_done &= player->thread.step == STEP_DONE;
		all_queued &= player->thread.step == STEP_DONE ||
			      (player->thread.step == STEP_SLEEP && !ready &&
			       player->thread.interruptible &&
			       player->locker.waiter->queued);
		if (ready || may_give_up(player))
			fork.enabled |= BIT(i);
		if (ready && &player->thread == running)
			fork.running = BIT(i);
	}
	if (!fork.enabled)
		fork.enabled = earliest_timer();
	/* One that may give up would rescue the rest, but should not have to. */
	if ((!fork.enabled || all_queued) && !all_done)
		fail("a waiter was never woken");
	if (fork.step == MAX_STEPS)
		fail("the threads never finish");
	if (all_done || execution.fault)
		return NULL;

	who = picker(&fork);
	if (who >= MAX_THREADS || !(fork.enabled & BIT(who))) {
		fail("the schedule does not fit this program");
		return NULL;
	}
	execution.schedule[execution.steps++] = who;
	return &cast.players[who].thread;
}

static void init_lock(void *memory, u32 bytes)
{
	const struct lock_kind *kind = lock_kinds[cast.program->lock];

	if (bytes > LOCK_ROOM)
		abort();
	memset(memory, 0, bytes);
	if (kind->init)
		kind->init(memory, &crew);
}

static void check_final_state(u32 bytes)
{
	static char fresh[LOCK_ROOM] __aligned(PAD_BYTES);

	init_lock(fresh, bytes);
	/* That bit stays until the next writer. */
	if (lock_kinds[cast.program->lock]->order == ORDER_FAIR)
		((struct lw *)lock)->state.counter &= ~LW_FAIR;
	if (memcmp(lock, fresh, bytes) != 0 || crew_gate(&crew) != GATE_OPEN)
		fail("the lock did not return to its first state");
}

const struct execution *play(const struct program *program, picker_fn *pick)
{
	u32 bytes = lock_bytes(lock_kinds[program->lock], ARRAY_SIZE(waiters));

	cast.program = program;
	picker = pick;
	execution.fault = NULL;
	execution.steps = 0;
	readers = 0;
	writers = 0;
	variable.counter = 0;
	stepper_now = OVERDUE + 1;
	updates = 0;
	crew_init(&crew, waiters, ARRAY_SIZE(waiters), false);
	init_lock(lock, bytes);
	for (u32 i = 0; i < program->threads; i++) {
		struct player *player = &cast.players[i];

		player->turn = (struct turn){};
		player->locker = (struct locker){ .stats = player->stats,
						  .tally = player->stats };
		locker_init(&player->locker, &crew, waiter_numbers[i] - 1, 1);
		*player->locker.waiter = (struct waiter){};
		stepper_prepare(&player->thread, run_thread);
	}

	stepper_run(next_thread);
	if (!execution.fault)
		check_final_state(bytes);
	return &execution;
}
