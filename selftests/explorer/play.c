// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "locks/spin.h"
#include "spreading.h"

#define S LWSCALE_SHARED
#define X LWSCALE_EXCLUSIVE
#define BASIC_OPS 8
#define LWLOCK_OPS 14
#define DOMAIN_ROOM 48
#define LOCK_ROOM 16384
/* The clock starts after this, so the deadline may strike at any step. */
#define OVERDUE 1
/* Nobody spins for longer, so one poll that runs out is enough. */
#define SPIN_NS 100000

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
	{ "spread", ACQUIRE, S, PATIENT, .changes_mode = true },
	{ "gather", ACQUIRE, X, PATIENT, .changes_mode = true },
	{ "neighbour-spread", ACQUIRE, S, PATIENT, .changes_mode = true,
	  .on_neighbour = true },
	{ "neighbour-exclusive", ACQUIRE, X, PATIENT, .on_neighbour = true },
};

u32 nr_ops_of(enum lock_id lock)
{
	if (lock == LOCK_lw_scale)
		return ARRAY_SIZE(ops);
	return lock_kinds[lock]->watching ? LWLOCK_OPS : BASIC_OPS;
}

static struct cast cast;
static struct execution execution;
static picker_fn *picker;

static struct lock_domain domain;
static char domain_memory[DOMAIN_BYTES(DOMAIN_ROOM)] __aligned(PAD_BYTES);
static atomic64_t variable;
static u32 updates;

static struct place {
	char lock[LOCK_ROOM] __aligned(PAD_BYTES);
	u32 readers, writers, exclusive_holds;
} places[2];

/* So that in lw-split some share a part, and the first and last have readers. */
static const u32 split_numbers[MAX_THREADS] = { 15, 16, 31, 32, 1, 2, 17, 48 };

static struct place *place_of(const struct op *op)
{
	return &places[op->on_neighbour];
}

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
	struct place *place = place_of(op);
	u32 *inside = alone ? &place->writers : &place->readers;
	void *lock = place->lock;

	if (place->writers || (alone && place->readers))
		fail("mutual exclusion was broken");
	fail(order_check(&cast, player - cast.players));
	++*inside;
	place->exclusive_holds += alone;
	player->turn.holding = true;
	player->turn.served = true;
	stepper_access(STEP_READ, inside);
	/* Our release would rescue a waiter that has missed the update. */
	if (op->action == UPDATE_VARIABLE) {
		lwlock_update_variable(id, lock, me, &variable, ++updates);
		stepper_await(nobody_waits_for_the_variable);
	}
	player->turn.holding = false;
	--*inside;
	if (op->changes_mode && alone)
		note = lw_scale_gather(me, note);
	if (op->action == UPDATE_VARIABLE)
		lwlock_release_and_clear(id, lock, me, note, &variable, 0);
	else
		lock_release_by_id(id, lock, me, op->mode, note);
}

