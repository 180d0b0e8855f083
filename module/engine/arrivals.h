/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Offered load: the times at which one worker's operations fall due.
 *
 * Each worker has a Poisson stream of its own, so the workers share nothing, and
 * together their streams are a Poisson stream of the whole rate. The times depend
 * on the seed alone. An operation that begins late does not move the next.
 */
#ifndef LWSCALE_ENGINE_ARRIVALS_H
#define LWSCALE_ENGINE_ARRIVALS_H

#include "scenarios/worker.h"

struct arrivals {
	u64 mean_gap; /* in fixed point; 0 in a run without a rate */
	u64 due; /* the next operation, in nanoseconds after @origin */
	u32 fraction; /* of a nanosecond, beyond @due */
	u64 origin; /* by host_clock(); it moves on by each gap between windows */
	struct random random;
};

void arrivals_init(struct arrivals *arrivals, const struct setup *setup,
		   u32 worker);
/* The operation that was due has been done. */
void arrivals_advance(struct arrivals *arrivals);

static inline u64 arrivals_due(const struct arrivals *arrivals)
{
	return arrivals->origin + arrivals->due;
}

/*
 * Waits from @now towards the time @until, and returns the time then. That is
 * sooner if the run's state changes, or if it is time to look for signals.
 */
u64 arrivals_wait(struct worker *worker, u64 now, u64 until, bool may_spin);

/* Counts what was due before @end and has not begun, with its latency up to @now. */
void arrivals_count_backlog(const struct arrivals *arrivals,
			    struct worker *worker, u64 end, u64 now);

#endif
