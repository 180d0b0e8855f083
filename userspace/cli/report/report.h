/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of lwscale report. */
#ifndef LWSCALE_CLI_REPORT_REPORT_H
#define LWSCALE_CLI_REPORT_REPORT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "userspace/cli/result/result.h"

/* point.c: what a report reads from one point of a result. */

#define REPORT_MODES 2
#define REPORT_DISTRIBUTIONS 3

struct distribution {
	const char *name;
	const char *counter;
	const char *title;
};

extern const char *const report_modes[REPORT_MODES];
extern const struct distribution report_distributions[REPORT_DISTRIBUTIONS];

/* NAN if there is no number at @path, or none that a run could have given. */
double report_number(const json_t *object, const char *path);

/*
 * Returns {"text", "number", "workload"} under the name of each setting's option.
 * "number" may be null. "workload" is true of the scenario and its parameters.
 * The tunables that are keys of @swept are settings if @tuning, or else part of the lock's text.
 */
json_t *report_settings(const json_t *result, const json_t *point,
			const json_t *swept, bool tuning);

bool report_is_disturbed(const json_t *point);

/* "default" if the point has no such setting. */
const char *report_setting(const json_t *settings, const char *name);

/* Of all lock classes together. The caller frees it. */
struct histogram report_histogram(const json_t *point, const char *counter,
				  const char *mode);

/*
 * model.c: the points of several files, arranged for plotting. A section is one
 * combination of the settings that are neither on the x axis nor told apart by
 * colour. It has a panel for each file, and a panel has a series for each colour.
 */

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
	size_t series; /* its number in the panel */
	double x; /* a setting's value; or its rank, if it is not a number */
};

struct series {
	char *name;
	const char *label; /* that, unless a published curve has one of its own */
	size_t style; /* the same for a name throughout the report */
	struct report_point *points; /* by rising x */
	size_t nr_points;
};

#define PUBLISHED "published" /* as a panel's timing */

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
	bool x_names_series; /* so that each has one point, and needs no key */
	struct panel *panels;
	size_t nr_panels;
	struct panel published; /* it may have no series */
};

/* The settings on the x axis and in the colours. Either may be NULL, or one that is not swept. */
struct axes {
	const char *x, *series;
};

struct arrangement {
	struct section *sections;
	size_t nr_sections;
	size_t nr_panels;
	struct names swept; /* the settings that could be on an axis */
};

/* In the order of PLOT_NAMES. */
enum plot_kind {
	PLOT_THROUGHPUT,
	PLOT_LATENCY,
	PLOT_CPU,
	PLOT_FAIRNESS,
	PLOT_TIME, /* from here on, they show each series' last point */
	PLOT_WAIT, /* these three as in report_distributions[] */
	PLOT_HOLD,
	PLOT_ACQUIRE,
	PLOT_CLASSES,
	NR_PLOT_KINDS
};

/* The one plot that leads the page. A study may lay it out in its own way. */
struct headline {
	struct arrangement arrangement;
	const struct section *section;
	enum plot_kind kind;
};

struct report {
	struct report_file *files;
	size_t nr_files;
	struct report_point *points;
	size_t nr_points;
	struct report_point *published; /* the points of the studies' curves */
	size_t nr_published;
	struct arrangement all;
	struct headline headline;
	struct names styles;
};

void report_arrange(struct report *report, struct arrangement *arrangement,
		    const struct axes *axes);
void arrangement_free(struct arrangement *arrangement);

struct layout;

/* Returns false if the panel has no place for it. */
bool panel_place(struct report *report, struct panel *panel,
		 const struct layout *layout, struct report_point point);
/* The one after @point, or the first if that is NULL; NULL past the last. */
const struct report_point *panel_next(const struct panel *panel,
				      const struct report_point *point);
bool panel_has(const struct panel *panel, const char *path);

#define for_each_point(point, panel)                                       \
	for (const struct report_point *(point) = panel_next(panel, NULL); \
	     (point); (point) = panel_next(panel, point))

/* The point whose distributions are shown: that with the greatest x. */
static inline const struct report_point *
series_last(const struct series *series)
{
	return &series->points[series->nr_points - 1];
}

/* load.c: reading the files of a report. */

