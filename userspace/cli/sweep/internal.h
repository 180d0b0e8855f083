/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What only the files of this folder need of each other. */
#ifndef LWSCALE_CLI_SWEEP_INTERNAL_H
#define LWSCALE_CLI_SWEEP_INTERNAL_H

#include <jansson.h>

#include "userspace/cli/sweep/sweep.h"

/* observe.c: all that watches the measured time of a run, through liblwscale's hooks. */

/* Of one run. */
struct observer {
	struct sweep *sweep;
	struct progress *progress;
	uint32_t workers;
	hwloc_bitmap_t cpus;
	struct noise_sample before, after;
	struct event_counter *counters; /* worker by worker */
	json_t *regions;
	char *error; /* why a hook ended the run */
};

/* Acts on --events, --control and --addresses. May die. */
void observe_plan(struct sweep *sweep, const struct options *options);

/* Sets the hooks and the context of @spec. */
void observer_init(struct observer *observer, struct sweep *sweep,
		   struct lwscale_spec *spec, struct progress *progress);
void observer_free(struct observer *observer);

/* After a run that succeeded. */
void observer_tally(const struct observer *observer, struct tally *run);
void observer_report(const struct observer *observer, struct repeat *repeat,
		     const char *label);

/* noise.c: a point's noise, and whether that is enough to distrust the point. */

/* Sums over the repeats. What was not taken is NAN, and flags nothing. */
struct noise {
	bool oversubscribed;
	double duration_ns;
	double elapsed_ns;
	double overlap_ns;
	double cpu_ns; /* of which the next two are parts */
	double others_ns;
	double stolen_ns;
	double resolution_ns; /* by how much those two may be out */
	double throttled_ns;
	double preemptions;
	double interrupts;
	double device_interrupts;
	double windows;
	double windows_missed;
	double slow_wakeups; /* those that User-mode Linux made */
	bool unsettled;
};

/* The names of what disturbed a point, as an array. */
json_t *noise_causes(const struct noise *noise);

/* Adds "noise" and "disturbed" to @json, for @count repeats of @spec. */
void noise_put(json_t *json, const struct sweep *sweep,
	       const struct lwscale_spec *spec, const struct repeat *repeats,
	       unsigned int count);

/* Whether @repeat was disturbed, and only by what another try might escape. */
bool noise_may_pass(const struct sweep *sweep, const struct lwscale_spec *spec,
		    const struct repeat *repeat);

/* settling.c: whether runs were long enough to measure a steady state. See docs/results.md. */

#define INTERVALS_COUNTER "ops_by_interval"

/* From best to worst. */
enum settling {
	SETTLED,
	ROUGH, /* fit to report, though a longer run would be better */
	UNSETTLED,
};

enum settling settling_of(const struct sweep *sweep,
			  const struct lwscale_spec *spec,
			  const struct repeat *repeats, unsigned int count);

/* A run's operations in each equal part of its measured time; null if not counted. */
json_t *intervals_json(const struct repeat *repeat, uint64_t duration_ns);

/*
 * percentiles.c: how long operations and acquisitions took. Every wait is timed, while other
 * acquisitions are only sampled, so the two are put together here.
 */

#define UNWAITED_COUNTER "unwaited_histogram"

/* The percentiles and the mean of whole operations. */
json_t *latency_json(const struct tally *tally);

/* Percentiles for each mode. */
json_t *acquisitions_json(const struct tally *tally);

/* The time in a class's acquire calls that was not seen as a wait; NAN without samples. */
double acquisitions_unwaited_ns(const struct tally *tally,
				unsigned int lock_class);

/* point_settings.c: what a point was run with, as a result states it. */

void put_settings(json_t *json, const struct sweep *sweep,
		  const struct point *point, const struct lwscale_spec *spec);

/* The type of each parameter and tunable, by its key. */
json_t *param_types_json(const struct sweep *sweep);

/* counters.c: the back end's counters and histograms, as a result states them. */

/* Null if it was not counted. */
json_t *counter_json(const struct tally *tally, const char *counter,
		     unsigned int lock_class, unsigned int mode);

/* Adds @counter, over all classes and modes, under its own name. */
void put_total(json_t *object, const struct tally *tally, const char *counter);

/* Every counter that the scenario knows, so that all points have the same. */
json_t *totals_json(const struct sweep *sweep, const struct tally *tally);
json_t *point_totals_json(const struct sweep *sweep, const struct point *point);

/* Adds what was counted by lock class and mode, and all histograms. */
void put_figures(json_t *json, const struct sweep *sweep,
		 const struct tally *tally);

/* classes.c: where a point's time went, by lock class. */

/*
 * A result's "classes", for those of these @names. @worker_ns is the time for
 * which all workers counted, in all the repeats of @tally.
 */
json_t *classes_json(const struct tally *tally, const struct names *names,
		     double worker_ns);

json_t *hit_ratio_json(const struct tally *tally);

/* lines.c: the most contended cache lines, which only a simulation can name. */

/* Those of the last run, for struct repeat; NULL unless @lws is sim. */
json_t *lines_collect(struct lwscale *lws);

/* The worst of all repeats together, as the result has them; or null. */
json_t *lines_json(const struct point *point, uint32_t workers);

#endif
