// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"
#include "userspace/cli/result/result.h"
#include "userspace/cli/system/system.h"

/* With one lock, a setting with at most this many values gets the colours. */
#define MAX_COLOURED_VALUES 8

/* How one setting varies over the points of a scenario. */
struct variation {
	const char *name;
	json_t *ranks; /* of each value's text, in order of appearance */
	bool swept; /* within some file */
	bool is_number;
	bool workload;
};

struct layout {
	const char *scenario;
	struct variation *settings;
	size_t nr_settings;
	const struct variation *x, *colour;
};

static bool belongs(const struct layout *layout,
		    const struct report_point *point)
{
	return !strcmp(report_setting(point->settings, "scenario"),
		       layout->scenario);
}

static struct variation *find_setting(const struct layout *layout,
				      const char *name)
{
	for (size_t i = 0; i < layout->nr_settings; i++)
		if (!strcmp(layout->settings[i].name, name))
			return &layout->settings[i];
	return NULL;
}

static void survey(struct layout *layout, const struct report *report,
		   const char *name)
{
	struct variation setting = { .name = name, .is_number = true };
	const struct report_point *previous = NULL;

	if (find_setting(layout, name))
		return;
	setting.ranks = json_object();
	for (size_t i = 0; i < report->nr_points; i++) {
		const struct report_point *point = &report->points[i];
		const json_t *value = json_object_get(point->settings, name);
		const char *text = report_setting(point->settings, name);

		if (!belongs(layout, point))
			continue;
		if (!json_object_get(setting.ranks, text))
			put(setting.ranks, text,
			    json_count(json_object_size(setting.ranks)));
		setting.is_number &= !!lookup(value, "number");
		setting.workload |= json_is_true(lookup(value, "workload"));
		if (previous && previous->file == point->file &&
		    strcmp(text, report_setting(previous->settings, name)) != 0)
			setting.swept = true;
		previous = point;
	}
	layout->settings = xreallocarray(layout->settings,
					 layout->nr_settings + 1,
					 sizeof(setting));
	layout->settings[layout->nr_settings++] = setting;
}

static size_t nr_values(const struct variation *setting)
{
	return json_object_size(setting->ranks);
}

/* Timings of different kinds never share a plot. */
static bool may_share_plot(const struct variation *setting)
{
	return setting->swept && strcmp(setting->name, "lock") != 0 &&
	       strcmp(setting->name, "timing") != 0 &&
	       strcmp(setting->name, "backend") != 0;
}

/* Workers; or else the swept number with most values; or else any; or the lock. */
static const struct variation *choose_x(const struct layout *layout)
{
	const struct variation *best = find_setting(layout, "workers");

	if (best->swept)
		return best;
	best = NULL;
	for (size_t i = 0; i < layout->nr_settings; i++) {
		const struct variation *setting = &layout->settings[i];

		if (!may_share_plot(setting))
			continue;
		if (!best || setting->is_number > best->is_number ||
		    (setting->is_number == best->is_number &&
		     nr_values(setting) > nr_values(best)))
			best = setting;
	}
	return best ? best : find_setting(layout, "lock");
}

static const struct variation *choose_colour(const struct layout *layout)
{
	const struct variation *lock = find_setting(layout, "lock");

	for (size_t i = 0; !lock->swept && i < layout->nr_settings; i++) {
		const struct variation *setting = &layout->settings[i];

		if (setting != layout->x && may_share_plot(setting) &&
		    nr_values(setting) <= MAX_COLOURED_VALUES)
			return setting;
	}
	return lock;
}

static void add_phrase(struct names *phrases, const struct report_point *point,
		       const char *name)
{
	char *phrase =
		xasprintf("%s %s", name, report_setting(point->settings, name));

	names_add(phrases, phrase);
	free(phrase);
}

static char *join(struct names *phrases)
{
	char *text = names_join(phrases, ", ");

	names_free(phrases);
	return text;
}

/* What differs only between files, such as the back end, leaves them side by side. */
static bool divides(const struct layout *layout,
		    const struct variation *setting)
{
	return setting != layout->x && setting != layout->colour &&
	       strcmp(setting->name, "scenario") != 0 &&
	       (setting->swept || setting->workload);
}

static char *section_heading(const struct layout *layout,
			     const struct report_point *point)
{
	const struct variation *workers = find_setting(layout, "workers");
	struct names phrases = {};

	names_add(&phrases, layout->scenario);
	for (size_t i = 0; i < layout->nr_settings; i++) {
		const struct variation *setting = &layout->settings[i];

		if (divides(layout, setting) && nr_values(setting) > 1)
			add_phrase(&phrases, point, setting->name);
	}
	if (nr_values(workers) == 1)
		add_phrase(&phrases, point, "workers");
	return join(&phrases);
}

