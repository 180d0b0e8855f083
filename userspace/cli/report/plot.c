// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

/* In pixels. */
#define WIDTH 720
#define HEIGHT 440
#define BAR_HEIGHT 22

/* In characters. */
#define TITLE_WIDTH 90
#define KEY_WIDTH 44
#define KEY_BESIDE_WIDTH 20

#define MAX_CLASSES 16

#define BAND_STYLE \
	"using 1:3:4 with filledcurves fillstyle transparent solid 0.16 noborder"
#define ERROR_BAR_STYLE \
	"using 1:2:3:4 with yerrorbars pointtype 0 linewidth 1.5"

const char *const plot_names[] = { "throughput", "fairness", "wait",
				   "hold",	 "acquire",  "classes" };

struct plot {
	const struct section *section;
	const struct panel *panel;
	enum plot_format format;
	FILE *script; /* settings and data */
	FILE *curves; /* the arguments of the plot command */
	unsigned int nr_curves;
};

/* The first six stay apart for the colour-blind. */
static const char *colour(size_t style)
{
	static const char *const colours[] = {
		"#0072b2", "#d55e00", "#009e73", "#cc79a7",
		"#e69f00", "#56b4e9", "#333333", "#7b3294",
		"#8c510a", "#999933", "#999999",
	};

	return colours[style % ARRAY_SIZE(colours)];
}

static int marker(size_t style)
{
	static const int markers[] = { 7, 5, 9, 13, 11 };

	return markers[style % ARRAY_SIZE(markers)];
}

static struct text format_rate(double rate)
{
	static const char *const units[] = { "", "k", "M", "G" };
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && rate >= 1000; unit++)
		rate /= 1000;
	return text_printf("%g%s", rate, units[unit]);
}

static struct text format_percent(double share)
{
	return text_printf("%g%%", share * 100);
}

static struct text format_time(double ns)
{
	return quantity_format(QUANTITY_TIME, (uint64_t)fmin(round(ns), 1e19));
}

static void begin(struct plot *plot, const char *title, size_t height)
{
	FILE *script = plot->script;

	fputs("set encoding utf8\n", script);
	if (plot->format == PLOT_SVG)
		fprintf(script,
			"set terminal svg size %d,%zu font 'sans-serif,13'",
			WIDTH, height);
	else
		fprintf(script,
			"set terminal pngcairo size %d,%zu font 'sans,9' fontscale 2 linewidth 2 pointscale 2",
			2 * WIDTH, 2 * height);
	fprintf(script,
		" noenhanced background 'white'\n"
		"set border 3 linecolor '#666666'\n"
		"set tics nomirror out scale 0.5 textcolor '#333333'\n"
		"set grid linetype 1 linecolor '#e4e4e4'\n"
		"set key outside right top Left reverse samplen 2\n"
		"set tmargin at screen 1 - 80.0 / %zu\n",
		height);

	fputs("set label ", script);
	label_gnuplot(script, title, TITLE_WIDTH);
	fprintf(script,
		" at screen 0.02, 1 - 20.0 / %zu font ',%d'\nset label ",
		height, plot->format == PLOT_SVG ? 16 : 11);
	label_gnuplot(script, plot->section->title, TITLE_WIDTH);
	fprintf(script,
		" at screen 0.02, 1 - 40.0 / %zu textcolor '#555555'\nset label ",
		height);
	label_gnuplot(script, plot->panel->origin, TITLE_WIDTH);
	fprintf(script, " at screen 0.02, 1 - 57.0 / %zu textcolor '%s'\n",
		height,
		strcmp(plot->panel->timing, "measured") ? "#b00020" :
							  "#555555");
}

/* Long names beside the plot would leave it no room. */
static void begin_series(struct plot *plot, const char *title)
{
	const struct panel *panel = plot->panel;
	bool below = false;

	for (size_t i = 0; i < panel->nr_series; i++)
		below |= strlen(panel->series[i].name) > KEY_BESIDE_WIDTH;
	begin(plot, title,
	      HEIGHT + (below ? BAR_HEIGHT * panel->nr_series : 0));
	if (below)
		fputs("set key below vertical maxcols 1 height 1\n",
		      plot->script);
}

