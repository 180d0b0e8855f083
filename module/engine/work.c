// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A worker's loop.
 *
 * Operations run in batches, and everything else happens between two: reading
 * the clock, looking for signals, letting the scheduler in. A batch grows or
 * shrinks until it takes about BATCH_NS, whatever an operation costs. The first
 * worker to find the time up advances the run's state, which all read before
 * each operation, so that they stop together.
 *
 * Under a rate a batch is one operation, which waits until it is due.
 */
#include "engine/arrivals.h"
#include "engine/clocks.h"
#include "engine/run.h"
#include "engine/totals.h"

#define BATCH_NS 20000
/* A shorter warm-up would be upset by the time that calibrating takes. */
#define MIN_RECALIBRATING_WARMUP_NS (20ULL * NSEC_PER_MSEC)
#define PUBLISH_EVERY_NS (100ULL * NSEC_PER_MSEC)

/* One worker's way through one phase. */
struct phase_ctx {
	struct run *run;
	struct worker *worker;
	bool ended_window;
	u32 batch; /* in operations */
	u64 now;
	u64 finished_at; /* its last operation in this window, if any */
	u64 origin; /* when the phase would have begun, had it no gaps */
	u64 next_sample; /* in operations */
	bool latency_is_next; /* of the two kinds of sample */
	u64 next_publication;
	/* Under a rate: */
	struct arrivals arrivals;
	u64 next_resched;
};

static void publish(struct phase_ctx *ctx, u64 now)
{
	const struct setup *setup = &ctx->run->setup;
	u32 i;

	ctx->next_publication = now + PUBLISH_EVERY_NS;
	if (!ctx->worker->lock_ctx.stats.trace.measured ||
	    ctx->worker->run_state == RUN_WARMING_UP)
		return;
	for (i = 0; i < setup->nr_classes; i++)
		totals_add(setup->classes[i]->id, ctx->worker->stats[i]);
}

/* Hotplug, or a change of cpuset, moves even a pinned thread. */
static int check_thread(const struct phase_ctx *ctx)
{
	u32 cpu = ctx->run->cpus[ctx->worker->index];

	if (cpu != LWSCALE_CPU_ANY && cpu != host_cpu())
		return -ENXIO;
	return host_signalled() ? -EINTR : 0;
}

static u32 batch_size(const struct run *run, u32 batch, u64 took_ns)
{
	if (took_ns < BATCH_NS / 2 && batch < run->sample_period)
		return batch * 2;
	if (took_ns > BATCH_NS && batch > 1)
		return batch / 2;
	return batch;
}

static int operate(struct phase_ctx *ctx, u32 count, bool sample)
{
	const struct run *run = ctx->run;

	return run->setup.scenario->run(run->state, ctx->worker, count, sample);
}

static bool sample_is_due(struct phase_ctx *ctx)
{
	if (ctx->worker->ops < ctx->next_sample ||
	    ctx->worker->run_state != RUN_RUNNING)
		return false;
	ctx->next_sample += ctx->run->sample_period;
	return true;
}

static int sample_latency(struct phase_ctx *ctx, bool with_parts)
{
	struct worker *worker = ctx->worker;
	u64 ops = worker->ops, began = host_sample_clock();
	int err = operate(ctx, 1, with_parts);
	u64 ns = worker_interval(worker, began, host_sample_clock());

	if (worker->ops != ops)
		histogram_add(&worker->latencies, ns);
	return err;
}

/*
 * Timing the parts of a short operation would lengthen the whole, so samples of
 * the parts and of the whole take turns. A long one is timed in both ways.
 */
static int run_batch(struct phase_ctx *ctx)
{
	if (!sample_is_due(ctx))
		return operate(ctx, ctx->batch, false);
	if (ctx->run->sample_period == 1)
		return sample_latency(ctx, true);
	ctx->latency_is_next = !ctx->latency_is_next;
	if (ctx->latency_is_next)
		return operate(ctx, ctx->batch, true);
	return sample_latency(ctx, false) ?:
					    operate(ctx, ctx->batch - 1, false);
}

/* Once a fair spinlock has more waiters than CPUs, a batch that had grown can take seconds. */
static void check_time(struct lock_ctx *me, u64 now)
{
	struct worker *worker = container_of(me, struct worker, lock_ctx);
	struct run *run = container_of(me->domain, struct run, domain);

	if (worker->run_state == RUN_WARMING_UP) {
		if (now >= me->closing_time - run->rendezvous.window_ns)
			run_end_warmup(run, now);
	} else if (now >= me->closing_time &&
		   domain_advance(me->domain, RUN_STOPPING)) {
		domain_wake_all(me->domain);
	}
}

