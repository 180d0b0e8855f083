// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

/* Workers beyond this many took turns, which a reader of the plot must know. */
static size_t cpus_used(const struct report_file *file)
{
	json_t *points = lookup(file->result, "results"), *point, *cpu;
	json_t *seen = json_object();
	size_t i, w, count;

	json_array_foreach(points, i, point)
		json_array_foreach(lookup(point, "cpus"), w, cpu)
			put(seen, text_printf("%.0f", json_number_value(cpu)).s,
			    json_null());
	count = json_object_size(seen);
	json_decref(seen);
	return count;
}

/* An object with the tunables that have several values among the @points that have them. */
static json_t *swept_tunables(const json_t *points)
{
	json_t *list = json_array(), *swept = json_object(), *varying, *value;
	const char *key;
	size_t i;

	json_array_foreach(points, i, value)
		append(list, point_settings(value, SETTING_TUNABLE));
	varying = settings_varying(list);
	json_object_foreach(varying, key, value) {
		char *option = setting_option(key);

		put(swept, option, json_true());
		free(option);
	}
	json_decref(varying);
	json_decref(list);
	return swept;
}

static bool names_tunable(const struct axes *axes, const json_t *tunables)
{
	return json_object_get(tunables, axes->x ?: "") ||
	       json_object_get(tunables, axes->series ?: "");
}

static void add_points(struct report_point **all, size_t *count,
		       const struct report_file *file, const json_t *points,
		       const struct axes *axes)
{
	json_t *tunables = swept_tunables(points), *point;
	struct axes own = study_axes(file->result);
	bool tuning = !points_vary(points, "lock") ||
		      names_tunable(axes, tunables) ||
		      names_tunable(&own, tunables);
	size_t i;

	*all = xreallocarray(*all, *count + json_array_size(points) + 1,
			     sizeof(**all));
	json_array_foreach(points, i, point)
		(*all)[(*count)++] = (struct report_point){
			.json = point,
			.settings = report_settings(file->result, point,
						    tunables, tuning),
			.file = file,
		};
	json_decref(tunables);
}

void report_load(struct report *report, const struct names *paths,
		 const struct axes *axes)
{
	*report = (struct report){
		.files = xcalloc(paths->count, sizeof(*report->files)),
	};
	for (size_t i = 0; i < paths->count; i++) {
		struct report_file *file = &report->files[report->nr_files++];

		file->path = paths->words[i];
		file->result = result_file_read(file->path);
		file->nr_cpus = cpus_used(file);
		add_points(&report->points, &report->nr_points, file,
			   lookup(file->result, "results"), axes);
		add_points(&report->published, &report->nr_published, file,
			   lookup(file->result, "study.published"), axes);
	}
	report_arrange(report, &report->all, axes);
	headline_choose(report, axes);
}

void report_free(struct report *report)
{
	arrangement_free(&report->all);
	arrangement_free(&report->headline.arrangement);
	for (size_t i = 0; i < report->nr_points; i++)
		json_decref(report->points[i].settings);
	for (size_t i = 0; i < report->nr_published; i++)
		json_decref(report->published[i].settings);
	for (size_t i = 0; i < report->nr_files; i++)
		json_decref(report->files[i].result);
	names_free(&report->styles);
	free(report->published);
	free(report->points);
	free(report->files);
}
