/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the files that draw plots share. */
#ifndef LWSCALE_CLI_REPORT_PLOT_H
#define LWSCALE_CLI_REPORT_PLOT_H

#include "userspace/cli/report/report.h"

/* In pixels. */
#define PLOT_WIDTH 720
#define PLOT_HEIGHT 360 /* without the text above and below */
#define BAR_HEIGHT 22

struct plot {
	const struct section *section;
	const struct panel *panel;
	enum plot_format format;
	FILE *script; /* settings and data */
	FILE *curves; /* the arguments of the plot command */
	unsigned int nr_curves;
};

/* plot.c */

struct text format_rate(double rate);
struct text format_percent(double share);
struct text format_time(double ns);

/* Starts the script, with the text around the plot. @note may be NULL. */
void plot_begin(struct plot *plot, const char *title, const char *note,
		size_t height);
/* The same for a plot whose key names the series, each with so many @more characters. */
void plot_begin_series(struct plot *plot, const char *title, const char *note,
		       size_t more);
/* Adds to the plot command. @title is NULL for none. */
void plot_curve(struct plot *plot, struct text data, const char *style,
		const char *colour, const char *title);
const char *plot_colour(size_t style);

/* For plots of each series' last point. The caller frees both. */
char *title_at_last(const struct plot *plot, const char *title);
char *name_at_last(const struct series *series);
#define MARK_WIDTH 16
/* MARK_WIDTH if that adds to any name, or else 0. */
size_t marks_at_last(const struct panel *panel);

/* caption.c: every setting of a panel's points, with all its values. The caller frees. */
char *panel_caption(const struct panel *panel);

/* Each of these has a file of its own. */
void draw_sweep(struct plot *plot, enum plot_kind kind);
void draw_time(struct plot *plot);
void draw_tails(struct plot *plot, const struct distribution *distribution);
void draw_classes(struct plot *plot);

#endif
