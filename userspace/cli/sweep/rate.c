// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/internal.h"

/* A run that ends with more than this share of its operations overdue has fallen behind. */
#define TOLERATED_BACKLOG 0.01

/* Returns sweep->nr_axes if the scenario has none. */
static unsigned int rate_axis(const struct sweep *sweep)
{
	unsigned int axis = AXIS_PARAMS;

	while (axis < sweep->nr_axes &&
	       sweep->axes[axis].param->type != LWSCALE_PARAM_RATE)
		axis++;
	return axis;
}

void rate_plan_saturations(struct sweep *sweep, const bool *wanted)
{
	unsigned int axis = rate_axis(sweep);
	struct point **by_number;
	uint64_t greatest;

	if (axis == sweep->nr_axes)
		return;
	greatest = axis_greatest(&sweep->axes[axis]);
	by_number = xcalloc(sweep->nr_points, sizeof(struct point *));
	sweep->saturations =
		xcalloc(sweep->nr_points, sizeof(*sweep->saturations));
	for (size_t i = 0; i < sweep->nr_points; i++) {
		struct point *point = &sweep->points[i];
		size_t number;

		if (!wanted[i] ||
		    !(point_value(sweep, point, axis) & RATE_IS_SHARE))
			continue;
		number = point_number_with(sweep, point->baseline ?: point,
					   axis, greatest);
		if (!by_number[number]) {
			by_number[number] =
				&sweep->saturations[sweep->nr_saturations++];
			by_number[number]->number = number;
			by_number[number]->saturates = true;
		}
		point->saturation = by_number[number];
	}
	free(by_number);
}

static double share_of(uint64_t value)
{
	return (double)(value - RATE_IS_SHARE) / 1e6;
}

/*
 * Saturation is measured at the greatest rate, and not without one, so that it pays for
 * the same timing of every operation. pgbench times them all in any case.
 */
uint64_t rate_resolve(const struct sweep *sweep, const struct point *point,
		      unsigned int axis)
{
	uint64_t value = point_value(sweep, point, axis),
		 most = sweep->axes[axis].param->max;
	double rate;

	if (!(value & RATE_IS_SHARE))
		return value;
	if (point->saturates && !strcmp(sweep->scenario->name, "sql"))
		return 0;
	if (!point->saturation || !point->saturation->nr_repeats)
		return most;
	rate = share_of(value) * point_rate(point->saturation).median;
	return llround(fmin(fmax(rate, 1), (double)most));
}

/* The root allows for the queue that a short run may end with by chance. */
static bool fell_behind(const struct repeat *repeat)
{
	double ops =
		tally_number(&repeat->tally, "ops", LWSCALE_ALL, LWSCALE_ALL);

	return tally_number(&repeat->tally, "backlog", LWSCALE_ALL,
			    LWSCALE_ALL) > TOLERATED_BACKLOG * ops + sqrt(ops);
}

static json_t *saturation_json(const struct sweep *sweep,
			       const struct point *saturation)
{
	json_t *whole = point_json(sweep, saturation);
	json_t *json = json_pack("{sO sO sO}", "lock", lookup(whole, "lock"),
				 "ops_per_sec", lookup(whole, "ops_per_sec"),
				 "disturbed", lookup(whole, "disturbed"));

	json_decref(whole);
	return json;
}

json_t *rate_json(const struct sweep *sweep, const struct point *point,
		  const struct lwscale_spec *spec)
{
	uint64_t rate = spec_value(spec, "rate", 0);
	unsigned int behind = 0;
	json_t *json;

	if (!rate)
		return json_null();
	for (unsigned int i = 0; i < point->nr_repeats; i++)
		behind += fell_behind(&point->repeats[i]);
	json = json_pack("{so sb sn sn}", "ops_per_sec", json_count(rate),
			 "sustained", 2 * behind < point->nr_repeats, "share",
			 "saturation");
	if (point->saturation) {
		put(json, "share",
		    json_real(share_of(
			    point_value(sweep, point, rate_axis(sweep)))));
		put(json, "saturation",
		    saturation_json(sweep, point->saturation));
	}
	return json;
}
