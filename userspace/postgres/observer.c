// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Timing one hold at a time, or else telling the recorder of every call. */
#include "userspace/postgres/layer.h"

/* On average. Reading the clock then costs about a nanosecond an acquisition. */
#define ACQUISITIONS_A_SAMPLE 64
#define CLOCK_TRIES 100

static bool recording;

static struct {
	const LWLock *lock; /* NULL unless a hold is being timed */
	struct lock_stats *stats;
	u64 waits; /* that it had counted when it asked */
	u64 asked_at;
	u64 got_at;
} sample;

u64 clock_cost(void)
{
	static u64 least = U64_MAX;

	for (int i = least == U64_MAX ? 0 : CLOCK_TRIES; i < CLOCK_TRIES; i++) {
		u64 began = host_clock();

		least = min_t(u64, least, host_clock() - began);
	}
	return least;
}

static u64 interval(u64 from, u64 to)
{
	return to - from - min_t(u64, to - from, clock_cost());
}

static void await_next_sample(void)
{
	sample.lock = NULL;
	layer.observes_releases = false;
	layer.until_observed =
		random_below(&layer.me->random, 2 * ACQUISITIONS_A_SAMPLE);
}

/* Between two transactions. An error may have released the lock that was being timed. */
void observer_start(bool sampling, bool records)
{
	if (recording || sample.lock ||
	    layer.until_observed >= 2L * ACQUISITIONS_A_SAMPLE)
		await_next_sample();
	recording = records;
	layer.observes_releases = records;
	if (records)
		layer.until_observed = 0;
	else if (!sampling)
		layer.until_observed = PG_INT64_MAX;
}

static bool record_acquire(acquire_fn *acquire, enum lwscale_trace_op op,
			   LWLock *lock, LWLockMode mode)
{
	bool result;

	recorder_pause();
	result = acquire(lock, mode);
	if (!result && op == LWSCALE_TRACE_TRY)
		op = LWSCALE_TRACE_TRY_FAILED;
	if (!result && op == LWSCALE_TRACE_OR_WAIT)
		op = LWSCALE_TRACE_OR_WAIT_FAILED;
	recorder_add(op, lock, class_of(lock), mode_of(mode));
	recorder_resume();
	return result;
}

bool observe_acquire(acquire_fn *acquire, enum lwscale_trace_op op,
		     LWLock *lock, LWLockMode mode)
{
	bool result;

	if (recording)
		return record_acquire(acquire, op, lock, mode);
	sample.stats = layer.me->stats.selected;
	sample.waits = sample.stats->count[COUNT_CONTENDED];
	sample.asked_at = host_clock();
	result = acquire(lock, mode);
	sample.got_at = host_clock();
	if (result || op == LWSCALE_TRACE_ACQUIRE) {
		sample.lock = lock;
		layer.observes_releases = true;
		/* The clock readings of an inner hold would swamp this one. */
		layer.until_observed = PG_INT64_MAX;
	} else {
		await_next_sample();
	}
	return result;
}

void observe_begin(enum lwscale_trace_op op, LWLock *lock)
{
	const struct lwscale_trace_event event = { .op = op };

	if (recording) {
		recorder_pause();
		recorder_add(op, lock, class_of(lock), 0);
	} else if (lock == sample.lock && lwscale_trace_releases(&event)) {
		histogram_add(&sample.stats->holds,
			      interval(sample.got_at, host_clock()));
		lock_stats_add_acquire(sample.stats,
				       interval(sample.asked_at, sample.got_at),
				       sample.waits);
		await_next_sample();
	}
}

void observe_end(void)
{
	if (recording)
		recorder_resume();
}