static void count_batch(struct phase_ctx *ctx, u64 began, u64 ops)
{
	u64 width = interval_ns(ctx->run->rendezvous.phase->length_ns);
	u64 interval = div64_u64(max_t(s64, began - ctx->origin, 0), width);

	ctx->worker->ops_by_interval[min_t(u64, interval, NR_INTERVALS - 1)] +=
		ops;
	ctx->finished_at = ctx->now;
}

static int next_batch_at_once(struct phase_ctx *ctx)
{
	struct worker *worker = ctx->worker;
	u64 began = ctx->now, ops = worker->ops;
	int err = run_batch(ctx);

	if (worker_may_start(worker))
		host_cond_resched(&worker->lock_ctx.thread);
	ctx->now = host_clock();
	if (worker->ops != ops)
		count_batch(ctx, began, worker->ops - ops);
	ctx->batch = batch_size(ctx->run, ctx->batch, ctx->now - began);
	return err;
}

static int next_operation_when_due(struct phase_ctx *ctx, u64 until)
{
	struct worker *worker = ctx->worker;
	u64 due = arrivals_due(&ctx->arrivals), ops = worker->ops, began;
	int err;

	if (ctx->now < due)
		ctx->now = arrivals_wait(worker, ctx->now,
					 min_t(u64, due, until),
					 ctx->run->has_own_cpus);
	if (ctx->now < due || ctx->now >= until)
		return 0;
	began = ctx->now;
	err = operate(ctx, 1, sample_is_due(ctx));
	ctx->now = host_clock();
	worker->busy_ns += ctx->now - began;
	/* One that the end of its window cut off is still due. */
	if (worker->ops == ops)
		return err;
	if (worker->run_state == RUN_RUNNING)
		histogram_add(&worker->latencies, ctx->now - due);
	count_batch(ctx, began, 1);
	arrivals_advance(&ctx->arrivals);
	if (ctx->now >= ctx->next_resched && worker_may_start(worker)) {
		host_cond_resched(&worker->lock_ctx.thread);
		ctx->now = host_clock();
		ctx->next_resched = ctx->now + BATCH_NS;
	}
	return err;
}

/* Until the time @until, or until the run's state changes. */
static int run_batches(struct phase_ctx *ctx, u64 until)
{
	int err = 0;

	while (!err && ctx->now < until && worker_may_start(ctx->worker)) {
		err = ctx->arrivals.mean_gap ?
			      next_operation_when_due(ctx, until) :
			      next_batch_at_once(ctx);
		if (ctx->now >= ctx->next_publication)
			publish(ctx, ctx->now);
		if (!err)
			err = check_thread(ctx);
	}
	return err;
}

/* A CPU's speed changes once it is busy. Each worker picks a time of its own. */
static int warm_up_and_calibrate(struct phase_ctx *ctx, u64 opened_at,
				 u64 length)
{
	struct worker *worker = ctx->worker;
	u64 halfway =
		length / 4 +
		(length >> 11) * random_below(&worker->lock_ctx.random, 1024);
	int err = 0;

	if (length >= MIN_RECALIBRATING_WARMUP_NS) {
		err = run_batches(ctx, opened_at + halfway);
		if (!err && worker_may_start(worker)) {
			host_leave(&worker->lock_ctx.thread);
			err = worker_calibrate(worker, &ctx->run->setup);
			host_enter(&worker->lock_ctx.thread);
		}
	}
	return err ?: run_batches(ctx, opened_at + length);
}

/* Moves *@opened_at on to the start of measured time. */
static int warm_up(struct phase_ctx *ctx, u64 *opened_at)
{
	struct run *run = ctx->run;
	struct worker *worker = ctx->worker;
	u64 length = run->phases[LWSCALE_PHASE_WARMUP].length_ns;
	int err;

	worker->lock_ctx.closing_time += length;
	err = warm_up_and_calibrate(ctx, *opened_at, length);
	/* First, or the others would go on into measured time. */
	if (err) {
		host_leave(&worker->lock_ctx.thread);
		run_fail(run, err, worker->index);
		host_enter(&worker->lock_ctx.thread);
	}
	*opened_at = run_end_warmup(run, ctx->now);

	/* The thread's switches are added up as it leaves the guard. */
	host_leave(&worker->lock_ctx.thread);
	worker_end_warmup(worker);
	host_enter(&worker->lock_ctx.thread);
	worker->lock_ctx.closing_time = *opened_at + run->rendezvous.window_ns;
	ctx->finished_at = 0;
	return err;
}

