// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>

#include "userspace/cli/sweep/internal.h"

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

/* Unlike fmin(), this leaves an unknown value unknown. */
static double at_most(double value, double limit)
{
	return value > limit ? limit : value;
}

/* Exact, and NAN for a rival. */
static double waiting_ns(const struct tally *tally, unsigned int lock_class)
{
	return tally_number(tally, "wait_ns", lock_class, LWSCALE_ALL) +
	       fmax(tally_number(tally, "release_wait_ns", lock_class,
				 LWSCALE_ALL),
		    0);
}

/* The workers' time, and how much of it all classes together take. */
struct budget {
	double whole;
	double waiting;
	double unwaited; /* the rest of acquiring, as the samples have it */
};

static json_t *class_json(const struct tally *tally, unsigned int index,
			  const char *name, const struct budget *budget)
{
	double ops = tally_number(tally, "ops", LWSCALE_ALL, LWSCALE_ALL);
	double acquired =
		fmax(tally_number(tally, "acquired", index, LWSCALE_ALL), 0);
	double contended = tally_number(tally, "contended", index, LWSCALE_ALL);
	/* What is sampled must fit into the time that the waits have left. */
	double fit =
		fmin((budget->whole - budget->waiting) / budget->unwaited, 1);
	double wait = waiting_ns(tally, index) / budget->whole;
	double acquire =
		fmax(wait, 0) +
		fit * acquisitions_unwaited_ns(tally, index) / budget->whole;
	double hold =
		sampled_total(tally, "hold_histogram", index) / budget->whole;
	json_t *json = json_object();

	if (isnan(acquire) && contended > 0)
		acquire = wait;
	put(json, "class", json_string(name));
	put(json, "acquired_per_op", json_measure(acquired / ops));
	put(json, "contended_share",
	    json_measure(at_most(contended / acquired, 1)));
	put(json, "wait_share", json_measure(wait));
	put(json, "acquire_share", json_measure(at_most(acquire, 1)));
	put(json, "hold_share",
	    json_measure(at_most(hold, 1 - fmin(fmax(acquire, 0), 1))));
	return json;
}

json_t *classes_json(const struct tally *tally, const struct names *names,
		     double worker_ns)
{
	struct budget budget = {};
	json_t *classes = json_array();

	for (unsigned int i = 0; i < names->count; i++) {
		budget.waiting += fmax(waiting_ns(tally, i), 0);
		budget.unwaited += fmax(acquisitions_unwaited_ns(tally, i), 0);
	}
	/* The clock of waits is not that of the run, and they may disagree a little. */
	budget.whole = fmax(worker_ns, budget.waiting);
	for (unsigned int i = 0; i < names->count; i++)
		append(classes, class_json(tally, i, names->words[i], &budget));
	return classes;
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
