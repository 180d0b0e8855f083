/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The JSON result, from which every other format is made. See docs/results.md. */
#ifndef LWSCALE_CLI_SWEEP_RESULT_H
#define LWSCALE_CLI_SWEEP_RESULT_H

#include <jansson.h>

#include "userspace/cli/sweep/sweep.h"

/* Of the points that have a repeat. Takes over @environment. */
json_t *result_json(const struct sweep *sweep, json_t *environment);

/* One of its points, which has repeats, without the ratio to the baseline. */
json_t *point_json(const struct sweep *sweep, const struct point *point);

#endif
