/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Running a sweep. */
#ifndef LWSCALE_CLI_MEASURE_H
#define LWSCALE_CLI_MEASURE_H

#include "userspace/cli/sweep.h"

/*
 * Adds repeats to the points until they have all. Returns false, having said
 * why, if a signal or a failure came first. From here on SIGINT and its like no
 * longer kill, so that the caller gets to save what there is.
 */
bool measure_sweep(struct sweep *sweep);

/* Has a signal or a suspension made the run in progress pointless? */
bool measure_disturbed(void);

#endif
