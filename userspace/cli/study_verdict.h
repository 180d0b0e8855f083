/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The one rule that turns a measured ratio into a verdict. */
#ifndef LWSCALE_CLI_STUDY_VERDICT_H
#define LWSCALE_CLI_STUDY_VERDICT_H

#include <stdbool.h>

#include "userspace/cli/estimate.h"

#define VERDICT_SHOWS "shows"
#define VERDICT_ABSENT "does not show"
#define VERDICT_TOO_SMALL "too small to tell"
#define VERDICT_INCONCLUSIVE "inconclusive"
#define VERDICT_UNTESTED "not tested"

/* Where a finding puts a ratio, and how many CPUs it takes to get there. */
struct expectation {
	double low, high;
	unsigned int cpus;
};

struct evidence {
	struct estimate ratio;
	unsigned int cpus; /* that had a worker */
	bool measured; /* or simulated, but not emulated */
	bool slow_wakeups; /* as under User-mode Linux */
};

struct verdict {
	const char *word;
	const char *reason; /* NULL if the word says it all */
};

/* Reads "above 1.1", "below 0.9" or "between 0.9 and 1.1". */
bool expectation_parse(struct expectation *expected, const char *text);

struct verdict verdict_of(const struct expectation *expected,
			  const struct evidence *evidence);

#endif
