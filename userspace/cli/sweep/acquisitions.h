/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * How long all acquisitions took, whether or not they waited. Every wait is
 * timed, while the others are only sampled, so the two are put together here.
 */
#ifndef LWSCALE_CLI_SWEEP_ACQUISITIONS_H
#define LWSCALE_CLI_SWEEP_ACQUISITIONS_H

#include <jansson.h>

#include "userspace/cli/catalog/tally.h"

#define UNWAITED_COUNTER "unwaited_histogram"

/* Percentiles for each mode. */
json_t *acquisitions_json(const struct tally *tally);

/* The time in a class's acquire calls that was not seen as a wait; NAN without samples. */
double acquisitions_unwaited_ns(const struct tally *tally,
				unsigned int lock_class);

#endif
