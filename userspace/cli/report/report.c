// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale report: result files as a page of plots, as images, or as text. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "userspace/cli/report/report.h"
#include "userspace/cli/result/result.h"

static const struct option_spec specs[] = {
	{ "output", "FILE",
	  "write one self-contained HTML page; - is standard output", 'o' },
	{ "plots", "DIR", "save each plot as a file in this directory", 0 },
	{ "plot-format", "NAME", "of those files: svg (default) or png", 0 },
	{ "x", "SETTING", "the swept setting on the x axis, such as partitions",
	  0 },
	{ "series", "SETTING", "the swept setting that the colours tell apart",
	  0 },
	{ "format", "NAME",
	  "print a result again, as table or csv; a trace's summary may also be json",
	  0 },
	WIDTH_OPTION,
	COLUMNS_OPTION,
	{ "help", NULL, "show this", 'h' },
	{}
};

static void print_help(const struct options *options)
{
	puts("Usage: lwscale report FILE.json... [OPTION]...\n"
	     "       lwscale report TRACE... [OPTION]...\n\n"
	     "Plots results with gnuplot, several files side by side:\n"
	     "  lwscale report laptop.json server.json -o report.html\n"
	     "Prints a saved result's table again, here for a mail:\n"
	     "  lwscale report server.json --format table --width 72\n"
	     "Without -o or --plots it prints text histograms, and needs no gnuplot.\n"
	     "Of a trace, which is a file or a name from 'lwscale list', it prints a summary.\n");
	options_print_help(specs);
	printf("\nEach file gets a set of plots for each combination of its settings, up to\n"
	       "%d sets in all.\n",
	       REPORT_MAX_PANELS);
}

static void check_page_name(const char *page)
{
	const char *suffix = strrchr(page, '.');

	if (suffix &&
	    (!strcasecmp(suffix, ".svg") || !strcasecmp(suffix, ".png")))
		die(STATUS_USAGE,
		    "-o writes HTML; for images, give --plots DIR and --plot-format svg or png");
}

static void make_directory(const char *path)
{
	struct stat file;

	if (!mkdir(path, 0777) ||
	    (errno == EEXIST && !stat(path, &file) && S_ISDIR(file.st_mode)))
		return;
	die(STATUS_USAGE,
	    "cannot make the directory %s: %s; give --plots another", path,
	    strerror(errno));
}

struct gallery {
	const char *directory;
	enum plot_format format;
	const struct names *inputs;
};

/* A @name is made of numbers and our own words, since nothing in a file may choose a path. */
static void save_plot(const struct gallery *gallery, struct text name,
		      const struct section *section, const struct panel *panel,
		      enum plot_kind kind)
{
	size_t size;
	char *image = plot_draw(section, panel, kind, gallery->format, &size);
	struct output output;
	char *path;

	if (!image)
		return;
	path = xasprintf("%s/%s.%s", gallery->directory, name.s,
			 gallery->format == PLOT_SVG ? "svg" : "png");
	output_open(&output, path, CONTENT_OTHER, gallery->inputs);
	if (!output_write(&output, image, size))
		exit(STATUS_FAILED);
	free(path);
	free(image);
}

static void save_section(const struct gallery *gallery,
			 const struct section *section, size_t number)
{
	for (size_t p = 0; p < section->nr_panels; p++)
		for (enum plot_kind kind = 0; kind < NR_PLOT_KINDS; kind++)
			save_plot(gallery,
				  text_printf("%s-%zu-%zu", plot_name(kind).s,
					      number, p + 1),
				  section, &section->panels[p], kind);
	save_plot(gallery, text_printf("published-%zu", number), section,
		  &section->published, PLOT_THROUGHPUT);
}

static void save_plots(const struct gallery *gallery,
		       const struct report *report)
{
	const struct section *headline = report->headline.section;

	save_plot(gallery, text_printf("headline"), headline, headline->panels,
		  report->headline.kind);
	save_plot(gallery, text_printf("headline-published"), headline,
		  &headline->published, report->headline.kind);
	for (size_t s = 0; s < report->all.nr_sections; s++)
		save_section(gallery, &report->all.sections[s], s + 1);
}

