/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A scenario that this program runs itself, on the module's lock objects. */
#ifndef LWSCALE_CLI_SWEEP_DRIVER_H
#define LWSCALE_CLI_SWEEP_DRIVER_H

#include <jansson.h>
#include <stdbool.h>

#include "userspace/lib/liblwscale.h"

struct sweep;
struct point;

/* What one run gives. Starts out zeroed, and owns what it points to. */
struct outcome {
	struct lwscale_result *result; /* the back end's records */
	struct lwscale_record *records; /* and a driver's own */
	size_t nr_records;
	char *error; /* why it failed, unless lwscale_error() says that */
};

struct driver {
	struct lwscale_describe scenario;
	/* These tables end with an empty name. */
	const struct lwscale_describe *params;
	const struct lwscale_describe *classes;
	const struct lwscale_describe *counters; /* besides the back end's */
	json_t *fixed_params; /* for the result: those that are not swept */
	bool violated; /* in any run, even one that did not finish */

	/* Returns as lwscale_run(), and heeds measure_disturbed(). */
	int (*run)(const struct sweep *sweep, const struct point *point,
		   const struct lwscale_spec *spec, struct outcome *outcome);
};

#endif
