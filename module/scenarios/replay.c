// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * replay: each operation is a transaction of a trace, drawn at random.
 *
 * A server avoids deadlock by rules that a trace does not show, and a replay
 * moves cold locks about. So here all locks have one order: that of their groups
 * in the trace, and then of their places in the group. A worker waits only for a
 * lock that comes after all that it holds, which rules out a cycle whatever the
 * trace says. Any other it tries once, and failing that goes on without.
 */
#include "locks/lwlock.h"
#include "scenarios/trace.h"
#include "scenarios/transaction.h"

#define MAX_CLASS_LOCKS BIT(28)

/* Beside each lock. */
struct slot {
	atomic64_t variable;
	struct witness witness;
};

struct replay {
	const struct lwscale_trace_header *trace;
	struct trace_survey survey;
	u32 *starts; /* each transaction's first event */
	u32 *firsts; /* each group's first lock, within its class */
	u64 overrun_ns;
	bool sleeps;
	bool verify;
	struct lock_array classes[MAX_CLASSES];
};

/* What has become of a hold of the trace. */
enum hold_state {
	HOLD_TAKEN,
	HOLD_SKIPPED, /* its work is done without it */
	HOLD_MISSED, /* acquire-or-wait came back without it: another did the work */
};

struct held {
	struct hold hold;
	const struct lwscale_trace_event *event;
	enum hold_state state;
	u64 rank;
};

/* One transaction in progress. */
struct cursor {
	const struct replay *replay;
	struct worker *worker;
	struct held *held;
	u32 depth;
	u32 missed; /* of those */
	u32 cold_base;
	u64 yielded_at; /* 0 until it has first looked at the clock */
};

/* A lock, as an event names it for this worker and transaction. */
struct target {
	const struct lock_array *locks;
	u32 index;
	u64 rank; /* from 1 */
};

static const struct param param_trace = {
	.name = "trace",
	.help = "the trace to replay: one from 'lwscale list', or a file from --record",
	.type = LWSCALE_PARAM_DATA,
	.max = 1,
	.choices = "NAME|FILE",
};

static const struct param param_sleeps = {
	.name = "sleeps",
	.help = "sleep where the server did, as for clients; under preempt and irq, spin as long",
	.type = LWSCALE_PARAM_CHOICE,
	.max = 1,
	.initial = 1,
	.choices = "off|on",
};

static u64 group_locks(const struct lwscale_trace_group *group, u32 workers)
{
	return (u64)group->count *
	       (group->scope == LWSCALE_TRACE_PRIVATE ? workers : 1);
}

static int plan_class(struct replay *replay, struct setup *setup, u32 index,
		      u64 count)
{
	const struct lwscale_trace_class *entry =
		&lwscale_trace_classes(replay->trace)[index];
	struct lock_needs needs = {
		.name = entry->name,
		.chosen = entry->flags & LWSCALE_TRACE_SPINLOCKS ?
				  A_SPINLOCK :
				  THE_RUNS_LOCK,
		.count = count,
		.payload = sizeof(struct slot),
		.watching = replay->survey.watched_classes & BIT_ULL(index),
	};

	if (count > MAX_CLASS_LOCKS)
		return setup_refuse(
			setup, -EINVAL,
			"the class %s would have %llu locks, over the limit of %lu; use fewer workers",
			entry->name, count, MAX_CLASS_LOCKS);
	if (setup->class_locks_given & BIT_ULL(index))
		needs.chosen = setup->class_locks[index];
	return setup_add_locks(setup, &replay->classes[index], &needs);
}

static int plan_classes(struct replay *replay, struct setup *setup)
{
	const struct lwscale_trace_header *trace = replay->trace;
	const struct lwscale_trace_group *group = lwscale_trace_groups(trace);
	u64 counts[MAX_CLASSES] = {};
	int err = 0;
	u32 i;

	if ((u32)fls64(setup->class_locks_given) > trace->nr_classes)
		return setup_refuse(setup, -ENOENT, "the trace has no class %d",
				    fls64(setup->class_locks_given) - 1);
	for (i = 0; i < trace->nr_groups && !err; i++, group++) {
		counts[group->lock_class] += group_locks(group, setup->workers);
		err = yield_now_and_then(i);
	}
	for (i = 0; i < trace->nr_classes && !err; i++)
		err = plan_class(replay, setup, i, counts[i]);
	return err;
}

