// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include "userspace/cli/sweep/internal.h"

static json_t *median_json(const struct tally *tally, const char *counter)
{
	struct histogram histogram;
	json_t *median;

	histogram = tally_histogram(tally, counter, LWSCALE_ALL, LWSCALE_ALL);
	median = histogram_quantile_json(&histogram, 500, 0);
	histogram_free(&histogram);
	return median;
}

static double total(const struct repeat *repeat, const char *counter)
{
	uint64_t value;

	tally_value(&repeat->tally, counter, LWSCALE_ALL, LWSCALE_ALL, &value);
	return (double)value;
}

static double per_second(const struct repeat *repeat, double ops)
{
	return ops * 1e9 / total(repeat, "elapsed_ns");
}

static double throughput(const struct repeat *repeat)
{
	return per_second(repeat, total(repeat, "ops"));
}

static double min_share(const struct repeat *repeat, uint32_t workers)
{
	double least = INFINITY;

	for (uint32_t i = 0; i < workers; i++)
		least = fmin(least, (double)repeat->worker_ops[i]);
	return least * workers / total(repeat, "ops");
}

struct estimate point_rate(const struct point *point)
{
	double samples[MAX_REPEATS];

	for (unsigned int i = 0; i < point->nr_repeats; i++)
		samples[i] = throughput(&point->repeats[i]);
	return estimate_finite(samples, point->nr_repeats);
}

/* Summing the repeats first would hide starvation that moves about. */
static json_t *min_share_json(const struct point *point, uint32_t workers)
{
	double samples[MAX_REPEATS];

	for (unsigned int i = 0; i < point->nr_repeats; i++)
		samples[i] = min_share(&point->repeats[i], workers);
	return json_measure(estimate_finite(samples, point->nr_repeats).median);
}

/* @sockets has the socket of each worker. */
static json_t *socket_json(const struct point *point,
			   const unsigned int *sockets, uint32_t workers,
			   unsigned int socket)
{
	double samples[MAX_REPEATS];
	json_t *json = json_object();
	uint32_t members = 0;

	for (uint32_t w = 0; w < workers; w++)
		members += sockets[w] == socket;
	for (unsigned int i = 0; i < point->nr_repeats; i++) {
		const struct repeat *repeat = &point->repeats[i];
		uint64_t ops = 0;

		for (uint32_t w = 0; w < workers; w++)
			if (sockets[w] == socket)
				ops += repeat->worker_ops[w];
		samples[i] = per_second(repeat, (double)ops);
	}
	put(json, "socket", json_count(socket));
	put(json, "workers", json_count(members));
	put(json, "ops_per_sec",
	    estimate_json(estimate_finite(samples, point->nr_repeats)));
	return json;
}

static void put_places(json_t *json, const struct sweep *sweep,
		       const struct point *point,
		       const struct lwscale_spec *spec)
{
	unsigned int *sockets = xcalloc(spec->workers, sizeof(*sockets));
	json_t *cpus = json_array(), *by_socket = json_array();
	hwloc_bitmap_t used = must(hwloc_bitmap_alloc());

	for (uint32_t w = 0; w < spec->workers; w++) {
		append(cpus, json_count(spec->cpus[w]));
		sockets[w] = machine_socket(&sweep->machine, spec->cpus[w]);
		hwloc_bitmap_set(used, sockets[w]);
	}
	for (int s = hwloc_bitmap_first(used); s >= 0;
	     s = hwloc_bitmap_next(used, s))
		append(by_socket,
		       socket_json(point, sockets, spec->workers, s));
	put(json, "cpus", cpus);
	put(json, "sockets", by_socket);
	hwloc_bitmap_free(used);
	free(sockets);
}

/* The events and the noise of @count repeats together. */
static void put_observed(json_t *json, const struct sweep *sweep,
			 const struct lwscale_spec *spec,
			 const struct repeat *repeats, unsigned int count)
{
	const struct events *events = &sweep->events;
	struct event_total *totals = xcalloc(events->count, sizeof(*totals));
	uint64_t ops = 0;

	for (unsigned int r = 0; r < count; r++) {
		ops += (uint64_t)total(&repeats[r], "ops");
		for (size_t i = 0; i < events->count; i++)
			event_total_merge(&totals[i], &repeats[r].events[i]);
	}
	events_put(json, events, totals, ops);
	noise_put(json, sweep, spec, repeats, count);
	free(totals);
}

static void put_intervals(json_t *json, const struct repeat *repeat,
			  uint64_t duration_ns)
{
	json_t *counts = intervals_json(repeat, duration_ns), *ops;
	size_t i, count = json_array_size(counts);
	json_t *rates = count ? json_array() : json_null();

	json_array_foreach(counts, i, ops)
		append(rates, json_measure(round(json_number_value(ops) * 1e9 *
						 (double)count /
						 (double)duration_ns)));
	put(json, "interval_ops", counts);
	put(json, "interval_ops_per_sec", rates);
}

static json_t *run_json(const struct sweep *sweep, const struct repeat *repeat,
			const struct lwscale_spec *spec)
{
	json_t *json = json_object(), *acquired = json_object();
	json_t *worker_ops = json_array();

	for (unsigned int mode = 0; mode < ARRAY_SIZE(mode_names); mode++)
		put(acquired, mode_names[mode],
		    counter_json(&repeat->tally, "acquired", LWSCALE_ALL,
				 mode));
	for (uint32_t i = 0; i < spec->workers; i++)
		append(worker_ops, json_count(repeat->worker_ops[i]));

	put(json, "seed", json_count(repeat->seed));
	put_total(json, &repeat->tally, "ops");
	put_total(json, &repeat->tally, "elapsed_ns");
	put(json, "acquired", acquired);
	put(json, "worker_ops", worker_ops);
	put(json, "min_share", json_measure(min_share(repeat, spec->workers)));
	put(json, "wait_ns", or_null(repeat->waits));
	put(json, "latency_ns", or_null(repeat->latency));
	put_intervals(json, repeat, spec->duration_ns);
	put(json, "counters", totals_json(sweep, &repeat->tally));
	put_observed(json, sweep, spec, repeat, 1);
	put(json, "regions", or_null(repeat->regions));
	return json;
}

