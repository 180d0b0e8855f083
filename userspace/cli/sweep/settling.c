// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include "userspace/cli/sweep/internal.h"

/* The parts of a run that are set against each other. */
#define BLOCKS 10

/* With many workers, a spinlock's back-off takes this long to find its level. */
#define MANY_WORKERS 8
#define BACKOFF_SETTLES_NS (300 * NS_PER_MS)

struct runs {
	const struct sweep *sweep;
	const struct lwscale_spec *spec;
	const struct repeat *repeats;
	unsigned int count;
	double (*blocks)[BLOCKS]; /* the operations of each repeat */
};

json_t *intervals_json(const struct repeat *repeat, uint64_t duration_ns)
{
	struct histogram ops = tally_histogram(&repeat->tally,
					       INTERVALS_COUNTER, LWSCALE_ALL,
					       LWSCALE_ALL);
	const struct bucket *bucket = ops.buckets;
	json_t *json = ops.samples ? json_array() : json_null();

	for (uint64_t at = 0; ops.samples && at < duration_ns;
	     at += ops.buckets->high - ops.buckets->low + 1) {
		bool counted = bucket < ops.buckets + ops.nr_buckets &&
			       bucket->low == at;

		append(json, json_count(counted ? bucket++->count : 0));
	}
	histogram_free(&ops);
	return json;
}

/* Returns false if the back end did not count them. */
static bool read_blocks(const struct runs *runs)
{
	bool counted = false;

	for (unsigned int i = 0; i < runs->count; i++) {
		json_t *intervals = intervals_json(&runs->repeats[i],
						   runs->spec->duration_ns),
		       *ops;
		size_t at, count = json_array_size(intervals);

		json_array_foreach(intervals, at, ops)
			runs->blocks[i][at * BLOCKS / count] +=
				json_number_value(ops);
		counted |= count;
		json_decref(intervals);
	}
	return counted;
}

static double add_up(const double *values, size_t count)
{
	double sum = 0;

	while (count--)
		sum += *values++;
	return sum;
}

/* For one run; NAN if it was not counted. */
static double mean_of(const struct runs *runs, const char *counter)
{
	double sum = 0;

	for (unsigned int i = 0; i < runs->count; i++)
		sum += tally_number(&runs->repeats[i].tally, counter,
				    LWSCALE_ALL, LWSCALE_ALL);
	return sum / runs->count;
}

static enum settling grade(double value, double rough, double unsettled)
{
	if (value > unsettled)
		return UNSETTLED;
	return value > rough ? ROUGH : SETTLED;
}

static enum settling worse(enum settling a, enum settling b)
{
	return a > b ? a : b;
}

/* All that varies in a model is the run's own doing, and more time would mend it. */
static enum settling grade_simulated(const struct runs *runs)
{
	double ops = 0, rise = 0, squares = 0, least = INFINITY, most = 0;
	double error, trend;

	for (unsigned int i = 0; i < runs->count; i++) {
		const double *block = runs->blocks[i];
		double all = add_up(block, BLOCKS);

		ops += all / runs->count;
		rise += (all - 2 * add_up(block, BLOCKS / 2)) / runs->count;
		least = fmin(least, all);
		most = fmax(most, all);
		/* From one block to the next, so that a trend is not taken for noise. */
		for (int at = 1; at < BLOCKS; at++)
			squares += pow(block[at] - block[at - 1], 2) / 2;
	}
	error = sqrt(squares / (runs->count * (BLOCKS - 1)) * BLOCKS) / ops;
	trend = fabs(rise) / (ops / 2);
	/* The halves differ by twice a run's error as a matter of course. */
	return worse(worse(grade(error, 0.03, 0.15),
			   grade(most / least, 1.1, 1.5)),
		     grade(trend, 0.05,
			   fmax(0.1, 4 * error / sqrt(runs->count))));
}

/* A real machine's speed wanders, so only a trend that the repeats share counts. */
static enum settling grade_measured(const struct runs *runs)
{
	double *first = xcalloc(runs->count, sizeof(*first)),
	       *second = xcalloc(runs->count, sizeof(*second));
	struct estimate trend;
	enum verdict verdict;

	for (unsigned int i = 0; i < runs->count; i++) {
		first[i] = add_up(runs->blocks[i], BLOCKS / 2) + 0.5;
		second[i] =
			add_up(runs->blocks[i] + BLOCKS / 2, BLOCKS / 2) + 0.5;
	}
	trend = ratio_paired(second, first, runs->count);
	verdict = ratio_verdict(trend, 0.1);
	free(second);
	free(first);
	return verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER ?
		       UNSETTLED :
		       SETTLED;
}

/* The rest look for what is too slow or too rare to show in a short run. */

static enum settling grade_backoff(const struct runs *runs)
{
	const struct lwscale_spec *spec = runs->spec;
	double asleep = mean_of(runs, "backoff_ns") /
			mean_of(runs, "elapsed_ns") / spec->workers;

	if (spec->workers < MANY_WORKERS ||
	    spec->warmup_ns + spec->duration_ns >= BACKOFF_SETTLES_NS)
		return SETTLED;
	return grade(asleep, 0, 0.005);
}

static enum settling grade_stalls(const struct runs *runs)
{
	uint64_t stall = spec_value(runs->spec, "stall", 0);
	double stalled_ns = mean_of(runs, "acquired") *
			    LWSCALE_STALL_PPB(stall) / 1e9 *
			    LWSCALE_STALL_NS(stall);

	if (!stall || stalled_ns <= 0.05 * mean_of(runs, "elapsed_ns"))
		return SETTLED;
	return grade(1 / sqrt(mean_of(runs, "stalls")), 0.05, 0.2);
}

static enum settling grade_time_slices(const struct runs *runs)
{
	double switches = mean_of(runs, "preemptions") +
			  mean_of(runs, "voluntary_switches");
	double extra_workers =
		(double)runs->spec->workers - runs->sweep->machine.nr_cpus;

	return extra_workers > 0 ?
		       grade(extra_workers / switches, 1.0 / 16, 1.0 / 4) :
		       SETTLED;
}

/* A lock that changed its mode just once or twice was still finding it. */
static enum settling grade_mode_changes(const struct runs *runs)
{
	double spreads = mean_of(runs, "spreads");

	return spreads > 0 && spreads < 3 ? ROUGH : SETTLED;
}

enum settling settling_of(const struct sweep *sweep,
			  const struct lwscale_spec *spec,
			  const struct repeat *repeats, unsigned int count)
{
	struct runs runs = { sweep, spec, repeats, count,
			     xcalloc(count, sizeof(*runs.blocks)) };
	enum settling settling =
		worse(worse(grade_backoff(&runs), grade_stalls(&runs)),
		      worse(grade_time_slices(&runs),
			    grade_mode_changes(&runs)));

	if (read_blocks(&runs))
		settling = worse(settling, !sweep->backend->on_host ?
						   grade_simulated(&runs) :
						   grade_measured(&runs));
	else if (!mean_of(&runs, "ops"))
		settling = UNSETTLED;
	free(runs.blocks);
	return settling;
}