static int replay_plan(void *state, struct setup *setup)
{
	struct replay *replay = state;
	struct trace_survey *survey = &replay->survey;
	int err;

	replay->trace = setup->trace.base;
	if (!replay->trace)
		return setup_refuse(
			setup, -EINVAL,
			"replay needs a trace, such as --trace pg18-tpcb; 'lwscale list' shows those that are built in");
	replay->sleeps = setup_get(setup, &param_sleeps);
	replay->verify = setup->verify;
	err = trace_check(setup, replay->sleeps, survey) ?:
		      plan_classes(replay, setup);
	if (err)
		return err;

	setup->hold_ns = survey->hold_ns;
	setup->busy_ns = survey->busy_ns;
	setup->least_ns = div_u64(survey->total_ns, survey->transactions) +
			  TRANSACTION_LEAST_NS;
	setup->stagger_ns = min_t(u64, setup->least_ns, NSEC_PER_SEC);
	/* An acquire-or-wait that failed in the trace may succeed here. */
	setup->private_bytes = (survey->depth + 1) * sizeof(struct held);
	setup_reserve(setup, "transactions", (void **)&replay->starts,
		      (u64)survey->transactions * sizeof(*replay->starts));
	setup_reserve(setup, "groups", (void **)&replay->firsts,
		      (u64)replay->trace->nr_groups * sizeof(*replay->firsts));
	return 0;
}

static int replay_init(void *state, struct setup *setup)
{
	struct replay *replay = state;
	const struct lwscale_trace_header *trace = replay->trace;
	const struct lwscale_trace_group *group = lwscale_trace_groups(trace);
	u32 used[MAX_CLASSES] = {}, transactions = 1, i;
	int err = 0;

	replay->overrun_ns = setup->overrun_ns;
	for (i = 0; i < trace->nr_groups && !err; i++, group++) {
		replay->firsts[i] = used[group->lock_class];
		used[group->lock_class] += group_locks(group, setup->workers);
		err = yield_now_and_then(i);
	}
	for (i = 1; i < trace->nr_events && !err; i++) {
		if (lwscale_trace_events(trace)[i - 1].op == LWSCALE_TRACE_END)
			replay->starts[transactions++] = i;
		err = yield_now_and_then(i);
	}
	return err;
}

static struct target find_target(const struct cursor *cursor,
				 const struct lwscale_trace_event *event)
{
	const struct replay *replay = cursor->replay;
	u32 number = array_index_nospec(event->group, replay->trace->nr_groups);
	const struct lwscale_trace_group *group =
		&lwscale_trace_groups(replay->trace)[number];
	u32 place = event->member;

	if (group->scope == LWSCALE_TRACE_PRIVATE)
		place += cursor->worker->index * group->count;
	else if (group->scope == LWSCALE_TRACE_COLD)
		place = (place + cursor->cold_base) % group->count;
	else if (group->scope == LWSCALE_TRACE_BY_WORKER)
		place = (place + cursor->worker->index) % group->count;
	return (struct target){
		.locks = &replay->classes[group->lock_class],
		.index = replay->firsts[number] + place,
		.rank = (u64)(number + 1) << 32 | place,
	};
}

enum order {
	IN_ORDER,
	OUT_OF_ORDER,
	HELD_ALREADY,
};

static enum order order_of(const struct cursor *cursor, u64 rank)
{
	enum order order = IN_ORDER;
	u32 i;

	for (i = 0; i < cursor->depth; i++) {
		if (cursor->held[i].state != HOLD_TAKEN ||
		    cursor->held[i].rank < rank)
			continue;
		if (cursor->held[i].rank == rank)
			return HELD_ALREADY;
		order = OUT_OF_ORDER;
	}
	return order;
}

static struct slot *slot_of(const struct hold *hold)
{
	return hold->lock + hold->locks->payload_offset;
}

/*
 * Returns a token, an error, or -EBUSY or -EAGAIN for none. A conditional acquisition
 * waits too, since a server that is refused mostly goes on to wait in another way.
 */
