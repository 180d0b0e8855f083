/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A histogram of nanoseconds, of fixed size. Each power of two is cut into 16
 * buckets, so a bucket is at most 6.25% as wide as its values are large.
 */
#ifndef LWSCALE_STATS_HISTOGRAM_H
#define LWSCALE_STATS_HISTOGRAM_H

#include "host.h"

#define HISTOGRAM_STEP_BITS 4
#define HISTOGRAM_STEPS ((u32)BIT(HISTOGRAM_STEP_BITS))
/* 2^42 ns is 73 minutes, which is longer than any run. */
#define HISTOGRAM_RANGE_BITS 42
#define HISTOGRAM_BUCKETS \
	((HISTOGRAM_RANGE_BITS - HISTOGRAM_STEP_BITS + 1) * HISTOGRAM_STEPS)

struct histogram {
	u64 max;
	u64 buckets[HISTOGRAM_BUCKETS];
};

static inline u32 histogram_bucket(u64 ns)
{
	u32 shift;

	if (ns < HISTOGRAM_STEPS)
		return ns;
	if (ns >> HISTOGRAM_RANGE_BITS)
		return HISTOGRAM_BUCKETS - 1;
	shift = fls64(ns) - 1 - HISTOGRAM_STEP_BITS;
	return shift * HISTOGRAM_STEPS + (ns >> shift);
}

static inline u64 histogram_low(u32 bucket)
{
	if (bucket < HISTOGRAM_STEPS)
		return bucket;
	return (u64)(HISTOGRAM_STEPS + bucket % HISTOGRAM_STEPS)
	       << (bucket / HISTOGRAM_STEPS - 1);
}

/* The top bucket in use ends at the exact maximum. */
static inline u64 histogram_high(const struct histogram *histogram, u32 bucket)
{
	if (bucket == histogram_bucket(histogram->max))
		return histogram->max;
	return histogram_low(bucket + 1) - 1;
}

static inline void histogram_add_many(struct histogram *histogram, u64 ns,
				      u64 count)
{
	histogram->buckets[histogram_bucket(ns)] += count;
	if (ns > histogram->max)
		histogram->max = ns;
}

static inline void histogram_add(struct histogram *histogram, u64 ns)
{
	histogram_add_many(histogram, ns, 1);
}

#endif
