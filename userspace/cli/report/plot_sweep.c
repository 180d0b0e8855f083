// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A figure of each point, against the swept setting. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/plot.h"

#define BAND_STYLE \
	"using 1:3:4 with filledcurves fillstyle transparent solid 0.16 noborder"
#define ERROR_BAR_STYLE \
	"using 1:2:3:4 with yerrorbars pointtype 0 linewidth 1.5"
#define CROSS 2

static const struct quantity_plot {
	const char *title, *label;
	const char *path, *low, *high;
	struct text (*format)(double value);
	bool is_logarithmic;
	/* Further figures, as thin lines. */
	const char *dotted, *dashed;
} quantities[] = {
	[PLOT_THROUGHPUT] = { .title =
				      "Throughput: median and its confidence interval",
			      .label = "operations a second",
			      .path = "ops_per_sec.median",
			      .low = "ops_per_sec.low",
			      .high = "ops_per_sec.high",
			      .format = format_rate },
	[PLOT_LATENCY] = { .title =
				   "Latency: p99, with p50 below it and p99.9 above",
			   .label = "time for an operation",
			   .path = "latency_ns.p99",
			   .format = format_time,
			   .is_logarithmic = true,
			   .dotted = "latency_ns.p50",
			   .dashed = "latency_ns.p999" },
	[PLOT_CPU] = { .title = "CPU time for an operation, spinning included",
		       .label = "CPU time",
		       .path = "cpu_ns_per_op",
		       .format = format_time,
		       .is_logarithmic = true },
	[PLOT_FAIRNESS] = { .title = "Fairness: 100% is fair, 0% is starvation",
			    .label = "slowest worker over the mean",
			    .path = "min_share",
			    .format = format_percent },
};

struct drawing {
	struct plot *plot;
	const struct quantity_plot *quantity;
	struct x_axis axis;
	bool against_load; /* in operations a second, since shares may be of unequal saturations */
	bool joined;
};

static int marker(size_t style)
{
	static const int markers[] = { 7, 5, 9, 13, 11 };

	return markers[style % ARRAY_SIZE(markers)];
}

struct range {
	double least, greatest;
};

static void widen(struct range *range, const struct panel *panel,
		  const char *path)
{
	for_each_point(point, panel) {
		double value = path ? report_number(point->json, path) : NAN;

		range->least = fmin(range->least, value);
		range->greatest = fmax(range->greatest, value);
	}
}

/* Panels side by side share a scale, if their timings are of one kind. */
static struct range range_of(const struct section *section, const char *timing,
			     const struct quantity_plot *quantity)
{
	struct range range = { INFINITY, 0 };

	for (size_t p = 0; p <= section->nr_panels; p++) {
		const struct panel *panel = p < section->nr_panels ?
						    &section->panels[p] :
						    &section->published;

		if (strcmp(panel->timing, timing) != 0)
			continue;
		widen(&range, panel, quantity->path);
		widen(&range, panel, quantity->high);
		widen(&range, panel, quantity->dotted);
		widen(&range, panel, quantity->dashed);
	}
	return range;
}

/* A published plot and the one beside it do so too, unless that would flatten one. */
static double top_of(const struct plot *plot,
		     const struct quantity_plot *quantity)
{
	const struct section *section = plot->section;
	double own = range_of(section, plot->panel->timing, quantity).greatest;
	double other = range_of(section,
				plot->panel == &section->published ?
					section->panels->timing :
					PUBLISHED,
				quantity)
			       .greatest;

	return other < 3 * own ? fmax(own, other) : own;
}

static void set_axes(struct drawing *drawing)
{
	const struct quantity_plot *quantity = drawing->quantity;
	const struct plot *plot = drawing->plot;
	struct range y = range_of(plot->section, plot->panel->timing, quantity),
		     load = {};

	fprintf(plot->script, "set ylabel '%s'\n", quantity->label);
	if (quantity->is_logarithmic)
		axis_decades(plot->script, 'y', fmax(y.least, 1),
			     fmax(y.greatest, 10), quantity->format);
	else
		axis_linear(plot->script, 'y',
			    quantity == &quantities[PLOT_FAIRNESS] ?
				    1 :
				    top_of(plot, quantity),
			    quantity->format);
	if (drawing->against_load) {
		widen(&load, plot->panel, "offered.ops_per_sec");
		fputs("set xlabel 'offered load, in operations a second'\n",
		      plot->script);
		axis_linear(plot->script, 'x', load.greatest, format_rate);
	} else {
		axis_sweep(plot->script, &drawing->axis, plot->section,
			   plot->panel);
	}
	if (plot->section->x_names_series)
		fputs("unset key\n", plot->script);
}

static double x_of(const struct drawing *drawing, size_t index,
		   const struct report_point *point)
{
	const struct plot *plot = drawing->plot;
	double x;

	if (drawing->against_load)
		return report_number(point->json, "offered.ops_per_sec");
	x = axis_position(&drawing->axis, point->x);
	if (drawing->joined || plot->section->x_names_series)
		return x;
	/* Error bars at one place would hide each other. */
	return x +
	       0.5 * (((double)index + 0.5) / (double)plot->panel->nr_series -
		      0.5);
}

