/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A worker as scenarios see it: a thread that takes locks, and can also delay and think. */
#ifndef LWSCALE_SCENARIOS_WORKER_H
#define LWSCALE_SCENARIOS_WORKER_H

#include "scenarios/setup.h"

/* The longest stretch of a delay that has no preemption point. */
#define DELAY_STEP_NS 5000
#define BURN_RATE_SHIFT 16

/* Private to one thread, in pages of its own, with its scratch and footprint after it. */
struct worker {
	struct lock_ctx lock_ctx;
	u32 index;
	enum run_state run_state; /* in which it starts operations */
	u32 burn_rate; /* loops a nanosecond, in fixed point */
	u64 clock_cost; /* of one reading, which every interval includes */
	struct random random; /* the scenario's, which no lock draws from */
	bool thinks;
	u32 think_ns;
	u32 think_sleep_ns;
	u32 footprint_lines;
	u8 *footprint;
	u32 stagger_ns;
	void *scratch; /* of the scenario's @private_bytes */
	u64 ops;
	u64 ops_by_interval[NR_INTERVALS];
	u64 violations;
	u64 model_steps;
	u64 count[NR_COUNTERS]; /* those that are the scenario's own */
	u32 nr_classes;
	u32 delayed_ns; /* by the transactions of this batch */
	u32 wal_moves; /* from one insertion lock to the next */
	u32 samples;
	u32 sampled_class; /* in this operation; MAX_CLASSES for none */
	/* Under a rate: */
	u64 busy_ns; /* in operations */
	u64 idle_ns; /* spinning until one was due */
	u64 backlog;
	struct histogram latencies;
	struct histogram think_times;
	struct lock_stats stats[][NR_MODES]; /* by class */
};

size_t worker_bytes(const struct setup *setup);
/* On the worker's own thread, in zeroed memory. */
void worker_init(struct worker *worker, const struct setup *setup,
		 struct lock_domain *domain, u32 index);
/* Before each phase: forget the counts. It may be @warming_up at first. */
void worker_reset(struct worker *worker, const struct setup *setup,
		  bool warming_up);
/* The same without a stop, since such a warm-up leaves the histograms empty. */
void worker_end_warmup(struct worker *worker);
/* Times this CPU as it is now. -EOPNOTSUPP if the clock is too coarse. */
int worker_calibrate(struct worker *worker, const struct setup *setup);

static inline bool worker_may_start(const struct worker *worker)
{
	return atomic_read(&worker->lock_ctx.domain->run_state) ==
	       worker->run_state;
}

static inline u64 worker_interval(const struct worker *worker, u64 from, u64 to)
{
	return to - from - min_t(u64, to - from, worker->clock_cost);
}

static inline void worker_burn(const struct worker *worker, u32 ns)
{
	host_burn((u64)ns * worker->burn_rate >> BURN_RATE_SHIFT);
}

void worker_delay_long(struct worker *worker, u32 ns, bool holding);

/* Ends early if the run is aborted. */
static inline void worker_delay(struct worker *worker, u32 ns, bool holding)
{
	if (ns > DELAY_STEP_NS)
		worker_delay_long(worker, ns, holding);
	else if (ns)
		worker_burn(worker, ns);
}

/* Lets the scheduler in, between two steps of a long operation. False if the rest is pointless. */
bool worker_carry_on(struct worker *worker, bool holding);
/* Within an operation that could go on and on, with no lock held. */
bool worker_has_time(struct worker *worker);

/* Between operations. Only for a worker that @thinks. */
void worker_think(struct worker *worker, bool sample);
/* What is left of that, from a random place in it. */
void worker_think_partly(struct worker *worker);

#endif
