/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Medians, ratios and histograms. */
#ifndef LWSCALE_CLI_STATS_STATS_H
#define LWSCALE_CLI_STATS_STATS_H

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

/* estimate.c: a median and its confidence interval, from few samples of any distribution. */

/* What cannot be known from so few samples is NAN. */
struct estimate {
	double median;
	double low;
	double high;
	double confidence; /* that the true median is within @low to @high */
};

/* Sorts @samples. */
struct estimate estimate_median(double *samples, size_t count);

/* The same, but all NAN unless every sample is finite. */
struct estimate estimate_finite(double *samples, size_t count);

/* {"median", "low", "high", "confidence"}, with null for NAN. */
json_t *estimate_json(struct estimate estimate);

/* ratio.c: the ratio of two sets of repeats, with an interval at one level of confidence. */

#define RATIO_LEVEL 0.95
/* With fewer, an interval has less confidence than that, or is missing. */
#define RATIO_MIN_REPEATS 3

/* The median of @samples, which it sorts, with an interval at that level. */
struct estimate ratio_median(double *samples, size_t count);

/* For repeats that were taken side by side. All NAN if one divides by zero. */
struct estimate ratio_paired(const double *of, const double *over,
			     size_t count);

/* For repeats that have nothing in common. They must be positive. */
struct estimate ratio_unpaired(const double *of, size_t nr_of,
			       const double *over, size_t nr_over);

/* The standard deviation of positive @samples, as a factor. */
double ratio_scatter(const double *samples, size_t count);

/* histogram.c: histograms merged from the buckets that a back end reports. */

struct bucket {
	uint64_t low;
	uint64_t high; /* in the top bucket, the exact maximum */
	uint64_t count;
};

/* Starts out zeroed. */
struct histogram {
	struct bucket *buckets; /* in rising order, none empty */
	size_t nr_buckets;
	uint64_t samples;
};

void histogram_add(struct histogram *histogram, struct bucket bucket);
/* Adds @count samples to the bucket that a back end would put them in. */
void histogram_add_time(struct histogram *histogram, uint64_t ns,
			uint64_t count);
void histogram_merge(struct histogram *histogram, const struct histogram *from);
void histogram_free(struct histogram *histogram);

/*
 * The middle of the bucket that holds the sample of that rank, or the maximum
 * if it is the last sample. The histogram must not be empty.
 */
uint64_t histogram_quantile(const struct histogram *histogram,
			    unsigned int per_mille);

/* With each sample in the middle of its bucket; NAN if there is none. */
double histogram_mean(const struct histogram *histogram);

/* Null without samples, or if it falls among the @unknown lowest of them. */
json_t *histogram_quantile_json(const struct histogram *histogram,
				unsigned int per_mille, uint64_t unknown);

/* {"p50", "p99", "p999", "max"}, in the same way. */
json_t *histogram_percentiles_json(const struct histogram *histogram,
				   uint64_t unknown);

#endif