/* Writes rows of x, y, low and high for the points that are @wanted, and returns how many. */
static size_t put_data(const struct drawing *drawing, struct text name,
		       size_t index, const char *path,
		       bool (*wanted)(const json_t *point))
{
	const struct series *series = &drawing->plot->panel->series[index];
	const struct quantity_plot *quantity = drawing->quantity;
	size_t rows = 0;

	fprintf(drawing->plot->script, "%s << END\n", name.s);
	for (size_t i = 0; i < series->nr_points; i++) {
		const json_t *json = series->points[i].json;
		double x = x_of(drawing, index, &series->points[i]),
		       y = report_number(json, path);

		if (isnan(x) || isnan(y) || (wanted && !wanted(json)))
			continue;
		if (quantity->is_logarithmic)
			y = log10(fmax(y, 1));
		fprintf(drawing->plot->script, "%.17g %.9g %.9g %.9g\n", x, y,
			fmin(y, report_number(json, quantity->low ?: "")),
			fmax(y, report_number(json, quantity->high ?: "")));
		rows++;
	}
	fputs("END\n", drawing->plot->script);
	return rows;
}

/* Adds a curve in @style, unless it would be empty. */
static void add_curve(const struct drawing *drawing, size_t index,
		      const char *path, bool (*wanted)(const json_t *point),
		      struct text style, const char *colour, const char *title)
{
	struct text name = text_printf("$c%u", drawing->plot->nr_curves);

	if (path && put_data(drawing, name, index, path, wanted))
		plot_curve(drawing->plot, text_printf("%s using 1:2", name.s),
			   style.s, colour, title);
}

static void add_interval(const struct drawing *drawing, size_t index)
{
	const struct series *series = &drawing->plot->panel->series[index];
	struct text name = text_printf("$i%zu", index);
	size_t rows =
		put_data(drawing, name, index, drawing->quantity->path, NULL);

	if (rows)
		plot_curve(drawing->plot, name,
			   drawing->joined && rows > 1 ? BAND_STYLE :
							 ERROR_BAR_STYLE,
			   plot_colour(series->style), NULL);
}

static struct text marker_style(int type, double size)
{
	return text_printf("with points pointtype %d pointsize %g", type, size);
}

/* Where points are not joined, a short line has to do with a small point. */
static struct text thin_line(const struct drawing *drawing,
			     const struct series *series, const char *dashes)
{
	if (!drawing->joined || series->nr_points == 1)
		return marker_style(1, 0.6);
	return text_printf("with lines linewidth 1.2 dashtype %s", dashes);
}

static void add_series(const struct drawing *drawing, size_t index)
{
	const struct series *series = &drawing->plot->panel->series[index];
	const struct quantity_plot *quantity = drawing->quantity;
	const char *colour = plot_colour(series->style), *path = quantity->path;
	int filled = marker(series->style);

	add_curve(drawing, index, quantity->dotted, NULL,
		  thin_line(drawing, series, "(1,3)"), colour, NULL);
	add_curve(drawing, index, quantity->dashed, NULL,
		  thin_line(drawing, series, "(6,4)"), colour, NULL);
	add_curve(drawing, index, path, NULL,
		  text_printf("with %s pointtype %d pointsize 0.7",
			      drawing->joined ? "linespoints linewidth 2" :
						"points",
			      filled),
		  colour, series->label);
	/* gnuplot's hollow marker comes just before the filled one of its shape. */
	add_curve(drawing, index, path, report_is_disturbed,
		  marker_style(filled, 1.1), "white", NULL);
	add_curve(drawing, index, path, report_is_disturbed,
		  marker_style(filled - 1, 1.1), colour, NULL);
	add_curve(drawing, index, path, point_is_overloaded,
		  marker_style(CROSS, 2), colour, NULL);
}

static const char *note_of(const struct panel *panel)
{
	static const char *const notes[] = {
		NULL, "Hollow points were disturbed or unsettled.",
		"Crossed points did not sustain their rate.",
		"Hollow points were disturbed or unsettled. Crossed points did not sustain their rate."
	};
	bool disturbed = false, overloaded = false;

	for_each_point(point, panel) {
		disturbed |= report_is_disturbed(point->json);
		overloaded |= point_is_overloaded(point->json);
	}
	return notes[disturbed + 2 * overloaded];
}

void draw_sweep(struct plot *plot, enum plot_kind kind)
{
	const struct panel *panel = plot->panel;
	struct drawing drawing = {
		.plot = plot,
		.quantity = &quantities[kind],
		.against_load = kind == PLOT_LATENCY &&
				!strcmp(plot->section->x_name, "rate") &&
				plot->section->x_is_number &&
				panel_has(panel, "offered"),
		.joined = plot->section->x_is_number,
	};
	bool is_published = panel == &plot->section->published;

	if (!panel_has(panel, drawing.quantity->path))
		return;
	plot_begin_series(plot,
			  is_published ? "Throughput, as published" :
					 drawing.quantity->title,
			  note_of(panel), 0);
	set_axes(&drawing);
	for (size_t i = 0; i < panel->nr_series; i++)
		if (drawing.quantity->low && !is_published)
			add_interval(&drawing, i);
	for (size_t i = 0; i < panel->nr_series; i++)
		add_series(&drawing, i);
	free(drawing.axis.values);
}
