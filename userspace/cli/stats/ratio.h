/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ratio of two sets of repeats, with an interval at one level of confidence. */
#ifndef LWSCALE_CLI_STATS_RATIO_H
#define LWSCALE_CLI_STATS_RATIO_H

#include "userspace/cli/stats/estimate.h"

#define RATIO_LEVEL 0.95
/* With fewer, an interval has less confidence than that, or is missing. */
#define RATIO_MIN_REPEATS 3

/* The median of @samples, which it sorts, with an interval at that level. */
struct estimate ratio_median(double *samples, size_t count);

/* For repeats that were taken side by side. All NAN if one divides by zero. */
struct estimate ratio_paired(const double *of, const double *over,
			     size_t count);

/* For repeats that have nothing in common. They must be positive. */
struct estimate ratio_unpaired(const double *of, size_t nr_of,
			       const double *over, size_t nr_over);

/* The standard deviation of positive @samples, as a factor. */
double ratio_scatter(const double *samples, size_t count);

#endif
