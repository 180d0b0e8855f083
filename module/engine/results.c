// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turning a worker's counts into records. */
#include "engine/request.h"
#include "engine/run.h"

#define RECORD_SIZE_FIRST 40

struct recorder {
	struct lwscale_results *request;
	struct lwscale_record record; /* whose and about what, so far */
	int err;
};

static void emit(struct recorder *out, enum counter counter, u64 value)
{
	struct lwscale_results *request = out->request;
	u64 to = request->records + (u64)request->count * request->record_size;

	out->record.counter = counter;
	out->record.value = value;
	if (request->count++ < request->capacity && !out->err)
		out->err = host_copy_out(to, request->record_size, &out->record,
					 sizeof(out->record));
}

static void emit_histogram(struct recorder *out, enum counter counter,
			   const struct histogram *histogram)
{
	u32 i;

	for (i = 0; i < HISTOGRAM_BUCKETS; i++) {
		if (!histogram->buckets[i])
			continue;
		out->record.low = histogram_low(i);
		out->record.high = histogram_high(histogram, i);
		emit(out, counter, histogram->buckets[i]);
	}
	out->record.low = 0;
	out->record.high = 0;
}

static void emit_lock(struct recorder *out, const struct lock_kind *kind,
		      const struct lock_stats *stats)
{
	int counter;

	for (counter = 0; counter < NR_LOCK_COUNTERS; counter++)
		if (counter == COUNT_ACQUIRED || lock_is_ours(kind))
			emit(out, counter, stats->count[counter]);
	emit_histogram(out, COUNT_WAIT_HISTOGRAM, &stats->waits);
	emit_histogram(out, COUNT_ACQUIRE_HISTOGRAM, &stats->acquires);
	emit_histogram(out, COUNT_HOLD_HISTOGRAM, &stats->holds);
}

static void emit_worker(struct recorder *out, const struct run *run,
			const struct worker *worker)
{
	const struct phase *phase = &run->phases[LWSCALE_PHASE_MEASURE];
	const struct locker *me = &worker->locker;

	emit(out, COUNT_OPS, worker->ops);
	emit(out, COUNT_ELAPSED_NS, phase->elapsed_ns);
	emit(out, COUNT_PREEMPTIONS, me->thread.preemptions);
	if (host_traits.sees_holder_preemptions)
		emit(out, COUNT_HOLDER_PREEMPTIONS,
		     me->thread.holder_preemptions);
	if (run->window_ns) {
		emit(out, COUNT_WINDOWS, phase->windows);
		emit(out, COUNT_WINDOWS_MISSED, phase->windows_missed);
	}
	if (me->stall_chance)
		emit(out, COUNT_STALLS, me->stalls);
	if (run->setup.verify)
		emit(out, COUNT_VIOLATIONS, worker->violations);
	emit_histogram(out, COUNT_THINK_HISTOGRAM, &worker->think_times);
}

int run_results(struct run *run, struct lwscale_results *request)
{
	const struct setup *setup = &run->setup;
	struct recorder out = {
		.request = request,
		.record = { .worker = request->worker,
			    .lock_class = LWSCALE_ALL,
			    .mode = LWSCALE_ALL },
	};
	const struct worker *worker;
	u32 i, mode;

	if (request->worker >= setup->workers ||
	    request->record_size < RECORD_SIZE_FIRST ||
	    request->record_size > MAX_STRUCT_SIZE)
		return -EINVAL;
	if (run->seats[request->worker].phases_begun < NR_PHASES)
		return -ENODATA;
	/* A run that ended early left its last window open. */
	run_account_window(run);

	worker = run_worker(run, request->worker);
	request->count = 0;
	emit_worker(&out, run, worker);
	for (i = 0; i < setup->nr_classes; i++) {
		for (mode = 0; mode < NR_MODES; mode++) {
			out.record.lock_class = i;
			out.record.mode = mode;
			emit_lock(&out, lock_kinds[setup->classes[i]->id],
				  &worker->stats[i][mode]);
		}
	}
	return out.err;
}
