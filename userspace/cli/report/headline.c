// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

struct axes study_axes(const json_t *result)
{
	return (struct axes){ text_at(result, "study.plot.x"),
			      text_at(result, "study.plot.series") };
}

static bool section_has(const struct section *section, const json_t *json)
{
	for (size_t p = 0; p < section->nr_panels; p++)
		for_each_point(point, &section->panels[p])
			if (point->json == json)
				return true;
	return false;
}

/* The point that the study names, or else the last, which has the most workers. */
static const json_t *leading_point(const struct report_file *file)
{
	json_t *points = lookup(file->result, "results"),
	       *named = lookup(file->result, "study.plot.point");

	return (named ? json_array_get(points, json_integer_value(named)) : NULL) ?:
		       json_array_get(points, json_array_size(points) - 1);
}

static enum plot_kind leading_kind(const struct report_file *file,
				   const struct section *section)
{
	struct names kinds = names_split(PLOT_NAMES, '|');
	int named =
		names_find(&kinds, string_at(file->result, "study.plot.show"));

	names_free(&kinds);
	if (named >= 0)
		return named;
	return panel_has(section->panels, "offered") &&
			       panel_has(section->panels, "latency_ns.p99") ?
		       PLOT_LATENCY :
		       PLOT_THROUGHPUT;
}

void headline_choose(struct report *report, const struct axes *axes)
{
	struct headline *headline = &report->headline;
	const struct report_file *file;
	struct section *section;
	struct axes own;

	if (!report->nr_points)
		return;
	file = report->points->file;
	own = axes->x || axes->series ? *axes : study_axes(file->result);
	report_arrange(report, &headline->arrangement, &own);
	section = headline->arrangement.sections;
	while (!section_has(section, leading_point(file)))
		section++;
	for (size_t p = 0; p < section->nr_panels; p++)
		section->panels[p].plotted = p < REPORT_MAX_PANELS;
	headline->section = section;
	headline->kind = leading_kind(file, section);
}
