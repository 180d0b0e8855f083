// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Throughput in the course of a run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/plot.h"

/* Further runs are only in the median. */
#define MOST_RUNS_DRAWN 10
#define RATES "interval_ops_per_sec"

static double duration_of(const struct series *series)
{
	return report_number(series_last(series)->json, "duration_ns");
}

/* Settled runs differ in length, and are then all stretched to 1. */
static double common_duration(const struct panel *panel)
{
	for (size_t i = 0; i < panel->nr_series; i++)
		if (duration_of(&panel->series[i]) !=
		    duration_of(panel->series))
			return 1;
	return fmax(duration_of(panel->series), 1);
}

static double rate_at(const json_t *run, size_t interval)
{
	return fmin(json_number_value(
			    json_array_get(lookup(run, RATES), interval)),
		    0x1p63);
}

static double median_at(const json_t *runs, size_t interval)
{
	double *rates = xcalloc(json_array_size(runs), sizeof(*rates)), median;
	json_t *run;
	size_t i;

	json_array_foreach(runs, i, run)
		rates[i] = rate_at(run, interval);
	median = estimate_median(rates, i).median;
	free(rates);
	return median;
}

/* Writes rows of the time, the median and each run's own rate. Returns the greatest rate. */
static double put_data(FILE *script, const json_t *runs, size_t drawn,
		       double duration)
{
	size_t count = json_array_size(lookup(json_array_get(runs, 0), RATES));
	double top = 0;

	for (size_t at = 0; at < count; at++) {
		fprintf(script, "%.9g %.9g",
			((double)at + 0.5) / (double)count * duration,
			median_at(runs, at));
		top = fmax(top, median_at(runs, at));
		for (size_t i = 0; i < drawn; i++) {
			double rate = rate_at(json_array_get(runs, i), at);

			fprintf(script, " %.9g", rate);
			top = fmax(top, rate);
		}
		fputc('\n', script);
	}
	return top;
}

static double add_series(struct plot *plot, size_t index, double duration)
{
	const struct series *series = &plot->panel->series[index];
	json_t *runs = lookup(series_last(series)->json, "runs");
	size_t drawn =
		(size_t)fmin((double)json_array_size(runs), MOST_RUNS_DRAWN);
	const char *colour = plot_colour(series->style);
	char *name, *title;
	double top;

	if (!json_array_size(lookup(json_array_get(runs, 0), RATES)))
		return 0;
	fprintf(plot->script, "$t%zu << END\n", index);
	top = put_data(plot->script, runs, drawn, duration);
	fputs("END\n", plot->script);
	for (size_t i = 0; drawn > 1 && i < drawn; i++)
		plot_curve(plot, text_printf("$t%zu using 1:%zu", index, i + 3),
			   "with lines linewidth 0.4", colour, NULL);
	name = name_at_last(series);
	title = duration > 1 ?
			xasprintf("%s", name) :
			xasprintf("%s, for %s", name,
				  format_time(fmax(duration_of(series), 0)).s);
	plot_curve(plot, text_printf("$t%zu using 1:2", index),
		   "with lines linewidth 2.5", colour, title);
	free(title);
	free(name);
	return top;
}

void draw_time(struct plot *plot)
{
	char *title = title_at_last(plot, "Throughput over time");
	double duration = common_duration(plot->panel), top = 0;

	plot_begin_series(plot, title, NULL,
			  duration > 1 ? marks_at_last(plot->panel) :
					 MARK_WIDTH);
	free(title);
	for (size_t i = 0; i < plot->panel->nr_series; i++)
		top = fmax(top, add_series(plot, i, duration));
	fputs("set xlabel 'measured time (thin: each run, thick: their median)'\n"
	      "set ylabel 'operations a second'\n",
	      plot->script);
	axis_linear(plot->script, 'x', duration,
		    duration > 1 ? format_time : format_percent);
	axis_linear(plot->script, 'y', top, format_rate);
}
