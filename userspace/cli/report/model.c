// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

static struct section *find_section(struct arrangement *arrangement,
				    const struct layout *layout,
				    const struct report_point *point)
{
	char *heading = layout_heading(layout, point);

	for (size_t i = arrangement->nr_sections; i--;) {
		if (!strcmp(arrangement->sections[i].heading, heading)) {
			free(heading);
			return &arrangement->sections[i];
		}
	}
	arrangement->sections = xreallocarray(arrangement->sections,
					      arrangement->nr_sections + 1,
					      sizeof(*arrangement->sections));
	arrangement->sections[arrangement->nr_sections] = (struct section){
		.heading = heading,
		.title = layout_title(layout, point, heading),
		.x_name = layout->x->name,
		.x_is_number = layout->x->is_number,
		.x_names_series = layout->x == layout->colour,
	};
	return &arrangement->sections[arrangement->nr_sections++];
}

/* Returns false if the series has a point at that x already. */
static bool series_add(struct panel *panel, size_t index,
		       const struct report_point *point)
{
	struct series *series = &panel->series[index];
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
	series->points[at].series = index;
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
			return series_add(panel, i, point);
	if (panel->nr_series == REPORT_MAX_SERIES)
		return false;
	names_add_once(&report->styles, name);
	series = &panel->series[panel->nr_series++];
	series->name = must(strdup(name));
	series->label = text_at(point->json, "label") ?: series->name;
	series->style = names_find(&report->styles, name);
	return series_add(panel, panel->nr_series - 1, point);
}

bool panel_place(struct report *report, struct panel *panel,
		 const struct layout *layout, struct report_point point)
{
	char *name = layout_series_name(layout, &point);
	bool placed;

	point.x_text = report_setting(point.settings, layout->x->name);
	point.x = layout_x(layout, &point);
	placed = panel_add(report, panel, name, &point);
	free(name);
	return placed;
}

static void place(struct report *report, struct arrangement *arrangement,
		  const struct layout *layout, const struct report_point *point)
{
	struct section *section = find_section(arrangement, layout, point);

	for (size_t i = 0;; i++) {
		if (i == section->nr_panels) {
			section->panels =
				xreallocarray(section->panels,
					      ++section->nr_panels,
					      sizeof(*section->panels));
			section->panels[i] = (struct panel){
				.file = point->file,
				.timing = string_at(point->json, "timing"),
				.origin = layout_origin(report, layout, point),
			};
		}
		if (panel_place(report, &section->panels[i], layout, *point))
			return;
	}
}

static void arrange_scenario(struct report *report,
			     struct arrangement *arrangement,
			     const char *scenario, const struct axes *axes)
{
	size_t first = arrangement->nr_sections;
	struct layout layout;

	layout_plan(&layout, report, scenario, axes);
	layout_add_swept(&layout, &arrangement->swept);
	for (size_t i = 0; i < report->nr_points; i++)
		if (layout_covers(&layout, &report->points[i]))
			place(report, arrangement, &layout, &report->points[i]);
	for (size_t i = first; i < arrangement->nr_sections; i++)
		published_place(report, &arrangement->sections[i], &layout);
	layout_free(&layout);
}

void report_arrange(struct report *report, struct arrangement *arrangement,
		    const struct axes *axes)
{
	struct names scenarios = {};

	*arrangement = (struct arrangement){};
	for (size_t i = 0; i < report->nr_points; i++)
		names_add_once(&scenarios,
			       report_setting(report->points[i].settings,
					      "scenario"));
	for (size_t i = 0; i < scenarios.count; i++)
		arrange_scenario(report, arrangement, scenarios.words[i], axes);
	names_free(&scenarios);

	for (size_t s = 0; s < arrangement->nr_sections; s++)
		for (size_t p = 0; p < arrangement->sections[s].nr_panels; p++)
			arrangement->sections[s].panels[p].plotted =
				arrangement->nr_panels++ < REPORT_MAX_PANELS;
}

const struct report_point *panel_next(const struct panel *panel,
				      const struct report_point *point)
{
	size_t series = point ? point->series + 1 : 0;

	if (point && point != series_last(&panel->series[point->series]))
		return point + 1;
	return series < panel->nr_series ? panel->series[series].points : NULL;
}

bool panel_has(const struct panel *panel, const char *path)
{
	for_each_point(point, panel)
		if (lookup(point->json, path))
			return true;
	return false;
}

static void panel_free(struct panel *panel)
{
	for (size_t i = 0; i < panel->nr_series; i++) {
		free(panel->series[i].name);
		free(panel->series[i].points);
	}
	free(panel->origin);
}

void arrangement_free(struct arrangement *arrangement)
{
	for (size_t s = 0; s < arrangement->nr_sections; s++) {
		struct section *section = &arrangement->sections[s];

		for (size_t p = 0; p < section->nr_panels; p++)
			panel_free(&section->panels[p]);
		panel_free(&section->published);
		free(section->panels);
		free(section->heading);
		free(section->title);
	}
	free(arrangement->sections);
	names_free(&arrangement->swept);
}
