/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The one rule for whether a figure of one point is above that of another. */
#ifndef LWSCALE_CLI_RESULT_VERDICT_H
#define LWSCALE_CLI_RESULT_VERDICT_H

#include "userspace/cli/base/names.h"
#include "userspace/cli/stats/ratio.h"

/* Smaller differences do not count. */
#define LEAST_EFFECT 0.05

enum verdict {
	VERDICT_FASTER,
	VERDICT_SLOWER,
	VERDICT_SAME,
	VERDICT_UNCLEAR,
	VERDICT_TOO_FEW,
	NR_VERDICTS,
};

extern const char *const verdict_names[NR_VERDICTS];

/* Where an interval lies, against a range of ratios. */
enum position {
	POSITION_INSIDE,
	POSITION_OUTSIDE,
	POSITION_ACROSS,
	POSITION_UNKNOWN, /* it has too little confidence */
};

enum position ratio_position(struct estimate ratio, double low, double high);

/* Ratios from 1 / (1 + @least_effect) to 1 + @least_effect are the same. */
enum verdict ratio_verdict(struct estimate ratio, double least_effect);

/* Adds to @causes what keeps a @point of a result from any verdict. */
void point_doubts(struct names *causes, const json_t *point);

/* The median of its repeats. */
double point_throughput(const json_t *point);

/* Two points of results, set against each other. */
struct contrast {
	struct estimate ratio;
	double drift; /* the factor by which both ends have been moved out */
	struct names doubts; /* the caller frees them */
};

/*
 * Of throughputs, or else of @counter for each operation. The points are
 * @paired if they are of one sweep.
 */
struct contrast contrast_points(const json_t *of, const json_t *over,
				const char *counter, bool paired);

/* Adds "ratio", "verdict" and "verdict_cause" to @json. Frees the doubts. */
enum verdict contrast_put(json_t *json, struct contrast *contrast,
			  double least_effect);

#endif
