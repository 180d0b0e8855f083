// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* For each length of time, the share of samples that took at least that long. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/plot.h"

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

void draw_tails(struct plot *plot, const struct distribution *distribution)
{
	char *title = title_at_last(plot, distribution->title);
	struct extent extent = { INFINITY, 10, 0.1 };

	plot_begin_series(plot, title, NULL, marks_at_last(plot->panel));
	free(title);
	for (size_t i = 0; i < plot->panel->nr_series; i++) {
		const struct series *series = &plot->panel->series[i];
		char *marked = name_at_last(series);
		const char *name = marked;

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
			plot_curve(
				plot, data,
				mode ? "with fsteps linewidth 2 dashtype (4,3)" :
				       "with fsteps linewidth 2",
				plot_colour(series->style), name);
			name = NULL;
			histogram_free(&histogram);
		}
		free(marked);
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
