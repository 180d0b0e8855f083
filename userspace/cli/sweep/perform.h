/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A sweep from start to finish: plan it, measure it, write the result. */
#ifndef LWSCALE_CLI_SWEEP_PERFORM_H
#define LWSCALE_CLI_SWEEP_PERFORM_H

#include "userspace/cli/base/options.h"
#include "userspace/cli/base/util.h"
#include "userspace/cli/sweep/driver.h"
#include "userspace/cli/sweep/sweep.h"

/* Entries of a table of struct option_spec. */
/* clang-format off */
#define SWEEP_PLACE_OPTIONS(default_cpus) \
	{ "cpus", "LIST", "such as 0-3,8 (default " default_cpus ")", 0 }, \
	{ "placement", "NAME,...", \
	  "cores (default; siblings last), compact (siblings first) or spread (by socket)", \
	  0 }
/* clang-format on */

/* @driver is NULL for a scenario of the back end's. Dies on bad input. */
enum status perform_sweep(const struct options *options, struct driver *driver,
			  char **argv);

/* The "environment" of a result of @sweep. */
json_t *describe_environment(const struct sweep *sweep, char **argv);

/*
 * Says what the checks found, and where they could not have found anything.
 * Returns true if a lock broke.
 */
bool report_verification(const struct sweep *sweep);

#endif
