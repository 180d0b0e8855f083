/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The points of several files, arranged for plotting. A section is one
 * combination of the settings that are neither on the x axis nor told apart by
 * colour. It has a panel for each file, and a panel has a series for each colour.
 */
#ifndef LWSCALE_CLI_REPORT_MODEL_H
#define LWSCALE_CLI_REPORT_MODEL_H

#include <jansson.h>
#include <stdbool.h>

#include "userspace/cli/base/names.h"

/* More series than this go in another panel. */
#define REPORT_MAX_SERIES 16

/* Panels beyond these get tables but no plots. */
#define REPORT_MAX_PANELS 40

struct report_file {
	const char *path;
	json_t *result;
	size_t nr_cpus; /* that its workers ran on */
};

struct report_point {
	const json_t *json;
	json_t *settings; /* from report_settings() */
	const struct report_file *file;
	const char *x_text;
	double x; /* a setting's value; or its rank, if it is not a number */
};

struct series {
	char *name;
	size_t style; /* the same for a name throughout the report */
	struct report_point *points; /* by rising x */
	size_t nr_points;
};

struct panel {
	const struct report_file *file;
	const char *timing;
	char *origin; /* the timing, back end and machine */
	struct series series[REPORT_MAX_SERIES];
	size_t nr_series;
	bool plotted;
};

struct section {
	char *heading; /* the scenario, and what tells sections apart */
	char *title; /* the heading, and then the settings that they share */
	const char *x_name;
	bool x_is_number;
	struct panel *panels;
	size_t nr_panels;
};

struct report {
	struct report_file *files;
	size_t nr_files;
	struct report_point *points;
	size_t nr_points;
	struct section *sections;
	size_t nr_sections;
	size_t nr_panels;
	struct names styles;
};

/* Dies on a file that is not a result. @paths must outlive the report. */
void report_load(struct report *report, const struct names *paths);
void report_free(struct report *report);

/* The point whose distributions are shown: that with the greatest x. */
static inline const struct report_point *
series_last(const struct series *series)
{
	return &series->points[series->nr_points - 1];
}

#endif
