/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How far a machine may have changed between two sweeps. */
#ifndef LWSCALE_CLI_COMPARE_DRIFT_H
#define LWSCALE_CLI_COMPARE_DRIFT_H

#include <jansson.h>

/* The standard deviation of the logarithms, as a factor of at least 1. */
double drift_from_scatter(const double *samples, size_t count);

/* The change in competition for the CPUs between two points, likewise. */
double drift_from_load(const json_t *a, const json_t *b);

#endif
