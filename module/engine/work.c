// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A worker's loop.
 *
 * Operations run in batches, and everything else happens between two: reading
 * the clock, looking for signals, letting the scheduler in. A batch grows or
 * shrinks until it takes about BATCH_NS, whatever an operation costs. The first
 * worker to find the time up closes the gate, which all read before each
 * operation, so that they stop together.
 */
#include "engine/clocks.h"
#include "engine/run.h"
#include "engine/totals.h"

#define BATCH_NS 20000
/* A shorter warm-up would be upset by the time that calibrating takes. */
#define MIN_RECALIBRATING_WARMUP_NS (20ULL * NSEC_PER_MSEC)
#define PUBLISH_EVERY_NS (100ULL * NSEC_PER_MSEC)

/* One worker's way through one phase. */
struct shift {
	struct run *run;
	struct worker *worker;
	bool closed_the_gate;
	u32 batch; /* in operations */
	u64 now;
	u64 finished_at; /* its last operation in this window, if any */
	u64 origin; /* when the phase would have begun, had it no gaps */
	u64 next_sample; /* in operations */
	u64 next_publication;
};

static void publish(struct shift *shift, u64 now)
{
	const struct setup *setup = &shift->run->setup;
	u32 i;

	shift->next_publication = now + PUBLISH_EVERY_NS;
	if (!shift->worker->locker.trace.measured ||
	    shift->worker->gate == GATE_WARMUP)
		return;
	for (i = 0; i < setup->nr_classes; i++)
		totals_add(setup->classes[i]->id, shift->worker->stats[i]);
}

/* Hotplug, or a change of cpuset, moves even a pinned thread. */
static int check_thread(const struct shift *shift)
{
	u32 cpu = shift->run->cpus[shift->worker->index];

	if (cpu != LWSCALE_CPU_ANY && cpu != host_cpu())
		return -ENXIO;
	return host_signalled() ? -EINTR : 0;
}

static u32 next_batch(const struct run *run, u32 batch, u64 took_ns)
{
	if (took_ns < BATCH_NS / 2 && batch < run->sample_period)
		return batch * 2;
	if (took_ns > BATCH_NS && batch > 1)
		return batch / 2;
	return batch;
}

static int run_batch(struct shift *shift)
{
	const struct run *run = shift->run;
	struct worker *worker = shift->worker;
	bool sample = worker->ops >= shift->next_sample &&
		      worker->gate == GATE_OPEN;

	if (sample)
		shift->next_sample += run->sample_period;
	return run->setup.scenario->run(run->state, worker, shift->batch,
					sample);
}

static void count_batch(struct shift *shift, u64 began, u64 ops)
{
	u64 width = interval_ns(shift->run->rendezvous.phase->length_ns);
	u64 interval = div64_u64(max_t(s64, began - shift->origin, 0), width);

	shift->worker->ops_by_interval[min_t(u64, interval, NR_INTERVALS - 1)] +=
		ops;
	shift->finished_at = shift->now;
}

/* Until the time @until, or until the gate moves. */
static int run_batches(struct shift *shift, u64 until)
{
	struct worker *worker = shift->worker;
	u64 began, ops;
	int err = 0;

	while (!err && shift->now < until && worker_may_start(worker)) {
		ops = worker->ops;
		err = run_batch(shift);
		if (worker_may_start(worker))
			host_breathe(&worker->locker.thread);
		began = shift->now;
		shift->now = host_clock();
		if (worker->ops != ops)
			count_batch(shift, began, worker->ops - ops);
		shift->batch = next_batch(shift->run, shift->batch,
					  shift->now - began);
		if (shift->now >= shift->next_publication)
			publish(shift, shift->now);
		if (!err)
			err = check_thread(shift);
	}
	return err;
}

/* A CPU's speed changes once it is busy. Each worker picks a time of its own. */
static int warm_up_and_calibrate(struct shift *shift, u64 opened_at, u64 length)
{
	struct worker *worker = shift->worker;
	u64 halfway =
		length / 4 +
		(length >> 11) * random_below(&worker->locker.random, 1024);
	int err = 0;

	if (length >= MIN_RECALIBRATING_WARMUP_NS) {
		err = run_batches(shift, opened_at + halfway);
		if (!err && worker_may_start(worker)) {
			host_leave(&worker->locker.thread);
			err = worker_calibrate(worker, &shift->run->setup);
			host_enter(&worker->locker.thread);
		}
	}
	return err ?: run_batches(shift, opened_at + length);
}

