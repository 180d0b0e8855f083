// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"

#define RATES_KEY "ops-per-sec"

/* Its trace or its script need not be one that this run has. */
static char *put_setting(json_t *point, const struct sweep *sweep,
			 const char *key, const char *text)
{
	const struct lwscale_describe *param;
	uint64_t axis, value = 0;
	char *error = axis_choose(sweep, key, &axis);
	bool is_name;

	if (error)
		return error;
	param = sweep->axes[axis].param;
	is_name = param->type == LWSCALE_PARAM_DATA;
	if (!is_name)
		error = axis_parse(sweep, axis, text, &value);
	put(axis < AXIS_PARAMS ? point : lookup(point, "params"),
	    param_key(param).s,
	    is_name ? json_string(text) : param_json(sweep->lws, param, value));
	return error;
}

static char *put_rate(json_t *point, const char *text)
{
	uint64_t rate;

	if (is_digit_group(text) ||
	    lws_quantity_parse(QUANTITY_RATE, text, &rate) || rate > INT64_MAX)
		return xasprintf(
			RATES_KEY
			" '%s': expected a whole number of operations a second, such as 8354 or 1.22M, with no comma in it",
			text);
	put(point, "ops_per_sec",
	    json_pack("{so}", "median", json_count(rate)));
	return NULL;
}

/* A key has one value for all the @points, or one for each. */
static char *read_curve_entry(json_t *points, const struct sweep *sweep,
			      const struct ini_entry *entry)
{
	struct names values = names_split(entry->value, ',');
	bool is_label = !strcmp(entry->key, "label");
	char *error = NULL;
	json_t *point;
	size_t i;

	if (!is_label && values.count != 1 &&
	    values.count != json_array_size(points))
		error = xasprintf(
			"'%s' has %zu values and '" RATES_KEY
			"' has %zu; give one for each point, or one for all, "
			"and no commas within a number",
			entry->key, values.count, json_array_size(points));
	for (i = 0; !error && (point = json_array_get(points, i)); i++) {
		const char *text = values.words[i % values.count];

		if (is_label)
			put(point, "label", json_string(entry->value));
		else if (!strcmp(entry->key, RATES_KEY))
			error = put_rate(point, text);
		else
			error = put_setting(point, sweep, entry->key, text);
	}
	names_free(&values);
	return error;
}

/* Two points with the same settings come of a figure such as 248,374. */
static bool has_twins(const json_t *points)
{
	json_t *seen = json_object(), *point;
	size_t i, count;

	json_array_foreach(points, i, point) {
		json_t *settings = point_settings(point, ~0U);
		char *key = must(json_dumps(settings, JSON_COMPACT));

		put(seen, key, settings);
		free(key);
	}
	count = json_object_size(seen);
	json_decref(seen);
	return count < i;
}

static void add_curve(json_t *all, const struct study *study,
		      const struct ini_section *section)
{
	const char *origin = study_origin(study, section->line);
	struct names rates =
		names_split(section_get(section, RATES_KEY, ""), ',');
	json_t *points = json_array();

	if (!lws_ini_entry(section, RATES_KEY) ||
	    !lws_ini_entry(section, "workers") ||
	    !lws_ini_entry(section, "lock") ||
	    !lws_ini_entry(study->head, "source"))
		die_at(origin, STATUS_USAGE,
		       "a published curve needs 'lock', 'workers' and '" RATES_KEY
		       "', and a 'source' in [study]");
	if (json_array_size(all) + rates.count > MAX_POINTS)
		die_at(origin, STATUS_USAGE,
		       "a study may have %d published points", MAX_POINTS);
	for (size_t i = 0; i < rates.count; i++)
		append(points, json_pack("{s{}}", "params"));
	for (size_t i = 0; i < section->nr_entries; i++)
		die_if(study_origin(study, section->entries[i].line),
		       read_curve_entry(points, study->sweeps,
					&section->entries[i]));
	if (has_twins(points))
		die_at(origin, STATUS_USAGE,
		       "two points of this curve have the same settings; a comma divides points, so write 248374 and not 248,374");
	json_array_extend(all, points);
	json_decref(points);
	names_free(&rates);
}

json_t *study_published_json(const struct study *study)
{
	json_t *all = json_array();

	for (size_t i = 0; i < study->file.nr_sections; i++)
		if (section_is(&study->file.sections[i], "published"))
			add_curve(all, study, &study->file.sections[i]);
	return all;
}
