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
#define PUBLISH_EVERY_NS (100ULL * NSEC_PER_MSEC)

/* One worker's way through one phase. */
struct shift {
	struct run *run;
	struct worker *worker;
	bool closed_the_gate;
	u64 next_sample; /* in operations */
	u64 next_publication;
};

static void publish(struct shift *shift, u64 now)
{
	const struct setup *setup = &shift->run->setup;
	u32 i;

	shift->next_publication = now + PUBLISH_EVERY_NS;
	for (i = 0;
	     shift->worker->locker.trace.measured && i < setup->nr_classes; i++)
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

static int run_batch(struct shift *shift, u32 count)
{
	const struct run *run = shift->run;
	struct worker *worker = shift->worker;
	bool sample = worker->ops >= shift->next_sample;

	if (sample)
		shift->next_sample += run->sample_period;
	return run->setup.scenario->run(run->state, worker, count, sample);
}

static int fill_window(struct shift *shift)
{
	struct run *run = shift->run;
	struct worker *worker = shift->worker;
	struct locker *me = &worker->locker;
	struct seat *seat = &run->seats[worker->index];
	u64 now = host_clock(), entered_at = now, finished_at = 0, began, ops;
	u32 batch = 1;
	int err = 0;

	me->closing_time =
		run->rendezvous.opened_at + run->rendezvous.window_ns;
	while (!err && now < me->closing_time && worker_may_start(worker)) {
		ops = worker->ops;
		err = run_batch(shift, batch);
		if (worker_may_start(worker))
			host_breathe(&me->thread);
		began = now;
		now = host_clock();
		if (worker->ops != ops)
			finished_at = now;
		batch = next_batch(run, batch, now - began);
		if (now >= shift->next_publication)
			publish(shift, now);
		if (!err)
			err = check_thread(shift);
	}
	/* A worker that failed leaves the closing to run_fail(). */
	if (!err)
		shift->closed_the_gate =
			crew_raise_gate(&run->crew, GATE_CLOSED);
	seat->entered_at = entered_at;
	seat->finished_at = finished_at;
	seat->left_at = now;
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

int run_work(struct run *run, u32 index, enum lwscale_phase phase)
{
	struct worker *worker = run_worker(run, index);
	struct shift shift = {
		.run = run,
		.worker = worker,
	};
	int err;

	if (!worker->locker.crew)
		worker_init(worker, &run->setup, &run->crew, index);
	worker->locker.trace.measured = phase == LWSCALE_PHASE_MEASURE;
	err = worker_reset(worker, &run->setup);
	if (!err)
		err = run_gather(run, worker, &run->phases[phase]);
	while (!err && !run->rendezvous.over)
		err = work_window(&shift) ?: run_gather(run, worker, NULL);
	if (err)
		run_fail(run, err, index);
	run_trace_end(run, err ? run_failure(run, NULL) : 0);
	publish(&shift, 0);
	return err;
}
