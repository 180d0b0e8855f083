// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Bars of the workers' time, by class of lock. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/plot.h"

#define MAX_CLASSES 16
#define NAME_WIDTH 44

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
		char *name = name_at_last(series);

		if (series == panel->series)
			fprintf(plot->script, "%s'%s' %zu", bar ? ", " : "",
				activities[activity].name, row - 1);
		fputs(", ", plot->script);
		label_gnuplot_tic(plot->script, name, NAME_WIDTH);
		fprintf(plot->script, ".'%s' %zu",
			has_activity(series, activities[activity].key) ?
				"" :
				" (no data)",
			row);
		width = fmax(width, fmin((double)strlen(name), NAME_WIDTH));
		free(name);
	}
	/* gnuplot's own guess at the labels' width leaves the bars no room. */
	fprintf(plot->script, ")\nset lmargin at screen %.3f\n",
		(80 + 7 * width) / PLOT_WIDTH);
}

void draw_classes(struct plot *plot)
{
	double ends[ARRAY_SIZE(activities) * REPORT_MAX_SERIES] = {}, top = 0;
	const struct panel *panel = plot->panel;
	size_t nr_bars = ARRAY_SIZE(activities) * panel->nr_series;
	size_t height = 140 + BAR_HEIGHT * nr_bars;
	char *title = title_at_last(plot, "Time by lock class");
	struct names classes = class_names(panel);

	plot_begin(plot, title, NULL,
		   height > PLOT_HEIGHT ? height : PLOT_HEIGHT);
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
		plot_curve(
			plot, text_printf("$c%zu", c),
			"using 1:2:3:4 with boxxyerror fillstyle solid noborder",
			plot_colour(c), classes.words[c]);
	}
	fputs("set xlabel \"share of the workers' time\"\n", plot->script);
	axis_linear(plot->script, 'x', top, format_percent);
	label_bars(plot, nr_bars);
	names_free(&classes);
	free(title);
}
