/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Running a sweep. */
#ifndef LWSCALE_CLI_SWEEP_MEASURE_H
#define LWSCALE_CLI_SWEEP_MEASURE_H

#include "userspace/cli/base/progress.h"
#include "userspace/cli/sweep/sweep.h"

/* What several sweeps that run one after another have in common. */
struct campaign {
	struct progress progress;
	uint64_t deadline_ns; /* monotonic; no run starts after it, unless 0 */
	/* If not NULL, is told of each repeat once @point has it. */
	void (*finished)(void *context, const struct sweep *sweep,
			 const struct point *point, const struct tally *run);
	void *context;
};

/*
 * Adds repeats to the points until they have all. Returns false, having said
 * why, if a signal or a failure came first. From here on SIGINT and its like no
 * longer kill, so that the caller gets to save what there is.
 */
bool measure_sweep(struct sweep *sweep);

/*
 * The same as part of @campaign. Points may have repeats already. The caller
 * ends the turn after the last sweep.
 */
bool measure_rest(struct sweep *sweep, struct campaign *campaign);

/* Has a signal or a suspension made the run in progress pointless? */
bool measure_disturbed(void);

#endif