static int acquire(struct hold *hold, struct lock_ctx *me, enum order order,
		   bool or_wait)
{
	enum lock_id id = hold->locks->id;

	if (order == HELD_ALREADY)
		return -EBUSY;
	if (order == OUT_OF_ORDER)
		return lock_kinds[id]->try_acquire(hold->lock, me, hold->mode,
						   ATTEMPT_FIRST);
	if (or_wait)
		return lwlock_acquire_or_wait(id, hold->lock, me, hold->mode);
	return lock_acquire_by_id(id, hold->lock, me, hold->mode);
}

static int take(struct cursor *cursor, const struct lwscale_trace_event *event)
{
	bool or_wait = event->op == LWSCALE_TRACE_OR_WAIT ||
		       event->op == LWSCALE_TRACE_OR_WAIT_FAILED;
	struct target target = find_target(cursor, event);
	enum order order = order_of(cursor, target.rank);
	struct held *held = &cursor->held[cursor->depth];
	struct worker *worker = cursor->worker;
	int token;

	hold_ask(&held->hold, worker, target.locks, target.index, event->mode);
	token = acquire(&held->hold, &worker->lock_ctx, order, or_wait);
	if (token < 0 && token != -EBUSY && token != -EAGAIN)
		return token;

	held->event = event;
	held->rank = target.rank;
	held->state = token >= 0       ? HOLD_TAKEN :
		      token == -EAGAIN ? HOLD_MISSED :
					 HOLD_SKIPPED;
	cursor->depth++;
	cursor->missed += held->state == HOLD_MISSED;
	if (token >= 0)
		hold_got(&held->hold, worker, token);
	else if (order == OUT_OF_ORDER)
		worker->count[COUNT_SKIPPED_HOLDS]++;
	else
		hold_count(&held->hold, worker);
	if (token >= 0 && cursor->replay->verify)
		hold_witness(&held->hold, worker,
			     &slot_of(&held->hold)->witness);
	return 0;
}

static void drop(struct cursor *cursor, struct held *held, bool clear)
{
	struct worker *worker = cursor->worker;
	struct hold *hold = &held->hold;

	if (held->state == HOLD_TAKEN && clear) {
		hold_end(hold, worker);
		lwlock_release_and_clear(hold->locks->id, hold->lock,
					 &worker->lock_ctx, hold->token,
					 &slot_of(hold)->variable, 0);
	} else if (held->state == HOLD_TAKEN) {
		hold_drop(hold, worker);
	}
	cursor->missed -= held->state == HOLD_MISSED;
	for (cursor->depth--; held < cursor->held + cursor->depth; held++)
		held[0] = held[1];
}

/* trace_check() has seen that there is one. */
static struct held *find_held(const struct cursor *cursor,
			      const struct lwscale_trace_event *event)
{
	struct held *held = &cursor->held[cursor->depth - 1];

	while (held->event->group != event->group ||
	       held->event->member != event->member)
		held--;
	return held;
}

static void update_variable(struct cursor *cursor, struct held *held)
{
	struct hold *hold = &held->hold;
	atomic64_t *variable = &slot_of(hold)->variable;

	if (held->state == HOLD_TAKEN)
		lwlock_update_variable(hold->locks->id, hold->lock,
				       ctx_for(cursor->worker, hold->locks),
				       variable, atomic64_read(variable) + 1);
}

/* Until the lock is free, or its holder has told of any progress. */
static int wait_for_variable(struct cursor *cursor,
			     const struct lwscale_trace_event *event)
{
	struct target target = find_target(cursor, event);
	struct slot *slot = lock_payload(target.locks, target.index);
	u64 value = 0;
	int result;

	if (order_of(cursor, target.rank) != IN_ORDER)
		return 0;
	result = lwlock_wait_for_variable(target.locks->id,
					  lock_at(target.locks, target.index),
					  ctx_for(cursor->worker, target.locks),
					  &slot->variable, &value);
	return result < 0 ? result : 0;
}

static int step(struct cursor *cursor, const struct lwscale_trace_event *event)
{
	int err = 0;

	if (lwscale_trace_takes(event))
		return take(cursor, event);
	if (lwscale_trace_releases(event)) {
		drop(cursor, find_held(cursor, event),
		     event->op == LWSCALE_TRACE_RELEASE_CLEAR);
	} else if (event->op == LWSCALE_TRACE_UPDATE_VAR) {
		update_variable(cursor, find_held(cursor, event));
	} else if (event->op == LWSCALE_TRACE_WAIT_VAR) {
		err = wait_for_variable(cursor, event);
	} else if (event->op == LWSCALE_TRACE_OR_WAIT_FAILED) {
		err = take(cursor, event);
		if (!err)
			drop(cursor, &cursor->held[cursor->depth - 1], false);
	}
	return err;
}

