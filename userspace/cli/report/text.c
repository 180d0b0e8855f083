// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Histograms for a terminal, with a row for each power of two. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "userspace/cli/report/report.h"
#include "userspace/cli/result/result.h"

#define BAR_WIDTH 40
#define NR_ROWS 64

static int row_of(uint64_t ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

static struct text row_start(int row)
{
	return round_time(row ? ldexp(1, row - 1) : 0);
}

static struct text quantile(const struct histogram *histogram,
			    unsigned int per_mille)
{
	return round_time((double)histogram_quantile(histogram, per_mille));
}

static void print_histogram(FILE *file, const struct histogram *histogram)
{
	int first = row_of(histogram->buckets[0].low), last = first;
	uint64_t counts[NR_ROWS] = {};
	double most = 0;

	fprintf(file, ": %" PRIu64 " samples, p50 %s, p99 %s, max %s\n",
		histogram->samples, quantile(histogram, 500).s,
		quantile(histogram, 990).s, quantile(histogram, 1000).s);
	for (size_t i = 0; i < histogram->nr_buckets; i++) {
		last = row_of(histogram->buckets[i].low);
		counts[last] += histogram->buckets[i].count;
		most = fmax(most, (double)counts[last]);
	}
	for (int row = first; row <= last; row++) {
		long width = lround(BAR_WIDTH * (double)counts[row] / most);

		if (!counts[row]) {
			if (counts[row - 1])
				fprintf(file, "%14s\n", "...");
			continue;
		}
		fprintf(file, "%10s .. %-7s %10" PRIu64 " ", row_start(row).s,
			row_start(row + 1).s, counts[row]);
		for (long i = 0; i < width; i++)
			fputc('#', file);
		fputs(width ? "\n" : ".\n", file);
	}
}

static void print_lines(FILE *file, const json_t *point)
{
	json_t *lines = lookup(point, "lines"), *line;
	size_t i;

	if (json_array_size(lines))
		fputs("  Most contended cache lines, by the workers' time stalled on them:\n",
		      file);
	json_array_foreach(lines, i, line) {
		double share = report_number(line, "wait_share");

		fprintf(file, "%10s ",
			isnan(share) ? "-" : round_percent(share).s);
		label_print(file, string_at(line, "name"));
		fputc('\n', file);
	}
}

static void print_series(FILE *file, const struct section *section,
			 const struct panel *panel, const struct series *series)
{
	const struct report_point *point = series_last(series);
	double rate = report_number(point->json, "ops_per_sec.median");
	struct names causes = {};

	fputc('\n', file);
	label_print(file, series->name);
	if (strcmp(section->x_name, "lock") != 0) {
		fputs(", ", file);
		label_print(file, section->x_name);
		fputc(' ', file);
		label_print(file, point->x_text);
	}
	fprintf(file, ": %s ops/s, ", isnan(rate) ? "-" : round_rate(rate).s);
	label_print(file, panel->timing);
	point_add_causes(&causes, point->json);
	if (point_is_overloaded(point->json))
		fputs(", rate not sustained", file);
	for (size_t i = 0; i < causes.count; i++) {
		fputs(i ? ", " : ", marked ", file);
		label_print(file, causes.words[i]);
	}
	names_free(&causes);
	fputc('\n', file);

	for (size_t i = 0; i < REPORT_DISTRIBUTIONS; i++) {
		for (size_t mode = 0; mode < REPORT_MODES; mode++) {
			struct histogram histogram =
				report_histogram(point->json,
						 report_distributions[i].counter,
						 report_modes[mode]);

			if (!histogram.samples)
				continue;
			fprintf(file, "  %s, %s", report_distributions[i].title,
				report_modes[mode]);
			print_histogram(file, &histogram);
			histogram_free(&histogram);
		}
	}
	print_lines(file, point->json);
}

static void explain_marks(FILE *file, const struct report *report)
{
	struct names causes = {};

	for (size_t i = 0; i < report->nr_points; i++)
		point_add_causes(&causes, report->points[i].json);
	if (causes.count)
		fputc('\n', file);
	causes_print(file, &causes);
	names_free(&causes);
}

void report_text(FILE *file, const struct report *report)
{
	for (size_t s = 0; s < report->all.nr_sections; s++) {
		const struct section *section = &report->all.sections[s];

		for (size_t p = 0; p < section->nr_panels; p++) {
			const struct panel *panel = &section->panels[p];

			fputs(s || p ? "\n== " : "== ", file);
			label_print(file, section->title);
			fputs("\n== ", file);
			label_print(file, panel->origin);
			fputc('\n', file);
			for (size_t i = 0; i < panel->nr_series; i++)
				print_series(file, section, panel,
					     &panel->series[i]);
		}
	}
	explain_marks(file, report);
}
