/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a study says of a ratio that it expected in some range. */
#ifndef LWSCALE_CLI_STUDY_FINDING_H
#define LWSCALE_CLI_STUDY_FINDING_H

#include <stdbool.h>

#include "userspace/cli/result/verdict.h"

#define FINDING_SHOWS "shows"
#define FINDING_ABSENT "does not show"
#define FINDING_TOO_SMALL "too small to tell"
#define FINDING_INCONCLUSIVE "inconclusive"
#define FINDING_UNCLEAR "unclear"
#define FINDING_UNTESTED "not tested"

/* Where a finding puts a ratio, and how many CPUs it takes to get there. */
struct expectation {
	double low, high;
	unsigned int cpus;
};

struct finding {
	const char *word;
	char *reason; /* NULL if the word says it all; the caller frees */
};

/* Reads "above 1.1", "below 0.9" or "between 0.9 and 1.1". */
bool expectation_parse(struct expectation *expected, const char *text);

/* For points that had a worker on so many @cpus. */
struct finding finding_of(const struct expectation *expected,
			  const struct contrast *contrast, unsigned int cpus);

#endif
