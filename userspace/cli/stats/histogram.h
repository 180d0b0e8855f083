/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Histograms merged from the buckets that a back end reports. */
#ifndef LWSCALE_CLI_STATS_HISTOGRAM_H
#define LWSCALE_CLI_STATS_HISTOGRAM_H

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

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