/* Moves *@opened_at on to the start of measured time. */
static int warm_up(struct shift *shift, u64 *opened_at)
{
	struct run *run = shift->run;
	struct worker *worker = shift->worker;
	u64 length = run->phases[LWSCALE_PHASE_WARMUP].length_ns;
	int err;

	worker->locker.closing_time += length;
	err = warm_up_and_calibrate(shift, *opened_at, length);
	/* First, or the others would go on into measured time. */
	if (err) {
		host_leave(&worker->locker.thread);
		run_fail(run, err, worker->index);
		host_enter(&worker->locker.thread);
	}
	*opened_at = run_end_warmup(run, shift->now);

	/* The thread's switches are added up as it leaves the guard. */
	host_leave(&worker->locker.thread);
	worker_end_warmup(worker);
	host_enter(&worker->locker.thread);
	worker->locker.closing_time = *opened_at + run->rendezvous.window_ns;
	shift->finished_at = 0;
	return err;
}

static int fill_window(struct shift *shift)
{
	struct run *run = shift->run;
	struct worker *worker = shift->worker;
	struct seat *seat = &run->seats[worker->index];
	u64 entered_at = host_clock(), opened_at = run->rendezvous.opened_at;
	int err = 0;

	worker->locker.closing_time = opened_at + run->rendezvous.window_ns;
	if (run->stagger_ns)
		worker_think_partly(worker);
	shift->now = run->stagger_ns ? host_clock() : entered_at;
	shift->finished_at = 0;
	shift->batch = 1;
	if (worker->gate == GATE_WARMUP)
		err = warm_up(shift, &opened_at);
	shift->origin = opened_at - run->rendezvous.phase->elapsed_ns;
	if (!err)
		err = run_batches(shift, worker->locker.closing_time);

	/* A worker that failed leaves the closing to run_fail(). */
	if (!err)
		shift->closed_the_gate =
			crew_raise_gate(&run->crew, GATE_CLOSED);
	seat->entered_at = entered_at;
	seat->finished_at = shift->finished_at;
	seat->left_at = shift->now;
	return crew_gate(&run->crew) == GATE_STUCK ? -EDEADLK : err;
}

/* With preemption off. */
static int guarded_window(struct shift *shift)
{
	int err = check_thread(shift);

	if (err)
		return err;
	if (!clocks_time_runs())
		return -EOPNOTSUPP;
	if (setup_has_windows(&shift->run->setup)) {
		if (!run_meet(shift->run))
			return 0;
		host_open_window(&shift->worker->locker.thread,
				 shift->run->rendezvous.opened_at);
	}
	return fill_window(shift);
}

static int work_window(struct shift *shift)
{
	struct host_thread *thread = &shift->worker->locker.thread;
	int err;

	shift->closed_the_gate = false;
	host_enter(thread);
	err = guarded_window(shift);
	host_leave(thread);
	if (shift->closed_the_gate)
		crew_rouse(&shift->run->crew);
	return err ?: host_yield();
}

static int work_phase(struct run *run, struct worker *worker,
		      enum lwscale_phase phase)
{
	struct shift shift = {
		.run = run,
		.worker = worker,
	};
	int err;

	worker_reset(worker, &run->setup, run_joins_phases(run));
	worker->locker.trace.measured = phase == LWSCALE_PHASE_MEASURE &&
					!run_joins_phases(run);
	run->seats[worker->index].drain_ns = 0;
	err = worker_calibrate(worker, &run->setup) ?:
		      run_gather(run, worker, &run->phases[phase]);
	while (!err && !run->rendezvous.over)
		err = work_window(&shift) ?: run_gather(run, worker, NULL);
	if (err)
		run_fail(run, err, worker->index);
	run_trace_end(run, err ? run_failure(run, NULL) : 0);
	publish(&shift, 0);
	return err;
}

int run_work(struct run *run, u32 index, enum lwscale_phase phase)
{
	struct worker *worker = run_worker(run, index);
	int err = 0;

	if (!worker->locker.crew)
		worker_init(worker, &run->setup, &run->crew, index);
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