/* Adds to the plot command. @title is NULL for none. */
static void add_curve(struct plot *plot, struct text data, const char *style,
		      size_t colour_index, const char *title)
{
	fprintf(plot->curves, "%s%s %s linecolor '%s' title ",
		plot->nr_curves++ ? ", " : "", data.s, style,
		colour(colour_index));
	label_gnuplot(plot->curves, title ? title : "", KEY_WIDTH);
}

/* Panels side by side share a scale, if their timings are of one kind. */
static double greatest(const struct plot *plot, const char *path)
{
	double top = 0;

	for (size_t p = 0; p < plot->section->nr_panels; p++) {
		const struct panel *panel = &plot->section->panels[p];

		if (strcmp(panel->timing, plot->panel->timing) != 0)
			continue;
		for (size_t s = 0; s < panel->nr_series; s++)
			for (size_t i = 0; i < panel->series[s].nr_points; i++)
				top = fmax(top, report_number(panel->series[s]
								      .points[i]
								      .json,
							      path));
	}
	return top;
}

/* Writes rows of x, y, low and high, and returns how many. */
static size_t put_sweep_data(struct plot *plot, const struct x_axis *axis,
			     size_t index, bool fairness)
{
	const struct series *series = &plot->panel->series[index];
	double dodge = 0;
	size_t rows = 0;

	/* Error bars at one place would hide each other. */
	if (!plot->section->x_is_number &&
	    strcmp(plot->section->x_name, "lock") != 0)
		dodge = 0.5 * (((double)index + 0.5) /
				       (double)plot->panel->nr_series -
			       0.5);

	fprintf(plot->script, "$s%zu << END\n", index);
	for (size_t i = 0; i < series->nr_points; i++) {
		const json_t *json = series->points[i].json;
		double y = report_number(json, fairness ? "min_share" :
							  "ops_per_sec.median");

		if (isnan(y))
			continue;
		fprintf(plot->script, "%.17g %.9g %.9g %.9g\n",
			axis_position(axis, series->points[i].x) + dodge, y,
			fmin(y, report_number(json, "ops_per_sec.low")),
			fmax(y, report_number(json, "ops_per_sec.high")));
		rows++;
	}
	fputs("END\n", plot->script);
	return rows;
}

static void draw_sweep(struct plot *plot, bool fairness)
{
	const struct panel *panel = plot->panel;
	size_t rows[REPORT_MAX_SERIES] = {};
	bool joined = plot->section->x_is_number;
	struct x_axis axis;

	begin_series(plot,
		     fairness ?
			     "Fairness: 100% is fair, 0% is starvation" :
			     "Throughput: median and its confidence interval");
	fprintf(plot->script, "set ylabel '%s'\n",
		fairness ? "slowest worker over the mean" :
			   "operations a second");
	if (fairness)
		axis_linear(plot->script, 'y', 1, format_percent);
	else
		axis_linear(plot->script, 'y',
			    fmax(greatest(plot, "ops_per_sec.high"),
				 greatest(plot, "ops_per_sec.median")),
			    format_rate);
	axis_sweep(plot->script, &axis, plot->section, panel);
	if (!strcmp(plot->section->x_name, "lock"))
		fputs("unset key\n", plot->script);

	for (size_t i = 0; i < panel->nr_series; i++) {
		struct text data = text_printf("$s%zu", i);

		rows[i] = put_sweep_data(plot, &axis, i, fairness);
		if (fairness || !rows[i])
			continue;
		add_curve(plot, data,
			  joined && rows[i] > 1 ? BAND_STYLE : ERROR_BAR_STYLE,
			  panel->series[i].style, NULL);
	}
	for (size_t i = 0; i < panel->nr_series; i++) {
		const struct series *series = &panel->series[i];
		struct text style =
			text_printf("with %s pointtype %d pointsize 0.7",
				    joined ? "linespoints linewidth 2" :
					     "points",
				    marker(series->style));

		if (rows[i])
			add_curve(plot, text_printf("$s%zu using 1:2", i),
				  style.s, series->style, series->name);
	}
	free(axis.values);
}

