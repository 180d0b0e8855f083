// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Each sample falls below the true median with probability 1/2, so the k-th
 * smallest and k-th largest of n enclose it unless fewer than k fall on one
 * side: a binomial tail. Take the narrowest such pair that reaches 95%, or the
 * extremes if none does, and state the confidence that it really has.
 */
#include <math.h>
#include <stdlib.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/stats/stats.h"

#define TARGET 0.95

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void sort_samples(double *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), compare_doubles);
}

/* The chance of exactly @k heads in @n tosses. */
static double binomial(double n, double k)
{
	return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) -
		   n * M_LN2);
}

struct estimate estimate_median(double *samples, size_t count)
{
	struct estimate estimate = { NAN, NAN, NAN, NAN };
	double confidence = 1;

	if (!count)
		return estimate;
	sort_samples(samples, count);
	estimate.median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;

	for (size_t k = 0; k < count / 2; k++) {
		confidence -= 2 * binomial((double)count, (double)k);
		if (k && confidence < TARGET)
			break;
		estimate.low = samples[k];
		estimate.high = samples[count - 1 - k];
		estimate.confidence = confidence;
	}
	return estimate;
}

/* Dropping a sample that came of dividing by zero would bias the rest. */
struct estimate estimate_finite(double *samples, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!isfinite(samples[i]))
			return estimate_median(samples, 0);
	return estimate_median(samples, count);
}

json_t *estimate_json(struct estimate estimate)
{
	json_t *json = json_object();

	put(json, "median", json_measure(estimate.median));
	put(json, "low", json_measure(estimate.low));
	put(json, "high", json_measure(estimate.high));
	put(json, "confidence", json_measure(estimate.confidence));
	return json;
}
