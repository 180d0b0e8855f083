// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "engine/records.h"
#include "engine/request.h"

#define RECORD_SIZE_FIRST 40

int recorder_start(struct recorder *out, struct lwscale_results *request,
		   u32 workers)
{
	if (request->worker >= workers ||
	    request->record_size < RECORD_SIZE_FIRST ||
	    request->record_size > MAX_STRUCT_SIZE)
		return -EINVAL;
	request->worker = array_index_nospec(request->worker, workers);
	request->count = 0;
	*out = (struct recorder){
		.request = request,
		.record = { .worker = request->worker,
			    .lock_class = LWSCALE_ALL,
			    .mode = LWSCALE_ALL },
	};
	return 0;
}

void record_value(struct recorder *out, enum counter which, u64 value)
{
	struct lwscale_results *request = out->request;
	u64 to = request->records + (u64)request->count * request->record_size;

	out->record.counter = which;
	out->record.value = value;
	if (request->count++ < request->capacity && !out->err)
		out->err = host_copy_out(to, request->record_size, &out->record,
					 sizeof(out->record));
}

void record_bucket(struct recorder *out, enum counter which, u64 count, u64 low,
		   u64 high)
{
	if (!count)
		return;
	out->record.low = low;
	out->record.high = high;
	record_value(out, which, count);
	out->record.low = 0;
	out->record.high = 0;
}

void record_histogram(struct recorder *out, enum counter which,
		      const struct histogram *histogram)
{
	u32 i;

	for (i = 0; i < HISTOGRAM_BUCKETS; i++)
		record_bucket(out, which, histogram->buckets[i],
			      histogram_low(i), histogram_high(histogram, i));
}

static void record_mode(struct recorder *out, const struct lock_kind *kind,
			const struct lock_stats *stats)
{
	int which;

	for (which = 0; which < NR_LOCK_COUNTERS; which++)
		if (which == COUNT_ACQUIRED || lock_is_ours(kind))
			record_value(out, which, stats->count[which]);
	record_histogram(out, COUNT_WAIT_HISTOGRAM, &stats->waits);
	record_histogram(out, COUNT_ACQUIRE_HISTOGRAM, &stats->acquires);
	record_histogram(out, COUNT_UNWAITED_HISTOGRAM, &stats->unwaited);
	record_histogram(out, COUNT_HOLD_HISTOGRAM, &stats->holds);
}

void record_class(struct recorder *out, u32 index, const struct lock_kind *kind,
		  const struct lock_stats stats[NR_MODES])
{
	int mode;

	out->record.lock_class = index;
	for (mode = 0; mode < NR_MODES; mode++) {
		out->record.mode = mode;
		record_mode(out, kind, &stats[mode]);
	}
}
