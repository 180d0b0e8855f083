/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a report reads from one point of a result. */
#ifndef LWSCALE_CLI_REPORT_POINT_H
#define LWSCALE_CLI_REPORT_POINT_H

#include <jansson.h>

#include "userspace/cli/stats/histogram.h"

#define REPORT_MODES 2
#define REPORT_DISTRIBUTIONS 3

struct distribution {
	const char *name;
	const char *counter;
	const char *title;
};

extern const char *const report_modes[REPORT_MODES];
extern const struct distribution report_distributions[REPORT_DISTRIBUTIONS];

/* NAN if there is no number at @path, or none that a run could have given. */
double report_number(const json_t *object, const char *path);

/*
 * Returns {"text", "number", "workload"} under the name of each setting's option.
 * "number" may be null. "workload" is true of the scenario and its parameters.
 */
json_t *report_settings(const json_t *point);

/* "default" if the point has no such setting. */
const char *report_setting(const json_t *settings, const char *name);

/* Of all lock classes together. The caller frees it. */
struct histogram report_histogram(const json_t *point, const char *counter,
				  const char *mode);

#endif
