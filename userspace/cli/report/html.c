// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Plots are images in data URIs, where nothing in them can act on the page. */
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
	"h1 { font-size: 1.5em; margin: 10px 0 0 }\n"
	".origin { margin: 0; color: #555 }\n"
	".verdicts { margin: 8px 0; padding-left: 20px }\n"
	".verdicts li { max-width: none }\n"
	".headline { display: flex; flex-wrap: wrap; gap: 12px; align-items: start }\n"
	".headline img { flex: 1 1 440px; min-width: 0; max-height: 62vh; object-fit: contain; object-position: left top }\n"
	"details.part { border-top: 1px solid #e4e4e4; padding-bottom: 8px }\n"
	"details details { margin-left: 20px }\n"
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
	fprintf(file, "<img alt=\"%s", plot_name(kind).s);
	html_wrap(file, ": ", section->title, "; ");
	html_wrap(file, "", panel->origin,
		  "\" src=\"data:image/svg+xml;base64,");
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
			print_plot(file, section, &section->published, kind);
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
		print_plot(file, section, &section->published, kind);
		fputs("</div>\n", file);
	}
	fputs("</div>\n", file);
}

static void print_section(FILE *file, const struct section *section,
			  size_t number)
{
	fprintf(file, "<details class=part id=s%zu><summary>%zu. Plots of ",
		number, number);
	html_wrap(file, "", section->heading, "</summary>\n");
	html_wrap(file, "<p>", section->title, "</p>\n");
	print_plots(file, section);
	fprintf(file, "<details%s><summary>The figures</summary>\n",
		section->panels[section->nr_panels - 1].plotted ? "" : " open");
	for (size_t p = 0; p < section->nr_panels; p++)
		html_tables(file, section, &section->panels[p]);
	fputs("</details></details>\n", file);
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

	fputs("<details class=part id=environment>"
	      "<summary>Environment, and how to repeat it</summary>\n"
	      "<div class=scroll><table>\n<tr><th>File</th>",
	      file);
	for (size_t f = 0; f < report->nr_files; f++)
		html_wrap(file, "<th>", report->files[f].path, "</th>");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		html_wrap(file, "\n<tr><th>", settings[i][0], "</th>");
		for (size_t f = 0; f < report->nr_files; f++) {
			char *list = values_in(report, &report->files[f],
					       settings[i][1]);

			html_cell(file, list);
			free(list);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(environment_rows); i++) {
		html_wrap(file, "\n<tr><th>", environment_rows[i][0], "</th>");
		for (size_t f = 0; f < report->nr_files; f++)
			html_cell(file, text_at(lookup(report->files[f].result,
						       "environment"),
						environment_rows[i][1]));
	}
	fputs("\n<tr><th>To repeat it</th>", file);
	for (size_t f = 0; f < report->nr_files; f++)
		html_wrap(file, "<td><code>",
			  string_at(report->files[f].result,
				    "environment.command"),
			  "</code></td>");
	fputs("</table></div></details>\n", file);
}

static void print_checks(FILE *file, const struct report *report,
			 const struct report_file *source)
{
	json_t *checks = lookup(source->result, "study.checks"), *check;
	size_t i;
	char *timing = values_in(report, source, "timing");

	html_wrap(file, "<table><caption>",
		  timing_text(timing, result_guest(source->result)).s, ", ");
	if (text_at(source->result, "environment.machine"))
		html_wrap(file, "",
			  text_at(source->result, "environment.machine"), ", ");
	html_wrap(
		file, "", source->path,
		"</caption>\n<tr><th>Claim</th><th>Verdict</th><th>This run</th>");
	json_array_foreach(checks, i, check) {
		fputs("\n<tr>", file);
		html_cell(file, text_at(check, "claim"));
		html_wrap(file, "<td><b>", string_at(check, "verdict"),
			  "</b></td>");
		html_cell(file, text_at(check, "detail"));
	}
	fputs("</table>\n", file);
	free(timing);
}

static void print_study(FILE *file, const struct report *report,
			const struct report_file *source)
{
	json_t *study = lookup(source->result, "study");

	if (!json_is_object(study))
		return;
	html_wrap(file, "<details class=part><summary>Study ",
		  string_at(study, "name"), "");
	if (text_at(study, "title"))
		html_wrap(file, ": ", text_at(study, "title"), "");
	fputs("</summary>\n", file);
	if (text_at(study, "finding"))
		html_wrap(file, "<p><b>Published:</b> ",
			  text_at(study, "finding"), "</p>\n");
	if (text_at(study, "source"))
		html_wrap(file, "<p><b>Source:</b> ", text_at(study, "source"),
			  "</p>\n");
	if (json_array_size(lookup(study, "checks")))
		print_checks(file, report, source);
	fputs("</details>\n", file);
}

