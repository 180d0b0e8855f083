/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a scenario provides, and the one list of them. */
#ifndef LWSCALE_SCENARIOS_SCENARIO_H
#define LWSCALE_SCENARIOS_SCENARIO_H

#include "scenarios/worker.h"

struct class_info {
	const char *name;
	const char *help;
};

/* @state is the scenario's own: zeroed at first, and read-only in @run. */
struct scenario {
	const char *name;
	const char *help;
	const struct param *const *params;
	u32 nr_params;
	const struct class_info *classes;
	u32 nr_classes; /* 0 if they are a trace's */
	u64 counters; /* BIT_ULL() of those in worker->count that it keeps */
	size_t state_size;

	/* Check the parameters, and reserve memory and each class's locks. */
	int (*plan)(void *state, struct setup *setup);
	/* The memory exists and the locks are ready: fill in the rest. */
	int (*init)(void *state, struct setup *setup);
	/*
	 * Do up to @count operations, fewer if the window ends, and time the
	 * first if @sample. Returns, with no lock held, 0 or a lock's error.
	 */
	int (*run)(const void *state, struct worker *worker, u32 count,
		   bool sample);
	/* All have finished: count what verification finds broken at rest. */
	u64 (*audit)(const void *state);
};

#define ALL_SCENARIOS(X) X(micro) X(snapshot) X(buffers) X(pgbench) X(replay)

#define DECLARE_SCENARIO(name) extern const struct scenario name##_scenario;
ALL_SCENARIOS(DECLARE_SCENARIO)

/* NULL past the last. */
const struct scenario *scenario_at(u32 index);

#endif
