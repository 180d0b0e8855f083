// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The repeats of a sweep share the machine's state, so more of them do not
 * average that out. These are rules of thumb; docs/compare.md has their record.
 */
#include <math.h>
#include <stdlib.h>

#include "userspace/cli/compare_drift.h"
#include "userspace/cli/estimate.h"
#include "userspace/cli/json.h"
#include "userspace/cli/util.h"

/* Preemptions of a worker in a second that housekeeping may account for. */
#define QUIET_RATE 20

double drift_from_scatter(const double *samples, size_t count)
{
	double mean = 0, squares = 0;

	if (count < 2)
		return 1;
	for (size_t i = 0; i < count; i++)
		mean += log(samples[i]) / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += pow(log(samples[i]) - mean, 2);
	return exp(sqrt(squares / (double)(count - 1)));
}

/* 0 if workers share a CPU, and so preempt each other. */
static double foreign_preemption_rate(const json_t *point)
{
	json_t *cpus = lookup(point, "cpus"), *runs = lookup(point, "runs"),
	       *item;
	double workers = number_at(point, "workers"), *rates, median;
	size_t i, count = 0;

	/* Placement starts over from the first CPU when they run out. */
	json_array_foreach(cpus, i, item)
		if (i && json_equal(item, json_array_get(cpus, 0)))
			return 0;
	rates = xcalloc(json_array_size(runs), sizeof(*rates));
	json_array_foreach(runs, i, item) {
		double seconds = number_at(item, "elapsed_ns") / 1e9;

		if (seconds > 0)
			rates[count++] =
				number_at(item, "counters.preemptions") /
				seconds / workers;
	}
	median = estimate_median(rates, count).median;
	free(rates);
	return median;
}

double drift_from_load(const json_t *a, const json_t *b)
{
	double in_a = fmax(foreign_preemption_rate(a), QUIET_RATE);
	double in_b = fmax(foreign_preemption_rate(b), QUIET_RATE);

	return fmax(in_a / in_b, in_b / in_a);
}
