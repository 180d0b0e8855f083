/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A median and its confidence interval, from few samples of any distribution. */
#ifndef LWSCALE_CLI_STATS_ESTIMATE_H
#define LWSCALE_CLI_STATS_ESTIMATE_H

#include <jansson.h>
#include <stddef.h>

/* What cannot be known from so few samples is NAN. */
struct estimate {
	double median;
	double low;
	double high;
	double confidence; /* that the true median is within @low to @high */
};

void sort_samples(double *samples, size_t count);

/* Sorts @samples. */
struct estimate estimate_median(double *samples, size_t count);

/* The same, but all NAN unless every sample is finite. */
struct estimate estimate_finite(double *samples, size_t count);

/* {"median", "low", "high", "confidence"}, with null for NAN. */
json_t *estimate_json(struct estimate estimate);

#endif