static int wait_for_variable(struct place *place, struct locker *me)
{
	u32 hold = place->writers ? place->exclusive_holds : 0;
	u64 oldest = updates ?: 1, value = 0;
	int result = lwlock_wait_for_variable(cast.program->lock, place->lock,
					      me, &variable, &value);

	if (!result && place->writers && hold == place->exclusive_holds)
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

/* Only two shared operations on one lock with that mode leave each other alone. */
static void note_opponents(struct turn *turn)
{
	bool shares = lock_kinds[cast.program->lock]->flags &
		      LWSCALE_LOCK_SHARED;

	for (u32 i = 0; i < cast.program->threads; i++) {
		struct turn *other = &cast.players[i].turn;

		if (other == turn || !other->op ||
		    (shares && turn->op->mode == S && other->op->mode == S &&
		     !other->opposed &&
		     place_of(turn->op) == place_of(other->op)))
			continue;
		turn->opposed = true;
		other->opposed = true;
	}
}

static void perform(struct player *player, const struct op *op)
{
	enum lock_id id = cast.program->lock;
	struct locker *me = &player->locker;
	void *lock = place_of(op)->lock;
	int result;

	player->turn = (struct turn){ .op = op, .started_at = cast.now };
	note_opponents(&player->turn);
	/* A slow path that counts before it has named an account will crash. */
	me->tally = NULL;
	player->thread.doomed = op->patience == KILLED;
	me->deadline = op->patience == DEADLINE ? OVERDUE : HOST_FOREVER;
	/* The impatient get to a spinlock's sleep without a hundred spins. */
	me->spins_per_delay = op->patience ? 1 : 100;

	if (op->changes_mode && op->mode == S)
		lw_scale_spread(lock, me);
	if (op->action == TRY)
		result = lock_kinds[id]->try_acquire(lock, me, op->mode,
						     NEWCOMER);
	else if (op->action == ACQUIRE_OR_WAIT)
		result = lwlock_acquire_or_wait(id, lock, me, op->mode);
	else if (op->action == WAIT_FOR_VARIABLE)
		result = wait_for_variable(place_of(op), me);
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

	if (spins_briefly(&cast, thread))
		return true;
	return player->turn.op && player->turn.op->patience &&
	       (thread->step == STEP_POLL || thread->step == STEP_PAUSE ||
		(thread->step == STEP_SLEEP && thread->interruptible));
}

static bool sleeps_in_queue(const struct player *player)
{
	const struct waiter *waiter = player->locker.waiter;
	const struct stepped *thread = &player->thread;

	return waiter->queued &&
	       ((thread->step == STEP_SLEEP && thread->interruptible) ||
		(thread->step == STEP_POLL &&
		 thread->address == &waiter->waiting));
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

		if (thread->step == STEP_SLEEP && thread->deadline < earliest &&
		    !sleeps_in_queue(&cast.players[i])) {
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
	struct stepped *chosen;
	u32 who;

	/* A rest outlasts any spin. No local step is a place to switch. */
	if (running && running->step == STEP_REST)
		stepper_now += SPIN_NS;
	if (running && step_is_local(running->step))
		return running;
	cast.now = fork.step + 1;
	order_observe(&cast);
	for (u32 i = 0; i < cast.program->threads; i++) {
		const struct player *player = &cast.players[i];
		bool ready = stepper_is_ready(&player->thread);

		all_done &= player->thread.step == STEP_DONE;
		all_queued &= player->thread.step == STEP_DONE ||
			      (sleeps_in_queue(player) && !ready);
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
	chosen = &cast.players[who].thread;
	if (spins_briefly(&cast, chosen) && !stepper_is_ready(chosen))
		stepper_now += SPIN_NS;
	return chosen;
}

static void init_lock(void *memory, u32 bytes)
{
	const struct lock_kind *kind = lock_kinds[cast.program->lock];

	if (bytes > LOCK_ROOM)
		abort();
	memset(memory, 0, bytes);
	if (kind->init)
		kind->init(memory, &domain);
}

static void check_final_state(u32 bytes)
{
	static char fresh[LOCK_ROOM] __aligned(PAD_BYTES);
	void *lock = places[0].lock;

	if (domain_state(&domain) != RUN_RUNNING)
		fail("the lock is stuck");
	if (cast.program->lock == LOCK_lw_scale) {
		fail(check_idle_pool(&domain, lock, (void *)places[1].lock));
		return;
	}
	init_lock(fresh, bytes);
	/* That bit stays until the next writer. */
	if (lock_kinds[cast.program->lock]->order == ORDER_FAIR)
		((struct lw *)lock)->state.counter &= ~LW_FAIR;
	if (memcmp(lock, fresh, bytes) != 0)
		fail("the lock did not return to its first state");
}

const struct execution *play(const struct program *program, picker_fn *pick)
{
	/* Elsewhere a large domain would only add steps. */
	bool split = program->lock == LOCK_lw_split;
	u32 members = split ? DOMAIN_ROOM : program->threads;
	u32 bytes = lock_bytes(lock_kinds[program->lock], members);

	cast.program = program;
	picker = pick;
	execution.fault = NULL;
	execution.steps = 0;
	variable.counter = 0;
	stepper_now = OVERDUE + 1;
	updates = 0;
	memset(domain_memory, 0, DOMAIN_BYTES(members));
	domain_init(&domain, domain_memory, members, program->polls);
	pool_init(&domain.pool, 1);
	for (u32 i = 0; i < ARRAY_SIZE(places); i++) {
		init_lock(places[i].lock, bytes);
		places[i].readers = 0;
		places[i].writers = 0;
	}
	for (u32 i = 0; i < program->threads; i++) {
		struct player *player = &cast.players[i];

		player->turn = (struct turn){};
		player->locker = (struct locker){};
		locker_init(&player->locker, &domain,
			    split ? split_numbers[i] - 1 : i, player->stats, 1);
		/* Here the operations change modes, and not the heat. */
		player->locker.reads_to_sample = MAX_STEPS;
		stepper_prepare(&player->thread, run_thread);
	}

	stepper_run(next_thread);
	if (!execution.fault)
		check_final_state(bytes);
	return &execution;
}
