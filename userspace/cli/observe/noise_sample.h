/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The noise on a run's CPUs, as seen from outside the back end. */
#ifndef LWSCALE_CLI_OBSERVE_NOISE_SAMPLE_H
#define LWSCALE_CLI_OBSERVE_NOISE_SAMPLE_H

#include "userspace/cli/catalog/tally.h"
#include "userspace/cli/system/cpu_usage.h"

struct noise_sample {
	struct cpu_times times;
	struct cpu_interrupts interrupts;
	bool has_throttling;
	uint64_t throttled_ns; /* by the quotas of this process's cgroups */
	uint64_t wall_ns;
	uint64_t own_ns; /* this process's CPU time */
};

/* Each reads the clocks on the side that is nearer to the measured time. */
void noise_sample_before(struct noise_sample *sample,
			 hwloc_const_bitmap_t cpus);
void noise_sample_after(struct noise_sample *sample, hwloc_const_bitmap_t cpus);

/*
 * Adds what happened between two samples to @run, as the counters proc_cpu_ns,
 * proc_others_ns, proc_stolen_ns, proc_throttled_ns, proc_interrupts and
 * proc_device_interrupts.
 */
void noise_tally(struct tally *run, const struct noise_sample *before,
		 const struct noise_sample *after, unsigned int cpus);

/* One of those, or NULL. Their indexes are far above any back end's. */
const struct lwscale_describe *noise_counter(unsigned int index);

#endif
