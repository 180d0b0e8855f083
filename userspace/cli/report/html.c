// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Plots are images in data URIs, where nothing in them can act on the page. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"
#include "userspace/cli/result/result.h"
#include "userspace/cli/system/system.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
	"<meta name=viewport content='width=device-width'>\n"
	"<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
	"<style>\n"
	"body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1480px; margin: 0 auto; padding: 8px 24px 48px; overflow-wrap: break-word }\n"
	"h2 { font-size: 1.25em; margin-top: 1.8em; border-bottom: 1px solid #ccc }\n"
	"p, li { max-width: 60em }\n"
	"img { width: 100%; max-width: 720px }\n"
	".plots { display: grid; gap: 12px; grid-template-columns: repeat(auto-fill, minmax(min(520px, 100%), 1fr)) }\n"
	".beside { display: grid; gap: 12px; grid-auto-flow: column; grid-auto-columns: minmax(440px, 1fr) }\n"
	".scroll { overflow-x: auto }\n"
	"table { border-collapse: collapse; margin: 10px 0 }\n"
	"caption { text-align: left; color: #555; white-space: nowrap }\n"
	"th, td { padding: 3px 10px; text-align: left; vertical-align: top; border-bottom: 1px solid #e4e4e4 }\n"
	".figures td, .figures th { text-align: right; font-variant-numeric: tabular-nums }\n"
	".figures td { white-space: nowrap }\n"
	".figures tr > :first-child { text-align: left }\n"
	"summary { cursor: pointer; color: #0072b2; margin-top: 8px }\n"
	"code { white-space: pre-wrap; user-select: all }\n"
	".warning { background: #fff3e0; border-left: 4px solid #d55e00; padding: 6px 12px }\n"
	"</style>\n";

static const char *const environment_rows[][2] = {
	{ "Modelled machine", "machine" },
	{ "Guest", "guest" },
	{ "CPU", "cpu" },
	{ "Architecture", "arch" },
	{ "Linux", "kernel" },
	{ "Preemption", "preemption" },
	{ "lwscale", "version" },
	{ "Module", "module_version" },
	{ "Clock source", "clocksource" },
	{ "Governor", "governor" },
	{ "Date", "date" },
};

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

/* @before and @after are markup; @text is not. */
static void wrap(FILE *file, const char *before, const char *text,
		 const char *after)
{
	fputs(before, file);
	label_html(file, text);
	fputs(after, file);
}

static void cell(FILE *file, const char *text)
{
	wrap(file, "<td>", text ? text : "-", "</td>");
}

static void number_cell(FILE *file, const json_t *object,
			const struct column *column)
{
	double value = report_number(object, column->path);

	cell(file, isnan(value) ? NULL : column->format(value).s);
}

