// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/stats/stats.h"

/* The index of the first bucket that starts at @low or above. */
static size_t search(const struct histogram *histogram, uint64_t low)
{
	size_t first = 0, end = histogram->nr_buckets;

	while (first < end) {
		size_t middle = (first + end) / 2;

		if (histogram->buckets[middle].low < low)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

void histogram_add(struct histogram *histogram, struct bucket bucket)
{
	size_t at = search(histogram, bucket.low),
	       count = histogram->nr_buckets;
	struct bucket *buckets = histogram->buckets;

	if (!bucket.count)
		return;
	histogram->samples += bucket.count;

	if (at < count && buckets[at].low == bucket.low) {
		buckets[at].count += bucket.count;
		if (buckets[at].high < bucket.high)
			buckets[at].high = bucket.high;
		return;
	}
	buckets = xreallocarray(buckets, count + 1, sizeof(bucket));
	memmove(&buckets[at + 1], &buckets[at], (count - at) * sizeof(bucket));
	buckets[at] = bucket;
	histogram->buckets = buckets;
	histogram->nr_buckets++;
}

/* A bucket has the times that agree in their five highest bits. */
void histogram_add_time(struct histogram *histogram, uint64_t ns,
			uint64_t count)
{
	int shift = 64 - __builtin_clzll(ns | 16) - 5;

	histogram_add(histogram,
		      (struct bucket){ ns >> shift << shift, ns, count });
}

void histogram_merge(struct histogram *histogram, const struct histogram *from)
{
	for (size_t i = 0; i < from->nr_buckets; i++)
		histogram_add(histogram, from->buckets[i]);
}

void histogram_free(struct histogram *histogram)
{
	free(histogram->buckets);
	*histogram = (struct histogram){};
}

static uint64_t rank_of(const struct histogram *histogram,
			unsigned int per_mille)
{
	return (histogram->samples * per_mille + 999) / 1000;
}

uint64_t histogram_quantile(const struct histogram *histogram,
			    unsigned int per_mille)
{
	uint64_t rank = rank_of(histogram, per_mille);
	const struct bucket *bucket = histogram->buckets;

	if (rank >= histogram->samples)
		return bucket[histogram->nr_buckets - 1].high;
	for (; rank > bucket->count; bucket++)
		rank -= bucket->count;
	return bucket->low + (bucket->high - bucket->low) / 2;
}

json_t *histogram_quantile_json(const struct histogram *histogram,
				unsigned int per_mille, uint64_t unknown)
{
	if (rank_of(histogram, per_mille) <= unknown)
		return json_null();
	return json_count(histogram_quantile(histogram, per_mille));
}

json_t *histogram_percentiles_json(const struct histogram *histogram,
				   uint64_t unknown)
{
	return json_pack("{so, so, so, so}", "p50",
			 histogram_quantile_json(histogram, 500, unknown),
			 "p99",
			 histogram_quantile_json(histogram, 990, unknown),
			 "p999",
			 histogram_quantile_json(histogram, 999, unknown),
			 "max",
			 histogram_quantile_json(histogram, 1000, unknown));
}

double histogram_mean(const struct histogram *histogram)
{
	double sum = 0;

	if (!histogram->samples)
		return NAN;
	for (size_t i = 0; i < histogram->nr_buckets; i++) {
		const struct bucket *bucket = &histogram->buckets[i];

		sum += ((double)bucket->low + (double)bucket->high) / 2 *
		       (double)bucket->count;
	}
	return sum / (double)histogram->samples;
}