static int fill_window(struct phase_ctx *ctx)
{
	struct run *run = ctx->run;
	struct worker *worker = ctx->worker;
	struct worker_slot *slot = &run->slots[worker->index];
	u64 entered_at = host_clock(), opened_at = run->rendezvous.opened_at;
	int err = 0;

	worker->lock_ctx.closing_time = opened_at + run->rendezvous.window_ns;
	if (run->stagger_ns)
		worker_think_partly(worker);
	ctx->now = run->stagger_ns ? host_clock() : entered_at;
	ctx->finished_at = 0;
	ctx->batch = 1;
	/* To wait for a shared CPU is part of the load, but our own wake-up is not. */
	ctx->arrivals.origin = (run->has_own_cpus ? entered_at : opened_at) -
			       run->rendezvous.phase->elapsed_ns;
	if (worker->run_state == RUN_WARMING_UP)
		err = warm_up(ctx, &opened_at);
	ctx->origin = opened_at - run->rendezvous.phase->elapsed_ns;
	if (!err)
		err = run_batches(ctx, worker->lock_ctx.closing_time);
	/* Its backlog grew for as long as it was without a CPU. */
	if (ctx->arrivals.mean_gap)
		ctx->now = host_clock();

	/* A worker that failed leaves the closing to run_fail(). */
	if (!err)
		ctx->ended_window = domain_advance(&run->domain, RUN_STOPPING);
	slot->entered_at = entered_at;
	slot->finished_at = ctx->finished_at;
	slot->left_at = ctx->now;
	return domain_state(&run->domain) == RUN_STUCK ? -EDEADLK : err;
}

/* With preemption off. */
static int guarded_window(struct phase_ctx *ctx)
{
	int err = check_thread(ctx);

	if (err)
		return err;
	if (!clocks_time_runs())
		return -EOPNOTSUPP;
	if (setup_has_windows(&ctx->run->setup)) {
		if (!run_meet(ctx->run))
			return 0;
		host_open_window(&ctx->worker->lock_ctx.thread,
				 ctx->run->rendezvous.opened_at);
	}
	return fill_window(ctx);
}

static int work_window(struct phase_ctx *ctx)
{
	struct host_thread *thread = &ctx->worker->lock_ctx.thread;
	int err;

	ctx->ended_window = false;
	host_enter(thread);
	err = guarded_window(ctx);
	host_leave(thread);
	if (ctx->ended_window)
		domain_wake_all(&ctx->run->domain);
	return err ?: host_yield();
}

static int work_phase(struct run *run, struct worker *worker,
		      enum lwscale_phase phase)
{
	struct phase_ctx ctx = {
		.run = run,
		.worker = worker,
	};
	int err;

	worker_reset(worker, &run->setup, run_joins_phases(run));
	worker->lock_ctx.stats.trace.measured =
		phase == LWSCALE_PHASE_MEASURE && !run_joins_phases(run);
	run->slots[worker->index].drain_ns = 0;
	arrivals_init(&ctx.arrivals, &run->setup, worker->index);
	err = worker_calibrate(worker, &run->setup) ?:
		      run_gather(run, worker, &run->phases[phase]);
	while (!err && !run->rendezvous.over)
		err = work_window(&ctx) ?: run_gather(run, worker, NULL);
	if (err)
		run_fail(run, err, worker->index);
	else if (ctx.arrivals.mean_gap)
		arrivals_count_backlog(&ctx.arrivals, worker,
				       min_t(u64, ctx.now,
					     worker->lock_ctx.closing_time),
				       ctx.now);
	run_trace_end(run, err ? run_failure(run, NULL) : 0);
	publish(&ctx, 0);
	return err;
}

int run_work(struct run *run, u32 index, enum lwscale_phase phase)
{
	struct worker *worker = run_worker(run, index);
	int err = 0;

	if (!worker->lock_ctx.domain)
		worker_init(worker, &run->setup, &run->domain, index);
	worker->lock_ctx.check_time = check_time;
	if (run->continuous && !run_joins_phases(run))
		err = work_phase(run, worker, LWSCALE_PHASE_WARMUP);
	/* What the warm-up counted must not pass for a result. */
	if (err)
		worker_reset(worker, &run->setup, false);
	else
		err = work_phase(run, worker, phase);
	worker->model_steps = host_model_steps();
	return err;
}
