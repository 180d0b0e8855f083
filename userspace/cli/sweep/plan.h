/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From options to a sweep. These die on anything that would not run. */
#ifndef LWSCALE_CLI_SWEEP_PLAN_H
#define LWSCALE_CLI_SWEEP_PLAN_H

#include "userspace/cli/base/options.h"
#include "userspace/cli/sweep/sweep.h"

#define DEFAULT_SCENARIO "micro"

/*
 * Makes the points: of @driver's scenario, if not NULL. Opens the back end,
 * unless it can borrow another sweep's @lws.
 */
void plan_sweep(struct sweep *sweep, const struct options *options,
		struct driver *driver, struct lwscale *lws);

/* Turns --lock-for CLASS=LOCK into the option of that class among @params. */
void plan_lock_for(const struct options *options, const struct names *params);

/* From "8", or from "0.5x" for so many times the CPUs, rounded up. */
uint64_t plan_worker_count(const struct sweep *sweep, const char *text);

/* Puts every point to the back end; drops those that "--lock all" may skip. */
void validate_sweep(struct sweep *sweep);

#endif