/* Dies on a file that is not a result. @paths must outlive the report. */
void report_load(struct report *report, const struct names *paths,
		 const struct axes *axes);
void report_free(struct report *report);

/* layout.c: which settings of a scenario go where, and the words for each part. */

/* How one setting varies over the points of a scenario. */
struct variation {
	const char *name;
	json_t *ranks; /* {"rank"} under each value's text, in order of appearance */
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

void layout_plan(struct layout *layout, const struct report *report,
		 const char *scenario, const struct axes *axes);
void layout_free(struct layout *layout);
bool layout_covers(const struct layout *layout,
		   const struct report_point *point);
/* Adds to the set @names those that could be on an axis. */
void layout_add_swept(const struct layout *layout, struct names *names);
/* NAN for a value that has no place on the axis. */
double layout_x(const struct layout *layout, const struct report_point *point);

/* Of the section, the panel and the series that have @point. The caller frees. */
char *layout_heading(const struct layout *layout,
		     const struct report_point *point);
char *layout_title(const struct layout *layout,
		   const struct report_point *point, const char *heading);
char *layout_origin(const struct report *report, const struct layout *layout,
		    const struct report_point *point);
char *layout_series_name(const struct layout *layout,
			 const struct report_point *point);

/* headline.c: choosing the plot that leads. */

struct axes study_axes(const json_t *result);
void headline_choose(struct report *report, const struct axes *axes);

/* published.c: gives @section the published curves that are of its settings. */
void published_place(struct report *report, struct section *section,
		     const struct layout *layout);

/* label.c: text from a result file, made fit to show and unable to act as anything else. */

void label_print(FILE *file, const char *text);

/* For an element's content, or an attribute in quotes. */
void label_html(FILE *file, const char *text);

/* @before and @after are markup; @text is not. A cell's may be NULL. */
void html_wrap(FILE *file, const char *before, const char *text,
	       const char *after);
void html_cell(FILE *file, const char *text);

/* A string constant, for a gnuplot terminal that is set to noenhanced. */
void label_gnuplot(FILE *file, const char *text, size_t width);

/* The same for a tic, whose label gnuplot takes as a format. */
void label_gnuplot_tic(FILE *file, const char *text, size_t width);

/* axis.c: the ranges and tics of a plot, as commands for gnuplot. */

/* The values of the swept setting in a panel, by rising x. */
struct x_axis {
	struct report_point *values;
	size_t count;
	enum {
		SPACING_LINEAR,
		SPACING_LOG,
		SPACING_EVEN
	} spacing;
};

/* The caller frees @axis->values. */
void axis_sweep(FILE *script, struct x_axis *axis,
		const struct section *section, const struct panel *panel);
double axis_position(const struct x_axis *axis, double x);

/* From 0 to a round number no less than @top. @name is 'x' or 'y'. */
void axis_linear(FILE *script, char name, double top,
		 struct text (*format)(double value));

/* Over the whole decades that hold @low and @high, for data given as log10. */
void axis_decades(FILE *script, char name, double low, double high,
		  struct text (*format)(double value));

/* gnuplot.c: running gnuplot. */

/* Returns what @script prints, for the caller to free. Dies on failure. */
char *gnuplot_run(const char *script, size_t *size);

/* plot.c: the plots of a panel. */

enum plot_format {
	PLOT_SVG,
	PLOT_PNG
};

struct text plot_name(enum plot_kind kind);

/* An image for the caller to free; NULL if the panel has nothing to show. */
char *plot_draw(const struct section *section, const struct panel *panel,
		enum plot_kind kind, enum plot_format format, size_t *size);

/* The forms that a report takes. */

void report_html(FILE *file, const struct report *report);
void report_text(FILE *file, const struct report *report);

/* html_verdicts.c: a study's verdicts, or else those against the baseline, in a sentence each. */
void html_verdicts(FILE *file, const json_t *result);

/* html_tables.c: the figures behind a panel's plots. */
void html_tables(FILE *file, const struct section *section,
		 const struct panel *panel);

/* tables.c: saved results as their table or CSV again. */
enum status report_tables(const struct options *options);

/* traces.c: a summary of each trace. */

/* By its name, or by how its file starts. */
bool report_is_trace(const char *operand);
enum status report_traces(const struct options *options);

#endif
