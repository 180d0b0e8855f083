/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A point's noise, and whether that is enough to distrust the point. */
#ifndef LWSCALE_CLI_SWEEP_NOISE_H
#define LWSCALE_CLI_SWEEP_NOISE_H

#include <jansson.h>

#include "userspace/cli/sweep/sweep.h"

/* Sums over the repeats. What was not taken is NAN, and flags nothing. */
struct noise {
	bool oversubscribed;
	double duration_ns;
	double elapsed_ns;
	double overlap_ns;
	double cpu_ns; /* of which the next two are parts */
	double others_ns;
	double stolen_ns;
	double resolution_ns; /* by how much those two may be out */
	double throttled_ns;
	double preemptions;
	double interrupts;
	double device_interrupts;
	double windows;
	double windows_missed;
	double slow_wakeups; /* those that User-mode Linux made */
	bool unsettled;
};

/* The names of what disturbed a point, as an array. */
json_t *noise_causes(const struct noise *noise);

/* Adds "noise" and "disturbed" to @json, for @count repeats of @spec. */
void noise_put(json_t *json, const struct sweep *sweep,
	       const struct lwscale_spec *spec, const struct repeat *repeats,
	       unsigned int count);

/* Whether @repeat was disturbed, and only by what another try might escape. */
bool noise_may_pass(const struct sweep *sweep, const struct lwscale_spec *spec,
		    const struct repeat *repeat);

#endif