static bool write_page(const struct report *report, struct output *output)
{
	size_t size;
	char *page;
	FILE *file = must(open_memstream(&page, &size));
	bool written;

	report_html(file, report);
	fclose(file);
	written = output_write(output, must(page), size);
	free(page);
	return written;
}

static void check_axis(const struct report *report, const char *option,
		       const char *name)
{
	const struct names *swept = &report->all.swept;

	if (!name || names_find(swept, name) >= 0)
		return;
	if (!swept->count)
		die(STATUS_USAGE, "--%s '%s': no setting is swept here", option,
		    name);
	die(STATUS_USAGE, "--%s '%s': expected a swept setting: %s", option,
	    name, names_join(swept, ", "));
}

/* As an option is spelt, even if it was given as a table's heading or a key of JSON. */
static char *axis_option(const struct options *options, const char *option)
{
	const char *given = options_get(options, option, NULL);
	char *name = given ? setting_option(given) : NULL;

	for (char *c = name; c && *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return name;
}

static void load(struct report *report, const struct options *options)
{
	char *x = axis_option(options, "x"),
	     *series = axis_option(options, "series");

	if (x && series && !strcmp(x, series))
		die(STATUS_USAGE,
		    "--x and --series both name %s; give two settings", x);
	report_load(report, &options->operands, &(struct axes){ x, series });
	if (!report->nr_points)
		die(STATUS_USAGE, "%s has no finished points to report",
		    options->operands.words[0]);
	check_axis(report, "x", x);
	check_axis(report, "series", series);
	free(x);
	free(series);
}

static enum status report_plots(const struct options *options)
{
	const char *page = options_get(options, "output", NULL);
	const struct gallery gallery = {
		options_get(options, "plots", NULL),
		options_choice(options, "plot-format", "svg|png"),
		&options->operands,
	};
	enum status status = STATUS_DONE;
	struct output output;
	struct report report;

	if (!gallery.directory && options_has(options, "plot-format"))
		die(STATUS_USAGE, "--plot-format needs --plots DIR");
	if (page)
		check_page_name(page);
	load(&report, options);
	if (page)
		output_open(&output, page, CONTENT_OTHER, &options->operands);
	if (gallery.directory)
		make_directory(gallery.directory);

	if (!page && !gallery.directory)
		report_text(stdout, &report);
	else if (report.all.nr_panels > REPORT_MAX_PANELS)
		notice("drawing only %d of %zu sets of plots; give fewer points to see the rest",
		       REPORT_MAX_PANELS, report.all.nr_panels);
	if (page && !write_page(&report, &output))
		status = STATUS_FAILED;
	if (gallery.directory)
		save_plots(&gallery, &report);
	report_free(&report);
	return status;
}

static bool has_any(const struct options *options, const char *const *keys)
{
	for (; *keys; keys++)
		if (options_has(options, *keys))
			return true;
	return false;
}

static enum status make_report(const struct options *options, char **argv)
{
	static const char *const of_tables[] = { "format", "width", "columns",
						 NULL };
	static const char *const of_plots[] = { "plots", "plot-format", "x",
						"series", NULL };
	const char *suffix = strrchr(options_get(options, "output", ""), '.');

	if (!options->operands.count)
		die(STATUS_USAGE,
		    "expected a result file, as from 'lwscale run -o FILE.json'; see 'lwscale report --help'");
	if (report_is_trace(options->operands.words[0]))
		return report_traces(options);
	if (!has_any(options, of_tables) &&
	    choose_format(options) != FORMAT_CSV)
		return report_plots(options);
	if (has_any(options, of_plots) || !strcasecmp(suffix ?: "", ".html"))
		die(STATUS_USAGE,
		    "--format, --width and --columns are for a table; leave them out for a page or for plots");
	return report_tables(options);
}

const struct subcommand report_subcommand = {
	.specs = specs,
	.check_first = true,
	.max_operands = SIZE_MAX,
	.print_help = print_help,
	.run = make_report,
};
