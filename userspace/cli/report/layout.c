// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"
#include "userspace/cli/system/system.h"

/* With one lock, a setting with at most this many values gets the colours. */
#define MAX_COLOURED_VALUES 8

bool layout_covers(const struct layout *layout,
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
	bool has_shares = false, has_amounts = false;

	if (find_setting(layout, name))
		return;
	setting.ranks = json_object();
	for (size_t i = 0; i < report->nr_points; i++) {
		const struct report_point *point = &report->points[i];
		const json_t *value = json_object_get(point->settings, name);
		const char *text = report_setting(point->settings, name);

		if (!layout_covers(layout, point))
			continue;
		if (!json_object_get(setting.ranks, text))
			put(setting.ranks, text,
			    json_pack("{so}", "rank",
				      json_count(json_object_size(
					      setting.ranks))));
		setting.is_number &= !!lookup(value, "number");
		has_shares |= !!strchr(text, '%');
		has_amounts |= !strchr(text, '%') && strcmp(text, "0") != 0;
		setting.workload |= json_is_true(lookup(value, "workload"));
		if (previous && previous->file == point->file &&
		    strcmp(text, report_setting(previous->settings, name)) != 0)
			setting.swept = true;
		previous = point;
	}
	/* Shares of saturation have no place among rates. */
	setting.is_number &= !(has_shares && has_amounts);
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

/* The setting @name, unless that is NULL or cannot be on an axis. */
static const struct variation *if_swept(const struct layout *layout,
					const char *name)
{
	const struct variation *setting = name ? find_setting(layout, name) :
						 NULL;

	if (!setting || !setting->swept)
		return NULL;
	return may_share_plot(setting) || !strcmp(name, "lock") ? setting :
								  NULL;
}

/* The rate or the workers; or else the swept number with most values; or any; or the lock. */
static const struct variation *choose_x(const struct layout *layout)
{
	const struct variation *best = if_swept(layout, "rate");

	if (!best || best == layout->colour)
		best = if_swept(layout, "workers");
	if (best && best != layout->colour)
		return best;
	best = NULL;
	for (size_t i = 0; i < layout->nr_settings; i++) {
		const struct variation *setting = &layout->settings[i];

		if (!may_share_plot(setting) || setting == layout->colour)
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

char *layout_heading(const struct layout *layout,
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
	/* Without a rate the load is the greatest, and not the least. */
	if (!strcmp(layout->x->name, "rate") && !lookup(point->json, "offered"))
		names_add(&phrases, "no rate");
	if (nr_values(workers) == 1)
		add_phrase(&phrases, point, "workers");
	return join(&phrases);
}

char *layout_title(const struct layout *layout,
		   const struct report_point *point, const char *heading)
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

char *layout_origin(const struct report *report, const struct layout *layout,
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

char *layout_series_name(const struct layout *layout,
			 const struct report_point *point)
{
	struct names phrases = {};

	if (strcmp(layout->x->name, "lock") != 0 || layout->x == layout->colour)
		names_add(&phrases, report_setting(point->settings, "lock"));
	if (strcmp(layout->colour->name, "lock") != 0)
		add_phrase(&phrases, point, layout->colour->name);
	return join(&phrases);
}

double layout_x(const struct layout *layout, const struct report_point *point)
{
	const struct variation *x = layout->x;

	if (x->is_number)
		return report_number(json_object_get(point->settings, x->name),
				     "number");
	return report_number(json_object_get(x->ranks,
					     report_setting(point->settings,
							    x->name)),
			     "rank");
}

void layout_plan(struct layout *layout, const struct report *report,
		 const char *scenario, const struct axes *axes)
{
	*layout = (struct layout){ .scenario = scenario };
	survey(layout, report, "lock");
	survey(layout, report, "workers");
	for (size_t i = 0; i < report->nr_points; i++) {
		const char *name;
		json_t *value;

		if (!layout_covers(layout, &report->points[i]))
			continue;
		json_object_foreach(report->points[i].settings, name, value)
			survey(layout, report, name);
	}
	layout->colour = if_swept(layout, axes->series);
	layout->x = if_swept(layout, axes->x) ?: choose_x(layout);
	if (!layout->colour)
		layout->colour = choose_colour(layout);
}

void layout_add_swept(const struct layout *layout, struct names *names)
{
	for (size_t i = 0; i < layout->nr_settings; i++)
		if (if_swept(layout, layout->settings[i].name))
			names_add_once(names, layout->settings[i].name);
}

void layout_free(struct layout *layout)
{
	for (size_t i = 0; i < layout->nr_settings; i++)
		json_decref(layout->settings[i].ranks);
	free(layout->settings);
}
