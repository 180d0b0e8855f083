/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* All that watches the measured time of a run, through liblwscale's hooks. */
#ifndef LWSCALE_CLI_SWEEP_OBSERVE_H
#define LWSCALE_CLI_SWEEP_OBSERVE_H

#include "userspace/cli/base/options.h"
#include "userspace/cli/base/progress.h"
#include "userspace/cli/observe/noise_sample.h"
#include "userspace/cli/sweep/sweep.h"

/* Of one run. */
struct observer {
	struct sweep *sweep;
	struct progress *progress;
	uint32_t workers;
	hwloc_bitmap_t cpus;
	struct noise_sample before, after;
	struct event_counter *counters; /* worker by worker */
	json_t *regions;
	char *error; /* why a hook ended the run */
};

/* Acts on --events, --control and --addresses. May die. */
void observe_plan(struct sweep *sweep, const struct options *options);

/* Sets the hooks and the context of @spec. */
void observer_init(struct observer *observer, struct sweep *sweep,
		   struct lwscale_spec *spec, struct progress *progress);
void observer_free(struct observer *observer);

/* After a run that succeeded. */
void observer_tally(const struct observer *observer, struct tally *run);
void observer_report(const struct observer *observer, struct repeat *repeat,
		     const char *label);

#endif