static void warn(FILE *file, const struct report_file *source, const char *text)
{
	html_wrap(file, "<p class=warning>", source->path, "");
	fprintf(file, " %s</p>\n", text);
}

/* What makes the whole of a file doubtful comes before its verdicts. */
static void print_warnings(FILE *file, const struct report *report,
			   const struct report_file *source)
{
	char *timing = values_in(report, source, "timing");
	bool violated = false;
	json_t *point;
	size_t i;

	json_array_foreach(lookup(source->result, "results"), i, point)
		violated |= report_number(point, "violations") > 0;
	if (violated)
		warn(file, source,
		     "has violations: a lock or an invariant broke.");
	if (strstr(timing, "emulated"))
		warn(file, source,
		     "has emulated timings, which say nothing about real hardware.");
	if (json_is_true(lookup(source->result, "interrupted")))
		warn(file, source,
		     "was interrupted, so points or repeats are missing.");
	free(timing);
}

static void print_marks(FILE *file, const struct report_file *source)
{
	struct names causes = {};
	bool overloaded = false;
	json_t *point;
	size_t i;

	json_array_foreach(lookup(source->result, "results"), i, point) {
		overloaded |= point_is_overloaded(point);
		point_add_causes(&causes, point);
	}
	for (i = 0; i < causes.count; i++) {
		html_wrap(file, "<p class=warning>", source->path,
			  " has points marked ");
		html_wrap(file, "", causes.words[i], ": ");
		html_wrap(file, "",
			  cause_explain(causes.words[i]) ?:
				  "they are not to be trusted",
			  ".</p>\n");
	}
	if (overloaded)
		warn(file, source,
		     "has points that did not sustain their rate, whose latency grows with the length of the run.");
	names_free(&causes);
}

static void print_answer(FILE *file, const struct report *report,
			 const struct report_file *source)
{
	char *timing = values_in(report, source, "timing");
	const char *machine = text_at(source->result, "environment.machine");

	html_wrap(file, "<p class=origin>", source->path, " has ");
	if (machine)
		html_wrap(file,
			  "simulated timings, which come from a model of ",
			  machine, ".</p>\n");
	else
		html_wrap(file, "timings that are ",
			  timing_text(timing, result_guest(source->result)).s,
			  ".</p>\n");
	html_verdicts(file, source->result);
	free(timing);
}

static void print_headline(FILE *file, const struct headline *headline)
{
	const struct section *section = headline->section;

	fputs("<div class=headline>\n", file);
	for (size_t p = 0; p < section->nr_panels; p++)
		print_plot(file, section, &section->panels[p], headline->kind);
	print_plot(file, section, &section->published, headline->kind);
	fputs("</div>\n", file);
}

void report_html(FILE *file, const struct report *report)
{
	fputs(head, file);
	html_wrap(file, "<title>lwscale: ", basename(report->files[0].path),
		  "</title>\n");
	html_wrap(file, "<h1>",
		  text_at(report->files[0].result, "study.title") ?:
			  "lwscale report",
		  "</h1>\n");
	for (size_t f = 0; f < report->nr_files; f++)
		print_warnings(file, report, &report->files[f]);
	for (size_t f = 0; f < report->nr_files; f++)
		print_answer(file, report, &report->files[f]);
	print_headline(file, &report->headline);
	for (size_t f = 0; f < report->nr_files; f++)
		print_marks(file, &report->files[f]);
	if (report->all.nr_panels > REPORT_MAX_PANELS)
		fprintf(file,
			"<p class=warning>Only the first %d of %zu sets of plots are drawn. The tables have every point.</p>\n",
			REPORT_MAX_PANELS, report->all.nr_panels);
	for (size_t f = 0; f < report->nr_files; f++)
		print_study(file, report, &report->files[f]);
	print_environment(file, report);
	for (size_t i = 0; i < report->all.nr_sections; i++)
		print_section(file, &report->all.sections[i], i + 1);
	fputs("</html>\n", file);
}