/* Adds where the series end, if they all end at one x. */
static char *title_at_last(const struct plot *plot, const char *title)
{
	const struct panel *panel = plot->panel;
	const struct report_point *last = series_last(&panel->series[0]);
	const char *name = plot->section->x_name;

	if (!strcmp(name, "lock"))
		return must(strdup(title));
	for (size_t i = 1; i < panel->nr_series; i++)
		if (series_last(&panel->series[i])->x != last->x)
			return xasprintf("%s, at each series' last value of %s",
					 title, name);
	return xasprintf("%s, at %s %s", title, name, last->x_text);
}

struct extent {
	double shortest, longest, rarest;
};

/* The share of samples that took at least each time, both as log10. */
static void put_tail(FILE *script, const struct histogram *histogram,
		     struct extent *extent)
{
	double samples = (double)histogram->samples, left = samples;

	for (size_t i = 0; i < histogram->nr_buckets; i++) {
		const struct bucket *bucket = &histogram->buckets[i];
		double low = fmax(1, (double)bucket->low),
		       high = fmax(1, (double)bucket->high);
		double share = fmax(left, 1) / samples;

		fprintf(script, "%.4f %.4f\n", log10(low), log10(share));
		if (i + 1 == histogram->nr_buckets)
			fprintf(script, "%.4f %.4f\n%.4f -30\n", log10(high),
				log10(share), log10(high));
		extent->shortest = fmin(extent->shortest, low);
		extent->longest = fmax(extent->longest, high);
		extent->rarest = fmin(extent->rarest, share);
		left -= (double)bucket->count;
	}
}

static void draw_tails(struct plot *plot,
		       const struct distribution *distribution)
{
	char *title = title_at_last(plot, distribution->title);
	struct extent extent = { INFINITY, 10, 0.1 };

	begin_series(plot, title);
	free(title);
	for (size_t i = 0; i < plot->panel->nr_series; i++) {
		const struct series *series = &plot->panel->series[i];
		const char *name = series->name;

		for (size_t mode = 0; mode < REPORT_MODES; mode++) {
			struct histogram histogram =
				report_histogram(series_last(series)->json,
						 distribution->counter,
						 report_modes[mode]);
			struct text data = text_printf("$t%u", plot->nr_curves);

			if (!histogram.samples)
				continue;
			fprintf(plot->script, "%s << END\n", data.s);
			put_tail(plot->script, &histogram, &extent);
			fputs("END\n", plot->script);
			add_curve(
				plot, data,
				mode ? "with fsteps linewidth 2 dashtype (4,3)" :
				       "with fsteps linewidth 2",
				series->style, name);
			name = NULL;
			histogram_free(&histogram);
		}
	}
	if (!plot->nr_curves)
		return;
	fputs("set xlabel 'time (solid: exclusive, dashed: shared)'\n"
	      "set ylabel 'share that took at least this long'\n",
	      plot->script);
	axis_decades(plot->script, 'x', extent.shortest, extent.longest,
		     format_time);
	axis_decades(plot->script, 'y', extent.rarest / 1.5, 1, format_percent);
}

static const struct {
	const char *key, *name;
} activities[] = {
	{ "wait_share", "WAITING" },
	{ "acquire_share", "ACQUIRING" },
	{ "hold_share", "HOLDING" },
};

static double class_share(const struct series *series, const char *name,
			  const char *key)
{
	json_t *classes = lookup(series_last(series)->json, "classes"), *entry;
	size_t i;

	json_array_foreach(classes, i, entry)
		if (!strcmp(string_at(entry, "class"), name))
			return fmax(0, report_number(entry, key));
	return 0;
}

static struct names class_names(const struct panel *panel)
{
	struct names names = {};

	for (size_t s = 0; s < panel->nr_series; s++) {
		json_t *classes = lookup(series_last(&panel->series[s])->json,
					 "classes"),
		       *entry;
		size_t i;

		json_array_foreach(classes, i, entry) {
			const char *name = string_at(entry, "class");

			if (names.count < MAX_CLASSES)
				names_add_once(&names, name);
		}
	}
	return names;
}

/* Bars go down the plot by activity and then by series, under a row for the activity. */
static size_t bar_row(const struct panel *panel, size_t bar)
{
	return bar + bar / panel->nr_series + 1;
}

