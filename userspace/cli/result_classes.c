// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>

#include "userspace/cli/json.h"
#include "userspace/cli/result_classes.h"

static double sampled_mean(const struct tally *tally, const char *counter,
			   unsigned int lock_class, unsigned int mode)
{
	struct histogram histogram =
		tally_histogram(tally, counter, lock_class, mode);
	double mean = histogram_mean(&histogram);

	histogram_free(&histogram);
	return mean;
}

/* Mode by mode, as their means differ and a sample need not keep their mix. */
static double sampled_total(const struct tally *tally, const char *counter,
			    unsigned int lock_class)
{
	double either = sampled_mean(tally, counter, lock_class, LWSCALE_ALL);
	double total = 0;

	if (isnan(either))
		return NAN;
	for (unsigned int mode = 0; mode <= LWSCALE_EXCLUSIVE; mode++) {
		double mean = sampled_mean(tally, counter, lock_class, mode);
		double acquired =
			tally_number(tally, "acquired", lock_class, mode);

		if (acquired > 0)
			total += acquired * (isnan(mean) ? either : mean);
	}
	return total;
}

json_t *class_json(const struct tally *tally, unsigned int lock_class,
		   const char *name, double worker_ns)
{
	double ops = tally_number(tally, "ops", LWSCALE_ALL, LWSCALE_ALL);
	double acquired =
		tally_number(tally, "acquired", lock_class, LWSCALE_ALL);
	double contended =
		tally_number(tally, "contended", lock_class, LWSCALE_ALL);
	double wait = tally_number(tally, "wait_ns", lock_class, LWSCALE_ALL);
	double release =
		tally_number(tally, "release_wait_ns", lock_class, LWSCALE_ALL);
	double acquire = sampled_total(tally, "acquire_histogram", lock_class);
	double hold = sampled_total(tally, "hold_histogram", lock_class);
	json_t *json = json_object();

	if (isnan(acquired))
		acquired = 0;
	if (!isnan(release))
		wait += release;
	put(json, "class", json_string(name));
	put(json, "acquired_per_op", json_measure(acquired / ops));
	put(json, "contended_share", json_measure(contended / acquired));
	put(json, "wait_share", json_measure(wait / worker_ns));
	put(json, "acquire_share", json_measure(acquire / worker_ns));
	put(json, "hold_share", json_measure(hold / worker_ns));
	return json;
}

json_t *hit_ratio_json(const struct tally *tally)
{
	uint64_t hits, misses;

	tally_value(tally, "buffer_hits", LWSCALE_ALL, LWSCALE_ALL, &hits);
	tally_value(tally, "buffer_misses", LWSCALE_ALL, LWSCALE_ALL, &misses);
	if (!hits && !misses)
		return json_null();
	return json_real((double)hits / ((double)hits + (double)misses));
}
