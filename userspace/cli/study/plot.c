// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"

#define PLOT_KEYS "x|series|show|sweep"
#define PIN "at."

/* The last, unless the section names another. */
static size_t find_sweep(const struct study *study,
			 const struct ini_section *section)
{
	const struct ini_entry *entry = lws_ini_entry(section, "sweep");

	for (size_t i = 0; entry && i < study->sweep_names.count; i++)
		if (!strcasecmp(study->sweep_names.words[i], entry->value))
			return i;
	if (entry)
		die_at(study_origin(study, entry->line), STATUS_USAGE,
		       "there is no [sweep %s]", entry->value);
	return study->sweep_names.count - 1;
}

/* A point scores one for each pin that it has. */
static char *read_plot_entry(const struct sweep *sweep,
			     const struct ini_entry *entry,
			     unsigned int *scores)
{
	uint64_t axis, value;
	char *error;

	if (!strcmp(entry->key, "x") || !strcmp(entry->key, "series"))
		return axis_choose(sweep, entry->value, &axis);
	if (!strcmp(entry->key, "show"))
		return choose(PLOT_NAMES, "plot", entry->value, NULL);
	if (strncmp(entry->key, PIN, strlen(PIN)) != 0)
		return choose(PLOT_KEYS, "key", entry->key, NULL);
	error = axis_choose(sweep, entry->key + strlen(PIN), &axis) ?:
			axis_pick(sweep, axis, entry->value, &value);
	for (size_t i = 0; !error && i < sweep->nr_points; i++)
		scores[i] += point_value(sweep, &sweep->points[i], axis) ==
			     value;
	return error;
}

/* The index, in the result, of the last finished point of @chosen with the best score. */
static json_t *leading_point(const struct study *study, size_t chosen,
			     const unsigned int *scores)
{
	size_t index = 0, found = SIZE_MAX;
	unsigned int best = 0;

	for (size_t s = 0; s <= chosen; s++) {
		for (size_t i = 0; i < study->sweeps[s].nr_points; i++) {
			if (!study->sweeps[s].points[i].nr_repeats)
				continue;
			if (s == chosen && scores[i] >= best) {
				best = scores[i];
				found = index;
			}
			index++;
		}
	}
	return found == SIZE_MAX ? json_null() : json_count(found);
}

json_t *study_plot_json(const struct study *study)
{
	const struct ini_section *section =
		lws_ini_section(&study->file, "plot", "");
	const char *x = section_get(section, "x", NULL),
		   *series = section_get(section, "series", NULL);
	const struct sweep *sweep;
	unsigned int *scores;
	json_t *json;

	if (!section)
		return json_null();
	if (x && series && !strcmp(x, series))
		die_at(study_origin(study, section->line), STATUS_USAGE,
		       "'x' and 'series' both name %s; give two settings", x);
	sweep = &study->sweeps[find_sweep(study, section)];
	scores = xcalloc(sweep->nr_points + 1, sizeof(*scores));
	for (size_t i = 0; i < section->nr_entries; i++)
		die_if(study_origin(study, section->entries[i].line),
		       read_plot_entry(sweep, &section->entries[i], scores));
	json = json_pack("{ss? ss? ss? so}", "x", x, "series", series, "show",
			 section_get(section, "show", NULL), "point",
			 leading_point(study, sweep - study->sweeps, scores));
	free(scores);
	return json;
}
