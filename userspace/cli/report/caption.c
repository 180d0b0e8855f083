// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/plot.h"

/* @all has an object of the texts of each setting's values. */
static void add_value(json_t *all, const char *name, const char *text)
{
	if (!json_object_get(all, name))
		put(all, name, json_object());
	put(json_object_get(all, name), text, json_null());
}

static void add_point(json_t *all, const struct report_point *point)
{
	json_t *settings = point_settings(point->json, ~0U), *value;
	const char *key;

	if (json_is_true(lookup(point->json, "auto_duration")))
		put(settings, "duration_ns", json_string("until settled"));
	put(settings, "repeats", copy_at(point->json, "repeats"));
	put(settings, "seed", copy_at(point->json, "seed"));
	if (!lookup(point->json, "offered"))
		json_object_del(settings, "rate");
	json_object_foreach(settings, key, value) {
		char *name = setting_option(key),
		     *text = setting_text(lookup(point->file->result,
						 "param_types"),
					  key, value);

		if (!json_is_null(value))
			add_value(all, name, text);
		free(text);
		free(name);
	}
	json_decref(settings);
}

static void add_environment(json_t *all, const json_t *result)
{
	const char *kernel = text_at(result, "environment.kernel");

	if (text_at(result, "environment.postgres"))
		add_value(all, "PostgreSQL",
			  text_at(result, "environment.postgres"));
	if (kernel && !lookup(result, "environment.machine"))
		add_value(all, "Linux", kernel);
	add_value(all, "lwscale", string_at(result, "environment.version"));
}

char *panel_caption(const struct panel *panel)
{
	json_t *all = json_object(), *values, *nothing;
	struct names phrases = {};
	const char *name, *text;
	char *caption;

	/* A curve with a label is of some other load, which only the finding describes. */
	if (!strcmp(panel->timing, PUBLISHED) &&
	    lookup(panel->series->points->json, "label")) {
		json_decref(all);
		return xasprintf("%s",
				 text_at(panel->file->result, "study.finding") ?:
					 "");
	}
	for_each_point(point, panel)
		add_point(all, point);
	if (strcmp(panel->timing, PUBLISHED) != 0)
		add_environment(all, panel->file->result);
	json_object_foreach(all, name, values) {
		struct names texts = {};
		char *list;

		json_object_foreach(values, text, nothing)
			names_add(&texts, text);
		list = names_join(&texts, ", ");
		names_addf(&phrases, "%s %s", name, list);
		free(list);
		names_free(&texts);
	}
	caption = names_join(&phrases, "; ");
	names_free(&phrases);
	json_decref(all);
	return caption;
}
