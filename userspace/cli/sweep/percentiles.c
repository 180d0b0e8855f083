// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <string.h>

#include "userspace/cli/sweep/internal.h"

/* The acquisitions of one class and mode that did not wait. */
struct unwaited {
	double count;
	bool sees_waits; /* a rival's all count as unwaited */
	struct histogram samples; /* the caller frees them */
};

json_t *latency_json(const struct tally *tally)
{
	struct histogram all = tally_histogram(tally, "latency_histogram",
					       LWSCALE_ALL, LWSCALE_ALL);
	json_t *json = histogram_percentiles_json(&all, 0);

	put(json, "mean",
	    all.samples ? json_count(llround(histogram_mean(&all))) :
			  json_null());
	put(json, "samples", json_count(all.samples));
	histogram_free(&all);
	return json;
}

/* Leaves the @kept lowest samples. */
static void trim(struct histogram *histogram, uint64_t kept)
{
	size_t i;

	histogram->samples = kept;
	for (i = 0; kept; i++) {
		if (histogram->buckets[i].count > kept)
			histogram->buckets[i].count = kept;
		kept -= histogram->buckets[i].count;
	}
	histogram->nr_buckets = i;
}

static struct unwaited find_unwaited(const struct tally *tally,
				     unsigned int lock_class, unsigned int mode)
{
	double acquired = tally_number(tally, "acquired", lock_class, mode);
	double waits = tally_number(tally, "contended", lock_class, mode);

	return (struct unwaited){
		.count = fmax(isnan(waits) ? acquired : acquired - waits, 0),
		.sees_waits = !isnan(waits),
		.samples = tally_histogram(tally, UNWAITED_COUNTER, lock_class,
					   mode),
	};
}

/* Returns how many it had no samples for, which it counts as the quickest. */
static uint64_t add_unwaited(struct histogram *all,
			     const struct unwaited *unwaited)
{
	const struct histogram *samples = &unwaited->samples;

	if (!samples->samples) {
		histogram_add(all,
			      (struct bucket){
				      .count = (uint64_t)unwaited->count });
		return (uint64_t)unwaited->count;
	}
	for (size_t i = 0; i < samples->nr_buckets; i++) {
		struct bucket bucket = samples->buckets[i];

		bucket.count = llround((double)bucket.count * unwaited->count /
				       (double)samples->samples);
		histogram_add(all, bucket);
	}
	return 0;
}

json_t *acquisitions_json(const struct tally *tally)
{
	json_t *modes = json_object();

	for (unsigned int mode = 0; mode < ARRAY_SIZE(mode_names); mode++) {
		struct histogram all = tally_histogram(tally, "wait_histogram",
						       LWSCALE_ALL, mode);
		uint64_t unknown = 0;

		for (const struct figure *figure = tally->figures;
		     figure < tally->figures + tally->count; figure++) {
			struct unwaited unwaited;

			if (figure->mode != mode ||
			    strcmp(figure->counter->name, "acquired") != 0)
				continue;
			unwaited =
				find_unwaited(tally, figure->lock_class, mode);
			unknown += add_unwaited(&all, &unwaited);
			histogram_free(&unwaited.samples);
		}
		put(modes, mode_names[mode],
		    histogram_percentiles_json(&all, unknown));
		histogram_free(&all);
	}
	return modes;
}

double acquisitions_unwaited_ns(const struct tally *tally,
				unsigned int lock_class)
{
	double total = NAN;

	for (unsigned int mode = 0; mode < ARRAY_SIZE(mode_names); mode++) {
		struct unwaited unwaited =
			find_unwaited(tally, lock_class, mode);
		struct histogram *samples = &unwaited.samples;

		/* One that was preempted would stand for thousands that were not. */
		if (unwaited.sees_waits && samples->samples > 1)
			trim(samples, samples->samples * 99 / 100);
		if (samples->samples)
			total = fmax(total, 0) +
				unwaited.count * histogram_mean(samples);
		histogram_free(samples);
	}
	return total;
}
