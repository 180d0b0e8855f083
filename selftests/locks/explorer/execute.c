// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "locks/base/spin.h"
#include "spreading.h"

#define S LWSCALE_SHARED
#define X LWSCALE_EXCLUSIVE
#define BASIC_OPS 8
#define LWLOCK_OPS 14
#define HANDOFF_OPS 15
#define DOMAIN_ROOM 48
/* The clock starts after this, so the deadline may strike at any step. */
#define OVERDUE 1
/* Nobody spins for longer, so one poll that runs out is enough. */
#define SPIN_NS 10000000
/* Except in a spinlock's queue. */
#define QUEUE_SPIN_NS 100000000

const struct op ops[] = {
	{ "shared", ACQUIRE, S, NEVER },
	{ "exclusive", ACQUIRE, X, NEVER },
	{ "try-shared", TRY, S, NEVER },
	{ "try-exclusive", TRY, X, NEVER },
	{ "shared-timed", ACQUIRE, S, DEADLINE },
	{ "exclusive-timed", ACQUIRE, X, DEADLINE },
	{ "shared-killed", ACQUIRE, S, KILLED },
	{ "exclusive-killed", ACQUIRE, X, KILLED },
	{ "shared-or-wait", ACQUIRE_OR_WAIT, S, NEVER },
	{ "exclusive-or-wait", ACQUIRE_OR_WAIT, X, NEVER },
	{ "exclusive-or-wait-timed", ACQUIRE_OR_WAIT, X, DEADLINE },
	{ "wait-var", WAIT_FOR_VARIABLE, S, NEVER },
	{ "wait-var-killed", WAIT_FOR_VARIABLE, S, KILLED },
	{ "update-var", UPDATE_VARIABLE, X, NEVER },
	{ "shared-twice", ACQUIRE, S, NEVER, .nests = true },
	{ "spread", ACQUIRE, S, NEVER, .changes_mode = true },
	{ "gather", ACQUIRE, X, NEVER, .changes_mode = true },
	{ "neighbour-spread", ACQUIRE, S, NEVER, .changes_mode = true,
	  .on_neighbour = true },
	{ "neighbour-exclusive", ACQUIRE, X, NEVER, .on_neighbour = true },
};

u32 nr_ops_of(enum lock_id lock)
{
	if (lock == LOCK_lw_scale)
		return ARRAY_SIZE(ops);
	if (lock == LOCK_lw_handoff)
		return HANDOFF_OPS;
	return lock_kinds[lock]->watching ? LWLOCK_OPS : BASIC_OPS;
}

static struct execution execution;
static struct outcome outcome;
static picker_fn *picker;

static struct lock_domain domain;
static char domain_memory[65536] __aligned(PAD_BYTES);
static atomic64_t variable;
static u32 updates;
/* By the value: what its holder had done before the update. */
static struct clock announced[MAX_THREADS * MAX_OPS + 1];

static char lock_memory[1 << 20] __aligned(PAD_BYTES);

static struct test_lock {
	void *lock;
	u32 readers, writers, exclusive_holds;
	struct clock reads, writes; /* of the data that it protects */
} locks[2];

/* So that in lw-split some share a part, and the first and last have readers. */
static const u32 split_numbers[MAX_THREADS] = { 15, 16, 31, 32, 1, 2, 17, 48 };

static struct test_lock *lock_of(const struct op *op)
{
	return &locks[op->on_neighbour];
}

static void fail(const char *fault)
{
	if (!outcome.fault)
		outcome.fault = fault;
}

static bool nobody_waits_for_the_variable(void)
{
	for (u32 i = 0; i < execution.program->threads; i++) {
		const struct op *op = execution.threads[i].state.op;

		if (op && op->action == WAIT_FOR_VARIABLE)
			return false;
	}
	return true;
}

static void hold_again(void *lock, struct lock_ctx *me)
{
	enum lock_id id = execution.program->lock;
	int token = lock_acquire_by_id(id, lock, me, S);

	if (token < 0)
		fail("a reader was refused a lock that it holds");
	else
		lock_release_by_id(id, lock, me, S, token);
}

