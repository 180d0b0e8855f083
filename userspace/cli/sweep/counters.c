// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/sweep/internal.h"

json_t *counter_json(const struct tally *tally, const char *counter,
		     unsigned int lock_class, unsigned int mode)
{
	uint64_t value;

	if (!tally_value(tally, counter, lock_class, mode, &value))
		return json_null();
	return json_count(value);
}

void put_total(json_t *object, const struct tally *tally, const char *counter)
{
	put(object, counter,
	    counter_json(tally, counter, LWSCALE_ALL, LWSCALE_ALL));
}

json_t *totals_json(const struct sweep *sweep, const struct tally *tally)
{
	const struct lwscale_describe *counter;
	json_t *totals = json_object();

	for (unsigned int i = 0;
	     (counter = sweep_entry(sweep, LWSCALE_TABLE_COUNTERS, i)); i++)
		if (counter->type != LWSCALE_COUNTER_HISTOGRAM)
			put_total(totals, tally, counter->name);
	return totals;
}

/*
 * A counter that all workers share is the greatest in a run, and not the sum.
 * Repeats do add up, and ops over elapsed_ns must be a true rate.
 */
json_t *point_totals_json(const struct sweep *sweep, const struct point *point)
{
	json_t *totals = totals_json(sweep, &point->tally);
	const struct lwscale_describe *counter;

	for (unsigned int i = 0;
	     (counter = sweep_entry(sweep, LWSCALE_TABLE_COUNTERS, i)); i++)
		if (counter->flags & LWSCALE_COUNTER_OF_RUN &&
		    lookup(totals, counter->name))
			put(totals, counter->name,
			    json_count(point_total(point, counter->name)));
	return totals;
}

static json_t *buckets_json(const struct histogram *histogram)
{
	json_t *low = json_array(), *high = json_array(), *count = json_array();

	for (size_t i = 0; i < histogram->nr_buckets; i++) {
		append(low, json_count(histogram->buckets[i].low));
		append(high, json_count(histogram->buckets[i].high));
		append(count, json_count(histogram->buckets[i].count));
	}
	return json_pack("{so so so}", "low", low, "high", high, "count",
			 count);
}

static json_t *figure_json(const struct sweep *sweep,
			   const struct figure *figure)
{
	const struct lwscale_describe *lock_class;
	json_t *json = json_object();

	lock_class =
		sweep_entry(sweep, LWSCALE_TABLE_CLASSES, figure->lock_class);
	put(json, "counter", json_string(figure->counter->name));
	put(json, "class",
	    lock_class ? json_string(lock_class->name) : json_null());
	put(json, "mode",
	    figure->mode < ARRAY_SIZE(mode_names) ?
		    json_string(mode_names[figure->mode]) :
		    json_null());
	if (figure->counter->type == LWSCALE_COUNTER_HISTOGRAM)
		put(json, "buckets", buckets_json(&figure->histogram));
	else
		put(json, "value", json_count(figure->value));
	return json;
}

void put_figures(json_t *json, const struct sweep *sweep,
		 const struct tally *tally)
{
	json_t *breakdown = json_array(), *histograms = json_array();

	for (size_t i = 0; i < tally->count; i++) {
		const struct figure *figure = &tally->figures[i];

		/* Other keys are made of these. */
		if (!strcmp(figure->counter->name, INTERVALS_COUNTER) ||
		    !strcmp(figure->counter->name, UNWAITED_COUNTER))
			continue;
		if (figure->counter->type == LWSCALE_COUNTER_HISTOGRAM)
			append(histograms, figure_json(sweep, figure));
		else if (figure->lock_class != LWSCALE_ALL ||
			 figure->mode != LWSCALE_ALL)
			append(breakdown, figure_json(sweep, figure));
	}
	put(json, "breakdown", breakdown);
	put(json, "histograms", histograms);
}