static bool has_activity(const struct series *series, const char *key)
{
	json_t *classes = lookup(series_last(series)->json, "classes"), *entry;
	size_t i;

	json_array_foreach(classes, i, entry)
		if (lookup(entry, key))
			return true;
	return false;
}

static void label_bars(struct plot *plot, size_t nr_bars)
{
	const struct panel *panel = plot->panel;
	double width = 12;

	fprintf(plot->script,
		"set yrange [%zu:-0.6]\nset grid noytics\nset ytics scale 0 (",
		bar_row(panel, nr_bars - 1) + 1);
	for (size_t bar = 0; bar < nr_bars; bar++) {
		const struct series *series =
			&panel->series[bar % panel->nr_series];
		size_t activity = bar / panel->nr_series,
		       row = bar_row(panel, bar);

		if (series == panel->series)
			fprintf(plot->script, "%s'%s' %zu", bar ? ", " : "",
				activities[activity].name, row - 1);
		fputs(", ", plot->script);
		label_gnuplot_tic(plot->script, series->name, KEY_WIDTH);
		fprintf(plot->script, ".'%s' %zu",
			has_activity(series, activities[activity].key) ?
				"" :
				" (no data)",
			row);
		width = fmax(width,
			     fmin((double)strlen(series->name), KEY_WIDTH));
	}
	/* gnuplot's own guess at the labels' width leaves the bars no room. */
	fprintf(plot->script, ")\nset lmargin at screen %.3f\n",
		(80 + 7 * width) / WIDTH);
}

static void draw_classes(struct plot *plot)
{
	double ends[ARRAY_SIZE(activities) * REPORT_MAX_SERIES] = {}, top = 0;
	const struct panel *panel = plot->panel;
	size_t nr_bars = ARRAY_SIZE(activities) * panel->nr_series;
	size_t height = 220 + BAR_HEIGHT * nr_bars;
	char *title = title_at_last(plot, "Time by lock class");
	struct names classes = class_names(panel);

	begin(plot, title, height > HEIGHT ? height : HEIGHT);
	for (size_t c = 0; c < classes.count; c++) {
		fprintf(plot->script, "$c%zu << END\n", c);
		for (size_t bar = 0; bar < nr_bars; bar++) {
			double share = class_share(
				&panel->series[bar % panel->nr_series],
				classes.words[c],
				activities[bar / panel->nr_series].key);

			fprintf(plot->script, "%.9g %zu %.9g 0.4\n",
				ends[bar] + share / 2, bar_row(panel, bar),
				share / 2);
			ends[bar] += share;
			top = fmax(top, ends[bar]);
		}
		fputs("END\n", plot->script);
		add_curve(
			plot, text_printf("$c%zu", c),
			"using 1:2:3:4 with boxxyerror fillstyle solid noborder",
			c, classes.words[c]);
	}
	fputs("set xlabel \"share of the workers' time\"\n", plot->script);
	axis_linear(plot->script, 'x', top, format_percent);
	label_bars(plot, nr_bars);
	names_free(&classes);
	free(title);
}

char *plot_draw(const struct section *section, const struct panel *panel,
		enum plot_kind kind, enum plot_format format, size_t *size)
{
	struct plot plot = { .section = section,
			     .panel = panel,
			     .format = format };
	char *script, *curves, *image = NULL;
	size_t script_size, curves_size;

	if (!panel->plotted || !panel->nr_series)
		return NULL;
	plot.script = must(open_memstream(&script, &script_size));
	plot.curves = must(open_memstream(&curves, &curves_size));
	if (kind == PLOT_THROUGHPUT || kind == PLOT_FAIRNESS)
		draw_sweep(&plot, kind == PLOT_FAIRNESS);
	else if (kind == PLOT_CLASSES)
		draw_classes(&plot);
	else
		draw_tails(&plot, &report_distributions[kind - PLOT_WAIT]);
	fclose(plot.curves);
	fprintf(plot.script, "plot %s\n", (char *)must(curves));
	fclose(plot.script);

	if (plot.nr_curves)
		image = gnuplot_run(must(script), size);
	free(curves);
	free(script);
	return image;
}