static void hold_and_release(struct test_thread *thread, int token)
{
	enum lock_id id = execution.program->lock;
	const struct op *op = thread->state.op;
	struct lock_ctx *me = &thread->ctx;
	bool alone = op->mode == X ||
		     !(lock_kinds[id]->flags & LWSCALE_LOCK_SHARED);
	struct test_lock *target = lock_of(op);
	u32 *inside = alone ? &target->writers : &target->readers;
	void *lock = target->lock;

	if (target->writers || (alone && target->readers))
		fail("mutual exclusion was broken");
	if (!memory_has_seen(&target->writes) ||
	    (alone && !memory_has_seen(&target->reads)))
		fail("a hold was not ordered after an earlier one");
	fail(order_check(&execution, thread - execution.threads));
	++*inside;
	target->exclusive_holds += alone;
	thread->state.holding = true;
	thread->state.served = true;
	stepper_access(STEP_READ, inside);
	if (op->nests)
		hold_again(lock, me);
	/* Our release would rescue a waiter that has missed the update. */
	if (op->action == UPDATE_VARIABLE) {
		announced[++updates] = (struct clock){};
		memory_mark(&announced[updates]);
		lwlock_update_variable(id, lock, me, &variable, updates);
		stepper_await(nobody_waits_for_the_variable);
	}
	memory_mark(alone ? &target->writes : &target->reads);
	thread->state.holding = false;
	--*inside;
	if (op->changes_mode && alone)
		lw_scale_gather(lock, me);
	else if (op->changes_mode && token == SCALE_COUNTED)
		lw_scale_spread(lock, me);
	if (op->action == UPDATE_VARIABLE)
		lwlock_release_and_clear(id, lock, me, token, &variable, 0);
	else
		lock_release_by_id(id, lock, me, op->mode, token);
}

static int wait_for_variable(struct test_lock *target, struct lock_ctx *me)
{
	u32 hold = target->writers ? target->exclusive_holds : 0;
	struct clock writes = target->writes;
	u64 oldest = updates ?: 1, value = 0;
	int result = lwlock_wait_for_variable(execution.program->lock,
					      target->lock, me, &variable,
					      &value);

	if (result > 0 && (!value || value > updates))
		fail("wait-for-variable gave an unheard-of value");
	else if (result > 0 && !memory_has_seen(&announced[value]))
		fail("wait-for-variable was not ordered after the update");
	if (memory_stale_loads())
		return result;
	if (!result && target->writers && hold == target->exclusive_holds)
		fail("wait-for-variable called a held lock free");
	if (!result && !memory_has_seen(&writes))
		fail("wait-for-variable was not ordered after the release");
	if (result > 0 && value < oldest)
		fail("wait-for-variable gave a stale value");
	return result;
}

static bool may_fail_with(const struct op_state *state, int err)
{
	const struct op *op = state->op;

	return (err == -EBUSY && op->action == TRY && state->opposed) ||
	       (err == -EAGAIN && op->action == ACQUIRE_OR_WAIT &&
		state->opposed) ||
	       (err == -ETIMEDOUT && op->give_up == DEADLINE) ||
	       (err == -EINTR && op->give_up == KILLED);
}

/* Only two shared operations on one lock with that mode leave each other alone. */
static void mark_opponents(struct op_state *state)
{
	bool shares = lock_kinds[execution.program->lock]->flags &
		      LWSCALE_LOCK_SHARED;

	for (u32 i = 0; i < execution.program->threads; i++) {
		struct op_state *other = &execution.threads[i].state;

		if (other == state || !other->op ||
		    (shares && state->op->mode == S && other->op->mode == S &&
		     !other->opposed &&
		     lock_of(state->op) == lock_of(other->op)))
			continue;
		state->opposed = true;
		other->opposed = true;
	}
}

static void perform(struct test_thread *thread, const struct op *op)
{
	enum lock_id id = execution.program->lock;
	struct lock_ctx *me = &thread->ctx;
	void *lock = lock_of(op)->lock;
	int result;

	thread->state =
		(struct op_state){ .op = op, .started_at = execution.now };
	mark_opponents(&thread->state);
	/* A slow path that counts before it has named an account will crash. */
	me->stats.selected = NULL;
	thread->stepped.signalled = op->give_up == KILLED;
	me->deadline = op->give_up == DEADLINE ? OVERDUE : HOST_FOREVER;
	/* Those who may give up get to a spinlock's sleep without a hundred spins. */
	me->spins_per_delay = op->give_up ? 1 : 100;

	if (op->action == TRY)
		result = lock_kinds[id]->try_acquire(lock, me, op->mode,
						     ATTEMPT_FIRST);
	else if (op->action == ACQUIRE_OR_WAIT)
		result = lwlock_acquire_or_wait(id, lock, me, op->mode);
	else if (op->action == WAIT_FOR_VARIABLE)
		result = wait_for_variable(lock_of(op), me);
	else
		result = lock_acquire_by_id(id, lock, me, op->mode);

	thread->state.opposed |= memory_stale_loads() > 0;
	if (result < 0 && !may_fail_with(&thread->state, result))
		fail(result == -EDEADLK ? "the lock is stuck" :
					  "an operation failed without cause");
	thread->gave_up |= result < 0 && op->give_up;
	if (result >= 0 && op->action != WAIT_FOR_VARIABLE)
		hold_and_release(thread, result);
	if (me->waiter->queued || me->waiter->waiting.counter || me->held)
		fail("an operation left its waiter in use");
	thread->state = (struct op_state){};
	order_op_ended(&execution, thread - execution.threads);
}

