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

static struct text time_text(double ns)
{
	return quantity_format(QUANTITY_TIME, isnan(ns) ? 0 : (uint64_t)ns);
}

static char *value_text(const json_t *value, bool is_time)
{
	double chance = report_number(value, "probability");

	if (json_is_string(value))
		return must(strdup(json_string_value(value)));
	if (json_is_boolean(value))
		return must(strdup(json_is_true(value) ? "on" : "off"));
	if (json_is_number(value) && is_time)
		return must(strdup(time_text(number_of(value)).s));
	if (json_is_number(value))
		return xasprintf("%.15g", json_number_value(value));
	if (chance == 0)
		return must(strdup("0"));
	if (chance > 0)
		return xasprintf("%.9g:%s", chance,
				 time_text(report_number(value, "time_ns")).s);
	return must(json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS));
}

static void add_setting(json_t *settings, const char *key, const json_t *value,
			bool workload)
{
	char *name, *text;
	json_t *setting;

	if (!value || json_is_null(value) ||
	    (json_is_object(value) && !json_object_size(value)))
		return;
	name = param_key_option(key);
	if (json_is_integer(value) && json_integer_value(value) >= 0 &&
	    param_key_is_size(key))
		text = must(strdup(quantity_format(QUANTITY_BYTES,
						   json_integer_value(value))
					   .s));
	else
		text = value_text(value, param_key_is_time(key));
	setting = json_pack("{ss sb}", "text", text, "workload", workload);
	put(setting, "number", json_measure(number_of(value)));
	put(settings, name, setting);
	free(text);
	free(name);
}

json_t *report_settings(const json_t *point)
{
	static const char *const keys[] = {
		"lock",	       "workers",   "backend",	"timing",
		"isolation",   "placement", "mem_node", "window_ns",
		"duration_ns", "verify",
	};
	json_t *settings = json_object(), *params = lookup(point, "params");
	const char *key;
	json_t *value;

	add_setting(settings, "scenario", lookup(point, "scenario"), true);
	json_object_foreach(params, key, value)
		add_setting(settings, key, value, true);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		add_setting(settings, keys[i], lookup(point, keys[i]), false);
	/* Each point then took as long as it needed, which is no setting. */
	if (json_is_true(lookup(point, "auto_duration")))
		json_object_del(settings, "duration");
	return settings;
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