static void put_summary(json_t *json, const struct point *point,
			uint32_t workers)
{
	const struct tally *tally = &point->tally;
	json_t *achieved = json_object();

	put(achieved, "hold_ns", median_json(tally, "hold_histogram"));
	put(achieved, "think_ns", median_json(tally, "think_histogram"));

	put(json, "ops_per_sec", estimate_json(point_rate(point)));
	put(json, "ratio", estimate_json(estimate_median(NULL, 0)));
	put(json, "latency_ratio", estimate_json(estimate_median(NULL, 0)));
	put(json, "verdict", json_null());
	put(json, "verdict_cause", json_null());
	put(json, "latency_ns", latency_json(tally));
	put(json, "cpu_ns_per_op",
	    json_measure(
		    tally_number(tally, "cpu_ns", LWSCALE_ALL, LWSCALE_ALL) /
		    tally_number(tally, "ops", LWSCALE_ALL, LWSCALE_ALL)));
	put(json, "wait_ns", tally_percentiles_json(tally, "wait_histogram"));
	put(json, "hold_ns", tally_percentiles_json(tally, "hold_histogram"));
	put(json, "acquire_ns",
	    tally_percentiles_json(tally, "acquire_histogram"));
	put(json, "acquisition_ns", acquisitions_json(tally));
	put(json, "achieved", achieved);
	put(json, "min_share", min_share_json(point, workers));
	put_total(json, tally, "preemptions");
	put_total(json, tally, "holder_preemptions");
	put_total(json, tally, "violations");
}

static void put_classes(json_t *json, const struct sweep *sweep,
			const struct point *point, uint32_t workers)
{
	const struct lwscale_describe *lock_class;
	struct names names = {};

	while ((lock_class =
			sweep_entry(sweep, LWSCALE_TABLE_CLASSES, names.count)))
		names_add(&names, lock_class->name);
	put(json, "classes",
	    classes_json(&point->tally, &names,
			 point_worker_ns(point, workers)));
	names_free(&names);
}

/* A share of saturation is only as good as the runs that found the saturation. */
static void inherit_causes(json_t *json)
{
	json_t *marks = json_array();
	struct names causes = {};

	point_add_causes(&causes, json);
	point_add_causes(&causes, lookup(json, "offered.saturation"));
	for (size_t i = 0; i < causes.count; i++)
		append(marks, json_string(causes.words[i]));
	put(json, "disturbed", marks);
	names_free(&causes);
}

json_t *point_json(const struct sweep *sweep, const struct point *point)
{
	json_t *json = json_object(), *runs = json_array();
	struct point_spec run;

	point_spec(sweep, point, &run);
	for (unsigned int i = 0; i < point->nr_repeats; i++)
		append(runs, run_json(sweep, &point->repeats[i], &run.spec));

	put(json, "backend", json_string(sweep->backend->name));
	put(json, "timing", json_string(sweep->backend->timing()));
	put_settings(json, sweep, point, &run.spec);
	put(json, "offered", rate_json(sweep, point, &run.spec));
	put_summary(json, point, run.spec.workers);
	put(json, "hit_ratio", hit_ratio_json(&point->tally));
	put_classes(json, sweep, point, run.spec.workers);
	put(json, "lines", lines_json(point, run.spec.workers));
	put(json, "counters", point_totals_json(sweep, point));
	put_observed(json, sweep, &run.spec, point->repeats, point->nr_repeats);
	inherit_causes(json);
	put_places(json, sweep, point, &run.spec);
	put(json, "runs", runs);
	put_figures(json, sweep, &point->tally);
	free(run.cpus);
	return json;
}

/* Repeats are paired: they had the same seed, and ran close together. */
static void put_ratio(json_t *json, const json_t *baseline)
{
	judge_points(json, json, baseline, true, LEAST_EFFECT);
	if (json == baseline) {
		put(json, "verdict", json_null());
		put(json, "verdict_cause", json_null());
	}
}

json_t *result_json(const struct sweep *sweep, json_t *environment)
{
	json_t *json = json_object(), *results = json_array();
	json_t **points = xcalloc(sweep->nr_points, sizeof(json_t *));
	bool interrupted = false;

	for (size_t i = 0; i < sweep->nr_points; i++) {
		const struct point *point = &sweep->points[i];

		interrupted |= point->nr_repeats < sweep->repeats;
		if (!point->nr_repeats)
			continue;
		points[i] = point_json(sweep, point);
		append(results, points[i]);
	}
	for (size_t i = 0; i < sweep->nr_points; i++) {
		const struct point *baseline = sweep->points[i].baseline;

		if (points[i] && baseline && baseline->nr_repeats)
			put_ratio(points[i], points[baseline - sweep->points]);
	}
	free(points);
	put(json, "format", json_integer(RESULT_FORMAT));
	put(json, "environment", environment);
	put(json, "interrupted", json_boolean(interrupted));
	put(json, "param_types", param_types_json(sweep));
	put(json, "results", results);
	return json;
}