static void run_thread(struct stepped *stepped)
{
	struct test_thread *thread = (struct test_thread *)stepped;
	const struct op *const *script =
		execution.program->ops[thread - execution.threads];

	for (u32 i = 0; script[i]; i++) {
		/* So that others may run between two operations. */
		if (i)
			stepper_access(STEP_READ, thread);
		perform(thread, script[i]);
	}
}

/* Whether it polls for only so long, and then does something else. */
static bool spins_briefly(const struct stepped *stepped)
{
	return stepped->step == STEP_POLL && stepped->brief;
}

static bool may_give_up(const struct test_thread *thread)
{
	const struct stepped *stepped = &thread->stepped;

	if (spins_briefly(stepped))
		return true;
	return thread->state.op && thread->state.op->give_up &&
	       (stepped->step == STEP_POLL || stepped->step == STEP_PAUSE ||
		(stepped->step == STEP_SLEEP && stepped->interruptible));
}

static bool sleeps_in_queue(const struct test_thread *thread)
{
	const struct waiter *waiter = thread->ctx.waiter;
	const struct stepped *stepped = &thread->stepped;

	return waiter->queued &&
	       ((stepped->step == STEP_SLEEP && stepped->interruptible) ||
		(stepped->step == STEP_POLL &&
		 stepped->address == &waiter->waiting));
}

/*
 * Only a spinlock's back-off may end by itself, and only when nobody can run.
 * Any other timer would hide a lost wake-up.
 */
static u32 earliest_timer(void)
{
	u64 earliest = stepper_now + SPIN_DELAY_MAX_NS + 1;
	u32 who = 0;

	for (u32 i = 0; i < execution.program->threads; i++) {
		const struct stepped *stepped = &execution.threads[i].stepped;

		if (stepped->step == STEP_SLEEP &&
		    stepped->deadline < earliest &&
		    !sleeps_in_queue(&execution.threads[i])) {
			earliest = stepped->deadline;
			who = BIT(i);
		}
	}
	return who;
}

/* A spinner in a queue looks again after every round, which matters only after an old value. */
static u32 spinners_that_look_again(void)
{
	u32 who = 0;

	if (!memory_stale_loads())
		return 0;
	for (u32 i = 0; i < execution.program->threads; i++)
		if (spins_in_queue(&execution.threads[i].stepped))
			who |= BIT(i);
	return who;
}

static u32 choose_outcome(u32 count)
{
	struct fork fork = { outcome.steps, true, BIT(count) - 1, BIT(0) };
	u32 choice;

	if (outcome.fault || outcome.steps == MAX_STEPS)
		return 0;
	choice = picker(&fork);
	if (choice >= count) {
		fail("the schedule does not fit this program");
		return 0;
	}
	outcome.schedule[outcome.steps++] = MAX_THREADS + choice;
	return choice;
}

/* The stepper itself polls, sleeps and wakes on plain memory. */
static void show_to_memory(const struct stepped *chosen)
{
	int *word = (int *)chosen->address;

	if (chosen->step == STEP_WAKE) {
		memory_update(word, sizeof(*word), *word + 1, RELEASES);
		--*word;
	} else if (chosen->step >= STEP_POLL && chosen->step <= STEP_SLEEP &&
		   stepper_is_ready(chosen)) {
		memory_catch_up(word, sizeof(*word));
	}
}

static struct stepped *next_thread(struct stepped *running)
{
	struct fork fork = { .step = outcome.steps };
	bool all_done = true, all_queued = true;
	struct stepped *chosen;
	u32 who;

	/* A rest outlasts any spin. No local step is a place to switch. */
	if (running && running->step == STEP_REST)
		stepper_now += SPIN_NS;
	if (running && step_is_local(running->step))
		return running;
	execution.now = fork.step + 1;
	order_observe(&execution);
	for (u32 i = 0; i < execution.program->threads; i++) {
		const struct test_thread *thread = &execution.threads[i];
		bool ready = stepper_is_ready(&thread->stepped);

		all_done &= thread->stepped.step == STEP_DONE;
		all_queued &= thread->stepped.step == STEP_DONE ||
			      (sleeps_in_queue(thread) && !ready);
		if (ready || may_give_up(thread))
			fork.enabled |= BIT(i);
		if (ready && &thread->stepped == running)
			fork.running = BIT(i);
	}
	if (!fork.enabled)
		fork.enabled = spinners_that_look_again() ?: earliest_timer();
	/* One that may give up would rescue the rest, but should not have to. */
	if ((!fork.enabled || all_queued) && !all_done)
		fail("a waiter was never woken");
	if (fork.step == MAX_STEPS)
		fail("the threads never finish");
	if (all_done || outcome.fault)
		return NULL;

