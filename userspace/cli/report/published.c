// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

/* Does @theirs have the x axis, and all else but the workers in common with @ours? */
static bool is_like(const struct layout *layout,
		    const struct report_point *theirs,
		    const struct report_point *ours)
{
	const char *name;
	json_t *value;

	if (theirs->file != ours->file ||
	    !json_object_get(theirs->settings, layout->x->name) ||
	    isnan(layout_x(layout, theirs)))
		return false;
	json_object_foreach(theirs->settings, name, value)
		if (strcmp(name, layout->x->name) != 0 &&
		    strcmp(name, layout->colour->name) != 0 &&
		    strcmp(name, "workers") != 0 &&
		    strcmp(string_at(value, "text"),
			   report_setting(ours->settings, name)) != 0)
			return false;
	return true;
}

static double workers_of(const struct report_point *point)
{
	return number_at(point->json, "workers");
}

/* Another machine has other numbers of workers, so the nearest stands in. 0 means any. */
static double nearest_workers(const struct report *report,
			      const struct layout *layout,
			      const struct report_point *ours)
{
	double nearest = 0, least = INFINITY;

	if (!strcmp(layout->x->name, "workers") ||
	    !strcmp(layout->colour->name, "workers"))
		return 0;
	for (size_t i = 0; i < report->nr_published; i++) {
		const struct report_point *theirs = &report->published[i];
		double distance =
			fabs(log(workers_of(theirs) / workers_of(ours)));

		if (distance < least && is_like(layout, theirs, ours)) {
			least = distance;
			nearest = workers_of(theirs);
		}
	}
	return nearest;
}

void published_place(struct report *report, struct section *section,
		     const struct layout *layout)
{
	const struct report_point *ours = panel_next(section->panels, NULL);
	double workers = nearest_workers(report, layout, ours);

	section->published = (struct panel){
		.file = ours->file,
		.timing = PUBLISHED,
		.origin = xasprintf(PUBLISHED " by %s",
				    string_at(ours->file->result,
					      "study.source")),
	};
	for (size_t i = 0; i < report->nr_published; i++) {
		struct report_point theirs = report->published[i];

		if (is_like(layout, &theirs, ours) &&
		    (!workers || workers_of(&theirs) == workers))
			panel_place(report, &section->published, layout,
				    theirs);
	}
}