/* Does the work before @event, and its sleep. Returns how long they were to take. */
static u32 spend_time(struct cursor *cursor,
		      const struct lwscale_trace_event *event)
{
	struct worker *worker = cursor->worker;
	struct lock_ctx *me = &worker->lock_ctx;
	u32 asleep = 0;

	if (cursor->missed)
		return 0;
	if (event->op == LWSCALE_TRACE_SLEEP && cursor->replay->sleeps)
		asleep = event->sleep_ns;
	worker_delay(worker, event->work_ns, me->held);
	if (me->domain->polls)
		worker_delay(worker, asleep, me->held);
	else if (asleep)
		sleep_for(me, asleep, RUN_STOPPING, true);
	return event->work_ns + asleep;
}

/*
 * The limits went by an estimate of each step, which some locks exceed many times over.
 * So the clock has the last word: it ends a window's transaction, or elsewhere lets the
 * scheduler in even though locks are held.
 */
static bool may_go_on(struct cursor *cursor)
{
	struct lock_ctx *me = &cursor->worker->lock_ctx;
	u64 now = host_clock();
	bool keeps_cpu;

	if (me->domain->polls &&
	    now > me->closing_time + cursor->replay->overrun_ns)
		return false;
	keeps_cpu = me->held && (!cursor->yielded_at ||
				 now - cursor->yielded_at < MAX_UNPREEMPTED_NS);
	if (!keeps_cpu || !cursor->yielded_at)
		cursor->yielded_at = now;
	return worker_carry_on(cursor->worker, keeps_cpu);
}

static int replay_transaction(const void *state, struct worker *worker,
			      bool writes)
{
	const struct replay *replay = state;
	u32 start = replay->starts[random_below(&worker->random,
						replay->survey.transactions)];
	const struct lwscale_trace_event *event =
		&lwscale_trace_events(replay->trace)[start];
	struct cursor cursor = {
		.replay = replay,
		.worker = worker,
		.held = worker->scratch,
		.cold_base = random_next(&worker->random) >> 1,
	};
	u32 unbroken_ns = 0;
	int err;

	do {
		unbroken_ns += spend_time(&cursor, event) + TRACE_EVENT_NS;
		err = step(&cursor, event);
		if (err || unbroken_ns <= DELAY_STEP_NS)
			continue;
		worker->delayed_ns = unbroken_ns;
		unbroken_ns = 0;
		if (!may_go_on(&cursor))
			err = ABANDONED;
	} while (!err && event++->op != LWSCALE_TRACE_END);

	while (cursor.depth)
		drop(&cursor, &cursor.held[cursor.depth - 1], false);
	return err;
}

static int replay_run(const void *state, struct worker *worker, u32 count,
		      bool sample)
{
	return run_transactions(replay_transaction, state, 0, worker, count,
				sample);
}

static u64 replay_audit(const void *state)
{
	const struct replay *replay = state;
	const struct slot *slot;
	u64 writers_left = 0;
	u32 i, index;

	for (i = 0; i < replay->trace->nr_classes; i++) {
		for (index = 0; index < replay->classes[i].count; index++) {
			if (yield_now_and_then(index))
				return 0;
			slot = lock_payload(&replay->classes[i], index);
			writers_left += !!slot->witness.writer;
		}
	}
	return writers_left;
}

static const struct param *const replay_params[] = {
	&param_trace,
	&param_sleeps,
	&param_think,
	COMMON_PARAMS,
};

const struct scenario replay_scenario = {
	.name = "replay",
	.help = "repeat transactions that were recorded in a real PostgreSQL server",
	.params = replay_params,
	.nr_params = ARRAY_SIZE(replay_params),
	.counters = BIT_ULL(COUNT_SKIPPED_HOLDS),
	.state_size = sizeof(struct replay),
	.plan = replay_plan,
	.init = replay_init,
	.run = replay_run,
	.audit = replay_audit,
};