static char *section_title(const struct layout *layout,
			   const struct report_point *point,
			   const char *heading)
{
	struct names phrases = {};

	names_add(&phrases, heading);
	for (size_t i = 0; i < layout->nr_settings; i++) {
		const struct variation *setting = &layout->settings[i];
		const char *text =
			report_setting(point->settings, setting->name);

		if (divides(layout, setting) && nr_values(setting) == 1 &&
		    (strcmp(text, "0") != 0 ||
		     !strcmp(setting->name, "writes")))
			add_phrase(&phrases, point, setting->name);
	}
	return join(&phrases);
}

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

static char *panel_origin(const struct report *report,
			  const struct layout *layout,
			  const struct report_point *point)
{
	const json_t *environment = lookup(point->file->result, "environment");
	const char *listed = text_at(point->json, "machine");
	const char *machine = text_at(environment, "machine");
	struct names phrases = {};

	names_add(&phrases, timing_text(string_at(point->json, "timing"),
					result_guest(point->file->result))
				    .s);
	if (machine)
		names_add(&phrases, machine);
	add_phrase(&phrases, point, "backend");
	if (point->file->nr_cpus && !listed)
		names_add(&phrases,
			  text_printf("on %zu CPU%s", point->file->nr_cpus,
				      point->file->nr_cpus > 1 ? "s" : "")
				  .s);
	if (report->nr_files > 1)
		names_add(&phrases, basename(point->file->path));
	for (size_t i = 0; i < layout->nr_settings; i++) {
		const struct variation *setting = &layout->settings[i];
		const char *name = setting->name;

		if (nr_values(setting) > 1 && !setting->swept &&
		    !setting->workload && strcmp(name, "timing") != 0 &&
		    strcmp(name, "backend") != 0 && strcmp(name, "lock") != 0)
			add_phrase(&phrases, point, name);
	}
	if (!machine)
		names_add(&phrases, string_at(environment, "cpu"));
	return join(&phrases);
}

/* A plot that is posted alone must still say so. */
static void note_disturbance(struct panel *panel,
			     const struct report_point *point)
{
	static const char note[] = "some points disturbed or unsettled";
	char *origin = panel->origin;

	if (!json_array_size(lookup(point->json, "disturbed")) ||
	    strstr(origin, note))
		return;
	panel->origin = xasprintf("%s, %s", origin, note);
	free(origin);
}

static struct section *find_section(struct report *report,
				    const struct layout *layout,
				    const struct report_point *point)
{
	char *heading = section_heading(layout, point);

	for (size_t i = report->nr_sections; i--;) {
		if (!strcmp(report->sections[i].heading, heading)) {
			free(heading);
			return &report->sections[i];
		}
	}
	report->sections = xreallocarray(report->sections,
					 report->nr_sections + 1,
					 sizeof(*report->sections));
	report->sections[report->nr_sections] = (struct section){
		.heading = heading,
		.title = section_title(layout, point, heading),
		.x_name = layout->x->name,
		.x_is_number = layout->x->is_number,
	};
	return &report->sections[report->nr_sections++];
}

/* Returns false if the series has a point at that x already. */
static bool series_add(struct series *series, const struct report_point *point)
{
	size_t at = series->nr_points;

	while (at && series->points[at - 1].x > point->x)
		at--;
	if (at && series->points[at - 1].x == point->x)
		return false;
	series->points = xreallocarray(series->points, series->nr_points + 1,
				       sizeof(*point));
	memmove(&series->points[at + 1], &series->points[at],
		(series->nr_points++ - at) * sizeof(*point));
	series->points[at] = *point;
	return true;
}

/* Returns false if the panel has no place for @point. */
static bool panel_add(struct report *report, struct panel *panel,
		      const char *name, const struct report_point *point)
{
	struct series *series;

	if (panel->file != point->file)
		return false;
	for (size_t i = 0; i < panel->nr_series; i++)
		if (!strcmp(panel->series[i].name, name))
			return series_add(&panel->series[i], point);
	if (panel->nr_series == REPORT_MAX_SERIES)
		return false;
	names_add_once(&report->styles, name);
	series = &panel->series[panel->nr_series++];
	series->name = must(strdup(name));
	series->style = names_find(&report->styles, name);
	return series_add(series, point);
}

static char *series_name(const struct layout *layout,
			 const struct report_point *point)
{
	struct names phrases = {};

	names_add(&phrases, report_setting(point->settings, "lock"));
	if (strcmp(layout->colour->name, "lock") != 0)
		add_phrase(&phrases, point, layout->colour->name);
	return join(&phrases);
}

