// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/report/report.h"

const char *const report_modes[] = { "exclusive", "shared" };

const struct distribution report_distributions[] = {
	{ "wait", "wait_histogram", "Waits" },
	{ "hold", "hold_histogram", "Holds" },
	{ "acquire", "acquire_histogram", "Acquire calls" },
};

static double number_of(const json_t *value)
{
	double number = json_number_value(value);

	return json_is_number(value) && number >= 0 && number <= 0x1p63 ?
		       number :
		       NAN;
}

double report_number(const json_t *object, const char *path)
{
	return number_of(lookup(object, path));
}

static double amount_of(const char *key, const json_t *value)
{
	uint64_t ppm;

	if (!strcmp(key, "rate") && json_is_string(value) &&
	    !lws_quantity_parse(QUANTITY_PERCENT, json_string_value(value),
				&ppm))
		return (double)ppm / 1e4;
	return number_of(value);
}

static void add_settings(json_t *all, const json_t *result, const json_t *point,
			 unsigned int kinds)
{
	json_t *settings = point_settings(point, kinds), *value;
	const char *key;

	json_object_foreach(settings, key, value) {
		char *text =
			setting_text(lookup(result, "param_types"), key, value);
		char *name = setting_option(key);

		if (!json_is_null(value) &&
		    (json_object_size(value) || !json_is_object(value)))
			put(all, name,
			    json_pack("{ss sb so}", "text", text, "workload",
				      kinds == SETTING_WORKLOAD, "number",
				      json_measure(amount_of(key, value))));
		free(name);
		free(text);
	}
	json_decref(settings);
}

json_t *report_settings(const json_t *result, const json_t *point,
			const json_t *swept, bool tuning)
{
	json_t *settings = json_object(), *tunables = json_object(), *tunable;
	const char *name;

	add_settings(settings, result, point, SETTING_WORKLOAD);
	add_settings(settings, result, point,
		     SETTING_LOCK | SETTING_WORKERS | SETTING_TIMING |
			     SETTING_PLACE | SETTING_METHOD);
	add_settings(tunables, result, point, SETTING_TUNABLE);
	json_object_foreach(tunables, name, tunable) {
		if (!json_object_get(swept, name))
			continue;
		if (tuning)
			json_object_set(settings, name, tunable);
		else
			put(lookup(settings, "lock"), "text",
			    json_sprintf("%s, %s %s",
					 report_setting(settings, "lock"), name,
					 string_at(tunable, "text")));
	}
	json_decref(tunables);
	return settings;
}

bool report_is_disturbed(const json_t *point)
{
	return json_array_size(lookup(point, "disturbed"));
}

const char *report_setting(const json_t *settings, const char *name)
{
	const json_t *setting = json_object_get(settings, name);

	return setting ? string_at(setting, "text") : "default";
}

static void add_buckets(struct histogram *histogram, const json_t *buckets)
{
	const json_t *lows = lookup(buckets, "low");
	const json_t *highs = lookup(buckets, "high");
	const json_t *counts = lookup(buckets, "count");

	for (size_t i = 0; i < json_array_size(counts); i++) {
		json_int_t low = json_integer_value(json_array_get(lows, i));
		json_int_t high = json_integer_value(json_array_get(highs, i));
		json_int_t count =
			json_integer_value(json_array_get(counts, i));

		/* histogram_quantile() multiplies the total by 1000. */
		if (low >= 0 && high >= low && count > 0 &&
		    count + histogram->samples < UINT64_MAX / 1024)
			histogram_add(histogram,
				      (struct bucket){ low, high, count });
	}
}

struct histogram report_histogram(const json_t *point, const char *counter,
				  const char *mode)
{
	json_t *all = lookup(point, "histograms"), *entry;
	struct histogram histogram = {};
	size_t i;

	json_array_foreach(all, i, entry)
		if (!strcmp(string_at(entry, "counter"), counter) &&
		    !strcmp(string_at(entry, "mode"), mode))
			add_buckets(&histogram, lookup(entry, "buckets"));
	return histogram;
}
