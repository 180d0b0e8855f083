// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a run reports of each worker. */
#include "engine/records.h"
#include "engine/run.h"

/* A CPU cannot have idled while a worker that is pinned to it never slept. */
static bool knows_stolen_time(const struct run *run,
			      const struct worker *worker)
{
	return setup_has_windows(&run->setup) ||
	       (host_traits.sees_steal_while_busy &&
		run->cpus[worker->index] != LWSCALE_CPU_ANY &&
		!worker->lock_ctx.thread.voluntary_switches);
}

/*
 * Spinning until an operation is due is not its cost. At a low rate that is nearly
 * all of the time, and what is left of a subtraction is too rough if it can be avoided.
 */
static u64 operations_cpu_ns(const struct worker *worker)
{
	const struct host_thread *thread = &worker->lock_ctx.thread;
	u64 rest = thread->cpu_ns - min_t(u64, thread->cpu_ns, worker->idle_ns);

	if (!worker->idle_ns)
		return thread->cpu_ns;
	if (!thread->voluntary_switches && !thread->preemptions)
		return min_t(u64, worker->busy_ns, thread->cpu_ns);
	return min_t(u64, worker->busy_ns, rest);
}

static void record_intervals(struct recorder *out, const struct worker *worker,
			     u64 width)
{
	u32 i;

	for (i = 0; i < NR_INTERVALS; i++)
		record_bucket(out, COUNT_OPS_BY_INTERVAL,
			      worker->ops_by_interval[i], i * width,
			      (i + 1) * width - 1);
}

static void record_worker(struct recorder *out, const struct run *run,
			  const struct worker *worker)
{
	const struct phase *phase = &run->phases[LWSCALE_PHASE_MEASURE];
	const struct lock_ctx *me = &worker->lock_ctx;
	int which;

	record_value(out, COUNT_OPS, worker->ops);
	record_value(out, COUNT_ELAPSED_NS, phase->elapsed_ns);
	record_value(out, COUNT_OVERLAP_NS, phase->overlap_ns);
	record_value(out, COUNT_DRAIN_NS, run->slots[worker->index].drain_ns);
	record_value(out, COUNT_PREEMPTIONS, me->thread.preemptions);
	if (host_traits.sees_holder_preemptions)
		record_value(out, COUNT_HOLDER_PREEMPTIONS,
			     me->thread.holder_preemptions);
	record_value(out, COUNT_VOLUNTARY_SWITCHES,
		     me->thread.voluntary_switches);
	record_value(out, COUNT_CPU_NS, operations_cpu_ns(worker));
	if (setup_get(&run->setup, &param_rate))
		record_value(out, COUNT_BACKLOG, worker->backlog);
	if (run->window_ns) {
		record_value(out, COUNT_WINDOWS, phase->windows);
		record_value(out, COUNT_WINDOWS_MISSED, phase->windows_missed);
	}
	if (setup_has_windows(&run->setup) && host_traits.sees_interrupts)
		record_value(out, COUNT_INTERRUPTS, me->thread.interrupts);
	if (knows_stolen_time(run, worker))
		record_value(out, COUNT_STOLEN_NS, me->thread.stolen_ns);
	if (lock_is_ours(lock_kinds[run->setup.lock]))
		record_value(out, COUNT_BACKOFF_NS, me->stats.backoff_ns);
	if (me->stall.chance)
		record_value(out, COUNT_STALLS, me->stall.count);
	if (run->setup.verify)
		record_value(out, COUNT_VIOLATIONS, worker->violations);
	for (which = 0; which < NR_COUNTERS; which++)
		if (run->setup.scenario->counters & BIT_ULL(which))
			record_value(out, which, worker->count[which]);
	if (worker->model_steps)
		record_value(out, COUNT_MODEL_STEPS, worker->model_steps);
	record_histogram(out, COUNT_LATENCY_HISTOGRAM, &worker->latencies);
	record_histogram(out, COUNT_THINK_HISTOGRAM, &worker->think_times);
	record_intervals(out, worker, interval_ns(phase->length_ns));
}

int run_results(struct run *run, struct lwscale_results *request)
{
	const struct setup *setup = &run->setup;
	const struct worker *worker;
	struct recorder out;
	int err;
	u32 i;

	err = recorder_start(&out, request, setup->workers);
	if (err)
		return err;
	if (run->slots[request->worker].phases_begun < NR_PHASES)
		return -ENODATA;
	/* A run that ended early left its last window open. */
	run_account_window(run);

	worker = run_worker(run, request->worker);
	record_worker(&out, run, worker);
	for (i = 0; i < setup->nr_classes; i++)
		record_class(&out, i, lock_kinds[setup->classes[i]->id],
			     worker->stats[i]);
	return out.err;
}
