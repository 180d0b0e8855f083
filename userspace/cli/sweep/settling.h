/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether runs were long enough to measure a steady state. See docs/results.md. */
#ifndef LWSCALE_CLI_SWEEP_SETTLING_H
#define LWSCALE_CLI_SWEEP_SETTLING_H

#include "userspace/cli/sweep/sweep.h"

#define INTERVALS_COUNTER "ops_by_interval"

/* From best to worst. */
enum settling {
	SETTLED,
	ROUGH, /* fit to report, though a longer run would be better */
	UNSETTLED,
};

enum settling settling_of(const struct sweep *sweep,
			  const struct lwscale_spec *spec,
			  const struct repeat *repeats, unsigned int count);

/* A run's operations in each equal part of its measured time; null if not counted. */
json_t *intervals_json(const struct repeat *repeat, uint64_t duration_ns);

#endif