static void print_base64(FILE *file, const unsigned char *data, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		uint32_t group = 0;

		for (size_t i = 0; i < 3; i++)
			group = group << 8 | (at + i < size ? data[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			fputc(at + i <= size ?
				      digits[group >> (18 - 6 * i) & 63] :
				      '=',
			      file);
	}
}

static void print_plot(FILE *file, const struct section *section,
		       const struct panel *panel, enum plot_kind kind)
{
	size_t size;
	char *image = plot_draw(section, panel, kind, PLOT_SVG, &size);

	if (!image)
		return;
	fprintf(file, "<img alt=\"%s", plot_names[kind]);
	wrap(file, ": ", section->title, "; ");
	wrap(file, "", panel->origin, "\" src=\"data:image/svg+xml;base64,");
	print_base64(file, (unsigned char *)image, size);
	fputs("\">\n", file);
	free(image);
}

static void print_plots(FILE *file, const struct section *section)
{
	bool beside = section->nr_panels > 1;

	fprintf(file, "<div class=%s>\n", beside ? "scroll" : "plots");
	for (enum plot_kind kind = 0; kind < NR_PLOT_KINDS; kind++) {
		if (!beside) {
			print_plot(file, section, section->panels, kind);
			continue;
		}
		fputs("<div class=beside>", file);
		for (size_t p = 0;
		     p < section->nr_panels && section->panels[p].plotted;
		     p++) {
			fputs("<div>", file);
			print_plot(file, section, &section->panels[p], kind);
			fputs("</div>", file);
		}
		fputs("</div>\n", file);
	}
	fputs("</div>\n", file);
}

static bool panel_has(const struct panel *panel, const char *path)
{
	for (size_t s = 0; s < panel->nr_series; s++)
		for (size_t i = 0; i < panel->series[s].nr_points; i++)
			if (lookup(panel->series[s].points[i].json, path))
				return true;
	return false;
}

static void begin_table(FILE *file, const struct section *section,
			const struct panel *panel)
{
	wrap(file, "<div class=scroll><table class=figures><caption>",
	     panel->origin, "</caption>\n<tr><th>lock</th>");
	if (strcmp(section->x_name, "lock") != 0)
		wrap(file, "<th>", section->x_name, "</th>");
}

static void begin_row(FILE *file, const struct section *section,
		      const struct series *series,
		      const struct report_point *point)
{
	fputs("\n<tr>", file);
	cell(file, series->name);
	if (strcmp(section->x_name, "lock") != 0)
		cell(file, point->x_text);
}

static void causes_cell(FILE *file, const json_t *point)
{
	struct names causes = {};
	char *text;

	point_add_causes(&causes, point);
	text = names_join(&causes, ", ");
	cell(file, causes.count ? text : "-");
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
		wrap(file, "<th>", point_columns[c].title, "</th>");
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
	wrap(file, "<th>", detail->title, "</th>");
	for (size_t c = 0; c < detail->nr_columns; c++)
		wrap(file, "<th>", detail->columns[c].title, "</th>");
	for (size_t s = 0; s < panel->nr_series; s++) {
		const struct report_point *point =
			series_last(&panel->series[s]);
		json_t *entries = lookup(point->json, detail->path), *entry;
		size_t i;

		json_array_foreach(entries, i, entry) {
			begin_row(file, section, &panel->series[s], point);
			cell(file, text_at(entry, detail->name_key));
			for (size_t c = 0; c < detail->nr_columns; c++)
				number_cell(file, entry, &detail->columns[c]);
		}
	}
	fputs("</table></div>\n", file);
}

static void print_section(FILE *file, const struct section *section,
			  size_t number)
{
	fprintf(file, "<h2 id=s%zu>%zu. ", number, number);
	wrap(file, "", section->heading, "</h2>\n");
	wrap(file, "<p>", section->title, "</p>\n");
	print_plots(file, section);
	fprintf(file, "<details%s><summary>The figures</summary>\n",
		section->panels[section->nr_panels - 1].plotted ? "" : " open");
	for (size_t p = 0; p < section->nr_panels; p++) {
		const struct panel *panel = &section->panels[p];

		print_points(file, section, panel);
		for (size_t i = 0; i < ARRAY_SIZE(details); i++)
			print_detail(file, section, panel, &details[i]);
	}
	fputs("</details>\n", file);
}

/* The values that the points of @source have for a setting, as a list. */
static char *values_in(const struct report *report,
		       const struct report_file *source, const char *name)
{
	struct names values = {};
	char *list;

	for (size_t i = 0; i < report->nr_points; i++) {
		const char *text =
			report_setting(report->points[i].settings, name);

		if (report->points[i].file == source)
			names_add_once(&values, text);
	}
	list = values.count ? names_join(&values, ", ") :
			      must(strdup("no points"));
	names_free(&values);
	return list;
}

static void print_environment(FILE *file, const struct report *report)
{
	static const char *const settings[][2] = {
		{ "Timing", "timing" },	      { "Back end", "backend" },
		{ "Isolation", "isolation" }, { "Placement", "placement" },
		{ "Duration", "duration" },
	};

	fputs("<h2 id=environment>Environment</h2>\n<div class=scroll><table>\n<tr><th>File</th>",
	      file);
	for (size_t f = 0; f < report->nr_files; f++)
		wrap(file, "<th>", report->files[f].path, "</th>");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		wrap(file, "\n<tr><th>", settings[i][0], "</th>");
		for (size_t f = 0; f < report->nr_files; f++) {
			char *list = values_in(report, &report->files[f],
					       settings[i][1]);

			cell(file, list);
			free(list);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(environment_rows); i++) {
		wrap(file, "\n<tr><th>", environment_rows[i][0], "</th>");
		for (size_t f = 0; f < report->nr_files; f++)
			cell(file, text_at(lookup(report->files[f].result,
						  "environment"),
					   environment_rows[i][1]));
	}
	fputs("\n<tr><th>To repeat it</th>", file);
	for (size_t f = 0; f < report->nr_files; f++)
		wrap(file, "<td><code>",
		     string_at(report->files[f].result, "environment.command"),
		     "</code></td>");
	fputs("</table></div>\n", file);
}

static void print_study(FILE *file, const struct report *report,
			const struct report_file *source)
{
	json_t *study = lookup(source->result, "study"), *check;
	json_t *checks = lookup(study, "checks");
	char *timing;
	size_t i;

	if (!json_is_object(study))
		return;
	wrap(file, "<h2>Study ", string_at(study, "name"), "");
	if (text_at(study, "title"))
		wrap(file, ": ", text_at(study, "title"), "");
	fputs("</h2>\n", file);
	if (text_at(study, "finding"))
		wrap(file, "<p><b>Published:</b> ", text_at(study, "finding"),
		     "</p>\n");
	if (text_at(study, "source"))
		wrap(file, "<p><b>Source:</b> ", text_at(study, "source"),
		     "</p>\n");
	if (!json_array_size(checks))
		return;
	timing = values_in(report, source, "timing");
	wrap(file, "<table><caption>",
	     timing_text(timing, result_guest(source->result)).s, ", ");
	if (text_at(source->result, "environment.machine"))
		wrap(file, "", text_at(source->result, "environment.machine"),
		     ", ");
	wrap(file, "", source->path,
	     "</caption>\n<tr><th>Claim</th><th>Verdict</th><th>This run</th>");
	json_array_foreach(checks, i, check) {
		fputs("\n<tr>", file);
		cell(file, text_at(check, "claim"));
		wrap(file, "<td><b>", string_at(check, "verdict"), "</b></td>");
		cell(file, text_at(check, "detail"));
	}
	fputs("</table>\n", file);
	free(timing);
}

static void warn(FILE *file, const struct report_file *source, const char *text)
{
	wrap(file, "<p class=warning>", source->path, "");
	fprintf(file, " %s</p>\n", text);
}

static void print_warnings(FILE *file, const struct report *report,
			   const struct report_file *source)
{
	char *timing = values_in(report, source, "timing");
	json_t *points = lookup(source->result, "results"), *point;
	struct names causes = {};
	bool violated = false;
	size_t i;

	json_array_foreach(points, i, point) {
		violated |= report_number(point, "violations") > 0;
		point_add_causes(&causes, point);
	}
	for (i = 0; i < causes.count; i++) {
		wrap(file, "<p class=warning>", source->path,
		     " has points marked ");
		wrap(file, "", causes.words[i], ": ");
		wrap(file, "",
		     cause_explain(causes.words[i]) ?:
			     "they are not to be trusted",
		     ".</p>\n");
	}
	names_free(&causes);
	if (violated)
		warn(file, source,
		     "has violations: a lock or an invariant broke.");
	if (strstr(timing, "emulated"))
		warn(file, source,
		     "has emulated timings, which say nothing about real hardware.");
	if (strstr(timing, "simulated"))
		warn(file, source,
		     "has simulated timings, which come from a model.");
	if (json_is_true(lookup(source->result, "interrupted")))
		warn(file, source,
		     "was interrupted, so points or repeats are missing.");
	free(timing);
}

static void print_contents(FILE *file, const struct report *report)
{
	fputs("<h2>Contents</h2>\n<ol>\n", file);
	for (size_t i = 0; i < report->nr_sections; i++) {
		fprintf(file, "<li><a href=#s%zu>", i + 1);
		wrap(file, "", report->sections[i].heading, "</a></li>\n");
	}
	fputs("</ol>\n", file);
}

void report_html(FILE *file, const struct report *report)
{
	fputs(head, file);
	wrap(file, "<title>lwscale: ", basename(report->files[0].path),
	     "</title>\n<h1>lwscale report</h1>\n");
	for (size_t f = 0; f < report->nr_files; f++)
		print_warnings(file, report, &report->files[f]);
	if (report->nr_panels > REPORT_MAX_PANELS)
		fprintf(file,
			"<p class=warning>Only the first %d of %zu sets of plots are drawn. The tables have every point.</p>\n",
			REPORT_MAX_PANELS, report->nr_panels);
	for (size_t f = 0; f < report->nr_files; f++)
		print_study(file, report, &report->files[f]);
	print_environment(file, report);
	if (report->nr_sections > 2)
		print_contents(file, report);
	for (size_t i = 0; i < report->nr_sections; i++)
		print_section(file, &report->sections[i], i + 1);
	fputs("</html>\n", file);
}
