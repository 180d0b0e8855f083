/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Answering RESULTS: counts and histograms, written out as records. */
#ifndef LWSCALE_ENGINE_RECORDS_H
#define LWSCALE_ENGINE_RECORDS_H

#include "locks/base/lock.h"

struct recorder {
	struct lwscale_results *request;
	struct lwscale_record record; /* whose, and about what */
	int err; /* the first */
};

/* Checks @request, and makes its worker safe to use as an index. */
int recorder_start(struct recorder *out, struct lwscale_results *request,
		   u32 workers);
/* About the whole worker: */
void record_value(struct recorder *out, enum counter which, u64 value);
void record_bucket(struct recorder *out, enum counter which, u64 count, u64 low,
		   u64 high);
void record_histogram(struct recorder *out, enum counter which,
		      const struct histogram *histogram);
/* And then about each class: */
void record_class(struct recorder *out, u32 index, const struct lock_kind *kind,
		  const struct lock_stats stats[NR_MODES]);

#endif