	who = picker(&fork);
	if (who >= MAX_THREADS || !(fork.enabled & BIT(who))) {
		fail("the schedule does not fit this program");
		return NULL;
	}
	outcome.schedule[outcome.steps++] = who;
	chosen = &execution.threads[who].stepped;
	if (spins_briefly(chosen) && !stepper_is_ready(chosen))
		stepper_now += SPIN_NS;
	if (spins_in_queue(chosen) && !stepper_is_ready(chosen))
		stepper_now += QUEUE_SPIN_NS;
	memory_switch_to(who);
	show_to_memory(chosen);
	return chosen;
}

static void init_lock(void *memory, u32 bytes)
{
	const struct lock_kind *kind = lock_kinds[execution.program->lock];

	if (bytes > LOCK_ROOM)
		abort();
	memset(memory, 0, bytes);
	if (kind->init)
		kind->init(memory, &domain);
}

static void check_final_state(u32 bytes)
{
	static char fresh[LOCK_ROOM] __aligned(PAD_BYTES);
	void *lock = locks[0].lock;

	if (domain_state(&domain) != RUN_RUNNING)
		fail("the lock is stuck");
	if (execution.program->lock == LOCK_lw_scale) {
		fail(check_idle_columns(&domain, lock, locks[1].lock));
		return;
	}
	if (execution.program->lock == LOCK_lw_handoff) {
		fail(check_idle_handoff(lock));
		return;
	}
	/* Its counters only grow. */
	if (execution.program->lock == LOCK_ticket) {
		if (ticket_kind.try_acquire(lock, &execution.threads->ctx, X,
					    ATTEMPT_FIRST) < 0)
			fail("the lock did not come free");
		return;
	}
	init_lock(fresh, bytes);
	/* That bit stays until the next writer. */
	if (lock_kinds[execution.program->lock]->order == ORDER_FAIR)
		((struct lw *)lock)->state.counter &= ~LW_FAIR;
	if (memcmp(lock, fresh, bytes) != 0)
		fail("the lock did not return to its first state");
}

const struct outcome *execute(const struct program *program, picker_fn *pick)
{
	/* Elsewhere a large domain would only add steps. */
	bool split = program->lock == LOCK_lw_split;
	u32 members = split ? DOMAIN_ROOM : program->threads;
	u32 bytes = lock_bytes(lock_kinds[program->lock], members);

	execution.program = program;
	picker = pick;
	memory_reset(choose_outcome);
	outcome.fault = NULL;
	outcome.steps = 0;
	variable.counter = 0;
	stepper_now = OVERDUE + 1;
	updates = 0;
	assert(domain_bytes(members) <= sizeof(domain_memory));
	memset(domain_memory, 0, domain_bytes(members));
	domain_init(&domain, domain_memory, members, program->polls,
		    &program->tunables);
	locks[0] = (struct test_lock){ .lock = lock_memory };
	locks[1] = (struct test_lock){ .lock = neighbour_of(lock_memory) };
	for (u32 i = 0; i < ARRAY_SIZE(locks); i++)
		init_lock(locks[i].lock, bytes);
	if (program->starts_spread)
		start_spread(&domain, locks[0].lock);
	/* So that its tickets wrap. */
	if (program->lock == LOCK_ticket)
		*(struct ticket_lock *)locks[0].lock =
			(struct ticket_lock){ { -1 }, { TICKET_MASK } };
	for (u32 i = 0; i < program->threads; i++) {
		struct test_thread *thread = &execution.threads[i];

		thread->state = (struct op_state){};
		thread->gave_up = false;
		thread->ctx = (struct lock_ctx){};
		lock_ctx_init(&thread->ctx, &domain,
			      split ? split_numbers[i] - 1 : i, 1);
		stat_init(&thread->ctx, thread->stats);
		/* Here the operations change modes, and not the heat. */
		thread_state(&thread->ctx, lw_scale)->reads_to_sample =
			MAX_STEPS;
		stepper_prepare(&thread->stepped, run_thread);
	}

	stepper_run(next_thread);
	memory_switch_to(NO_THREAD);
	if (!outcome.fault)
		check_final_state(bytes);
	return &outcome;
}
