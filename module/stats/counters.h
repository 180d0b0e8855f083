/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a worker counts. Each has its own copy, so nothing here is atomic. */
#ifndef LWSCALE_STATS_COUNTERS_H
#define LWSCALE_STATS_COUNTERS_H

#include "stats/histogram.h"

#define NR_MODES 2
/* The equal parts of measured time, for each of which operations are counted. */
#define NR_INTERVALS 20

static inline u64 interval_ns(u64 duration_ns)
{
	return div_u64(duration_ns + NR_INTERVALS - 1, NR_INTERVALS);
}

/* counters.c names and describes each. */
enum counter {
	/* For each lock class and mode: */
	COUNT_ACQUIRED,
	COUNT_CONTENDED,
	COUNT_SPINS,
	COUNT_SLEEPS,
	COUNT_WAKEUPS,
	COUNT_WAIT_NS,
	COUNT_CUT_SHORT,
	COUNT_RELEASE_WAIT_NS,
	COUNT_MAX_WAIT_NS,
	COUNT_FUTILE_WAKEUPS,
	COUNT_OVERTAKES,
	COUNT_HANDOVERS,
	COUNT_READER_BATCHES,
	COUNT_BATCHED_READERS,
	COUNT_CAS_RETRIES,
	COUNT_BACKOUTS,
	COUNT_CLAIMS,
	COUNT_SPREADS,
	COUNT_GATHERS,
	NR_LOCK_COUNTERS,
	COUNT_WAIT_HISTOGRAM = NR_LOCK_COUNTERS,
	COUNT_ACQUIRE_HISTOGRAM,
	COUNT_UNWAITED_HISTOGRAM,
	COUNT_HOLD_HISTOGRAM,

	/* For the whole worker: */
	COUNT_OPS,
	COUNT_ELAPSED_NS,
	COUNT_PREEMPTIONS,
	COUNT_HOLDER_PREEMPTIONS,
	COUNT_VOLUNTARY_SWITCHES,
	COUNT_WINDOWS,
	COUNT_WINDOWS_MISSED,
	COUNT_OVERLAP_NS,
	COUNT_DRAIN_NS,
	COUNT_INTERRUPTS,
	COUNT_STOLEN_NS,
	COUNT_STALLS,
	COUNT_BACKOFF_NS,
	COUNT_VIOLATIONS,
	COUNT_MODEL_STEPS,
	COUNT_THINK_HISTOGRAM,
	COUNT_OPS_BY_INTERVAL,
	COUNT_CPU_NS,
	COUNT_LATENCY_HISTOGRAM,
	COUNT_BACKLOG,

	/* And in some scenarios: */
	COUNT_WRITE_OPS,
	COUNT_BUFFER_HITS,
	COUNT_BUFFER_MISSES,
	COUNT_SKIPPED_HOLDS,
	NR_COUNTERS
};

struct counter_info {
	const char *name;
	const char *help;
	enum lwscale_counter_type type;
	u32 flags;
};

extern const struct counter_info counter_infos[NR_COUNTERS];

/* One worker's dealings with one class of locks, in one mode. */
struct lock_stats {
	u64 count[NR_LOCK_COUNTERS];
	u64 published[NR_LOCK_COUNTERS]; /* the part that the totals include */
	struct histogram waits;
	struct histogram acquires;
	struct histogram unwaited; /* those of @acquires that had no wait */
	struct histogram holds;
};

/* An acquire call of @ns, before which @stats had counted so many @waits. */
static inline void lock_stats_add_acquire(struct lock_stats *stats, u64 ns,
					  u64 waits)
{
	histogram_add(&stats->acquires, ns);
	if (stats->count[COUNT_CONTENDED] == waits)
		histogram_add(&stats->unwaited, ns);
}

#endif