static void place(struct report *report, const struct layout *layout,
		  struct report_point *point)
{
	struct section *section = find_section(report, layout, point);
	const struct variation *x = layout->x;
	char *name = series_name(layout, point);

	point->x_text = report_setting(point->settings, x->name);
	point->x =
		x->is_number ?
			report_number(json_object_get(point->settings, x->name),
				      "number") :
			json_number_value(
				json_object_get(x->ranks, point->x_text));

	for (size_t i = 0;; i++) {
		if (i == section->nr_panels) {
			section->panels =
				xreallocarray(section->panels,
					      ++section->nr_panels,
					      sizeof(*section->panels));
			section->panels[i] = (struct panel){
				.file = point->file,
				.timing = string_at(point->json, "timing"),
				.origin = panel_origin(report, layout, point),
			};
		}
		if (panel_add(report, &section->panels[i], name, point)) {
			note_disturbance(&section->panels[i], point);
			break;
		}
	}
	free(name);
}

static void arrange(struct report *report, const char *scenario)
{
	struct layout layout = { .scenario = scenario };

	survey(&layout, report, "lock");
	survey(&layout, report, "workers");
	for (size_t i = 0; i < report->nr_points; i++) {
		const char *name;
		json_t *value;

		if (!belongs(&layout, &report->points[i]))
			continue;
		json_object_foreach(report->points[i].settings, name, value)
			survey(&layout, report, name);
	}
	layout.x = choose_x(&layout);
	layout.colour = choose_colour(&layout);
	for (size_t i = 0; i < report->nr_points; i++)
		if (belongs(&layout, &report->points[i]))
			place(report, &layout, &report->points[i]);

	for (size_t i = 0; i < layout.nr_settings; i++)
		json_decref(layout.settings[i].ranks);
	free(layout.settings);
}

/* Whether @points are of one lock, with several values of its tunables. */
static bool is_tuning(const json_t *points)
{
	json_t *list = json_array(), *varying, *point;
	bool tuning;
	size_t i;

	json_array_foreach(points, i, point)
		append(list,
		       point_settings(point, SETTING_LOCK | SETTING_TUNABLE));
	varying = settings_varying(list);
	tuning = json_object_size(varying) && !lookup(varying, "lock");
	json_decref(varying);
	json_decref(list);
	return tuning;
}

static void read_file(struct report *report, const char *path)
{
	struct report_file *file = &report->files[report->nr_files++];
	json_t *points, *point;
	bool tuning;
	size_t i;

	file->path = path;
	file->result = result_file_read(path);
	file->nr_cpus = cpus_used(file);
	points = lookup(file->result, "results");
	tuning = is_tuning(points);
	report->points =
		xreallocarray(report->points,
			      report->nr_points + json_array_size(points) + 1,
			      sizeof(*report->points));
	json_array_foreach(points, i, point)
		report->points[report->nr_points++] = (struct report_point){
			.json = point,
			.settings =
				report_settings(file->result, point, tuning),
			.file = file,
		};
}

void report_load(struct report *report, const struct names *paths)
{
	struct names scenarios = {};

	*report = (struct report){
		.files = xcalloc(paths->count, sizeof(*report->files)),
	};
	for (size_t i = 0; i < paths->count; i++)
		read_file(report, paths->words[i]);

	for (size_t i = 0; i < report->nr_points; i++) {
		const char *scenario =
			report_setting(report->points[i].settings, "scenario");

		if (names_find(&scenarios, scenario) < 0) {
			names_add(&scenarios, scenario);
			arrange(report, scenario);
		}
	}
	names_free(&scenarios);

	for (size_t s = 0; s < report->nr_sections; s++)
		for (size_t p = 0; p < report->sections[s].nr_panels; p++)
			report->sections[s].panels[p].plotted =
				report->nr_panels++ < REPORT_MAX_PANELS;
}

static void section_free(struct section *section)
{
	for (size_t p = 0; p < section->nr_panels; p++) {
		struct panel *panel = &section->panels[p];

		for (size_t i = 0; i < panel->nr_series; i++) {
			free(panel->series[i].name);
			free(panel->series[i].points);
		}
		free(panel->origin);
	}
	free(section->panels);
	free(section->heading);
	free(section->title);
}

void report_free(struct report *report)
{
	for (size_t i = 0; i < report->nr_sections; i++)
		section_free(&report->sections[i]);
	for (size_t i = 0; i < report->nr_points; i++)
		json_decref(report->points[i].settings);
	for (size_t i = 0; i < report->nr_files; i++)
		json_decref(report->files[i].result);
	names_free(&report->styles);
	free(report->sections);
	free(report->points);
	free(report->files);
}
