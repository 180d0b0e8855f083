// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

struct column {
	const char *title;
	const char *path;
	struct text (*format)(double value);
};

static const struct column point_columns[] = {
	{ "ops/s", "ops_per_sec.median", round_rate },
	{ "low", "ops_per_sec.low", round_rate },
	{ "high", "ops_per_sec.high", round_rate },
	{ "confidence", "ops_per_sec.confidence", round_percent },
	{ "repeats", "repeats", round_count },
	{ "ratio to baseline", "ratio.median", round_plain },
	{ "offered", "offered.ops_per_sec", round_rate },
	{ "p50", "latency_ns.p50", round_time },
	{ "p99", "latency_ns.p99", round_time },
	{ "p99.9", "latency_ns.p999", round_time },
	{ "CPU time", "cpu_ns_per_op", round_time },
	{ "shared p99", "acquisition_ns.shared.p99", round_time },
	{ "exclusive p99", "acquisition_ns.exclusive.p99", round_time },
	{ "p99 of shared waits", "wait_ns.shared.p99", round_time },
	{ "p99 of exclusive waits", "wait_ns.exclusive.p99", round_time },
	{ "fairness", "min_share", round_percent },
	{ "hit ratio", "hit_ratio", round_hits },
	{ "preemptions", "preemptions", round_count },
	{ "violations", "violations", round_count },
};

static const struct column class_columns[] = {
	{ "acquired per op", "acquired_per_op", round_plain },
	{ "contended", "contended_share", round_percent },
	{ "waiting", "wait_share", round_percent },
	{ "acquiring", "acquire_share", round_percent },
	{ "holding", "hold_share", round_percent },
};

static const struct column line_columns[] = {
	{ "transfers per op", "transfers_per_op", round_plain },
	{ "stalled", "wait_share", round_percent },
};

/* An array of a point's that has a table of its own. */
static const struct detail {
	const char *path, *title, *name_key;
	const struct column *columns;
	size_t nr_columns;
} details[] = {
	{ "classes", "class", "class", class_columns,
	  ARRAY_SIZE(class_columns) },
	{ "lines", "contended cache line", "name", line_columns,
	  ARRAY_SIZE(line_columns) },
};

static void number_cell(FILE *file, const json_t *object,
			const struct column *column)
{
	double value = report_number(object, column->path);

	html_cell(file, isnan(value) ? NULL : column->format(value).s);
}

static void begin_table(FILE *file, const struct section *section,
			const struct panel *panel)
{
	html_wrap(file, "<div class=scroll><table class=figures><caption>",
		  panel->origin, "</caption>\n<tr><th>lock</th>");
	if (strcmp(section->x_name, "lock") != 0)
		html_wrap(file, "<th>", section->x_name, "</th>");
}

static void begin_row(FILE *file, const struct section *section,
		      const struct series *series,
		      const struct report_point *point)
{
	fputs("\n<tr>", file);
	html_cell(file, series->name);
	if (strcmp(section->x_name, "lock") != 0)
		html_cell(file, point->x_text);
}

static void causes_cell(FILE *file, const json_t *point)
{
	struct names causes = {};
	char *text;

	point_add_causes(&causes, point);
	if (point_is_overloaded(point))
		names_add(&causes, "rate not sustained");
	text = names_join(&causes, ", ");
	html_cell(file, causes.count ? text : "-");
	free(text);
	names_free(&causes);
}

static void print_points(FILE *file, const struct section *section,
			 const struct panel *panel)
{
	const struct column *columns[ARRAY_SIZE(point_columns)];
	size_t nr_columns = 0;

	begin_table(file, section, panel);
	for (size_t c = 0; c < ARRAY_SIZE(point_columns); c++) {
		if (!panel_has(panel, point_columns[c].path))
			continue;
		columns[nr_columns++] = &point_columns[c];
		html_wrap(file, "<th>", point_columns[c].title, "</th>");
	}
	fputs("<th>disturbed</th>", file);
	for (size_t s = 0; s < panel->nr_series; s++) {
		const struct series *series = &panel->series[s];

		for (size_t i = 0; i < series->nr_points; i++) {
			begin_row(file, section, series, &series->points[i]);
			for (size_t c = 0; c < nr_columns; c++)
				number_cell(file, series->points[i].json,
					    columns[c]);
			causes_cell(file, series->points[i].json);
		}
	}
	fputs("</table></div>\n", file);
}

static void print_detail(FILE *file, const struct section *section,
			 const struct panel *panel, const struct detail *detail)
{
	if (!json_array_size(
		    lookup(series_last(panel->series)->json, detail->path)))
		return;
	begin_table(file, section, panel);
	html_wrap(file, "<th>", detail->title, "</th>");
	for (size_t c = 0; c < detail->nr_columns; c++)
		html_wrap(file, "<th>", detail->columns[c].title, "</th>");
	for (size_t s = 0; s < panel->nr_series; s++) {
		const struct report_point *point =
			series_last(&panel->series[s]);
		json_t *entries = lookup(point->json, detail->path), *entry;
		size_t i;

		json_array_foreach(entries, i, entry) {
			begin_row(file, section, &panel->series[s], point);
			html_cell(file, text_at(entry, detail->name_key));
			for (size_t c = 0; c < detail->nr_columns; c++)
				number_cell(file, entry, &detail->columns[c]);
		}
	}
	fputs("</table></div>\n", file);
}

void html_tables(FILE *file, const struct section *section,
		 const struct panel *panel)
{
	print_points(file, section, panel);
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		print_detail(file, section, panel, &details[i]);
}
