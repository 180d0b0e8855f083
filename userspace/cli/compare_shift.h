/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How far one set of samples lies from another, whatever their distribution. */
#ifndef LWSCALE_CLI_COMPARE_SHIFT_H
#define LWSCALE_CLI_COMPARE_SHIFT_H

#include "userspace/cli/estimate.h"

/* The chance of a false claim that is accepted. */
#define COMPARE_RISK 0.05

enum verdict {
	VERDICT_FASTER,
	VERDICT_SLOWER,
	VERDICT_SAME,
	VERDICT_UNCLEAR,
	VERDICT_TOO_FEW,
	NR_VERDICTS,
};

extern const char *const verdict_names[NR_VERDICTS];

/*
 * The ratio of @b to @a, with the narrowest interval that misses it with a
 * chance of at most @risk, or else the widest there is. The samples must be
 * positive and finite. They are overwritten.
 */
struct estimate estimate_ratio(double *a, size_t nr_a, double *b, size_t nr_b,
			       double risk);

/* Ratios from 1 / (1 + @threshold) to 1 + @threshold do not matter. */
enum verdict judge_ratio(struct estimate ratio, double threshold);

/* The fewest repeats on each side that allow so small a @risk. */
unsigned int repeats_for_risk(double risk);

#endif
