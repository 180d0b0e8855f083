// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale report: result files as a page of plots, as images, or as text. */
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
	{ "format", "NAME", "of a trace's summary: table, json or csv", 0 },
	{ "help", NULL, "show this", 'h' },
	{}
};

static void print_help(const struct options *options)
{
	puts("Usage: lwscale report FILE.json... [OPTION]...\n"
	     "       lwscale report TRACE... [OPTION]...\n\n"
	     "Plots results with gnuplot, several files side by side:\n"
	     "  lwscale report laptop.json server.json -o report.html\n"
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

/* Names are made of numbers, since nothing in a file may choose a path. */
static void save_panel(const struct report *report, size_t s, size_t p,
		       const char *directory, enum plot_format format,
		       const struct names *inputs)
{
	const struct section *section = &report->sections[s];

	for (enum plot_kind kind = 0; kind < NR_PLOT_KINDS; kind++) {
		struct output output;
		char *image, *path;
		size_t size;

		image = plot_draw(section, &section->panels[p], kind, format,
				  &size);
		if (!image)
			continue;
		path = xasprintf("%s/%s-%zu-%zu.%s", directory,
				 plot_names[kind], s + 1, p + 1,
				 format == PLOT_SVG ? "svg" : "png");
		output_open(&output, path, CONTENT_OTHER, inputs);
		if (!output_write(&output, image, size))
			exit(STATUS_FAILED);
		free(path);
		free(image);
	}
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

static enum status make_report(const struct options *options, char **argv)
{
	const char *page = options_get(options, "output", NULL);
	const char *directory = options_get(options, "plots", NULL);
	enum plot_format format =
		options_choice(options, "plot-format", "svg|png");
	enum status status = STATUS_DONE;
	struct output output;
	struct report report;

	if (!options->operands.count)
		die(STATUS_USAGE,
		    "expected a result file, as from 'lwscale run -o FILE.json'; see 'lwscale report --help'");
	if (report_is_trace(options->operands.words[0]))
		return report_traces(options);
	if (options_has(options, "format"))
		die(STATUS_USAGE, "--format is for the summary of a trace");
	if (!directory && options_has(options, "plot-format"))
		die(STATUS_USAGE, "--plot-format needs --plots DIR");
	if (page)
		check_page_name(page);
	report_load(&report, &options->operands);
	if (!report.nr_points)
		die(STATUS_USAGE, "%s has no finished points to report",
		    options->operands.words[0]);
	if (page)
		output_open(&output, page, CONTENT_OTHER, &options->operands);
	if (directory)
		make_directory(directory);

	if (!page && !directory)
		report_text(stdout, &report);
	else if (report.nr_panels > REPORT_MAX_PANELS)
		notice("drawing only %d of %zu sets of plots; give fewer points to see the rest",
		       REPORT_MAX_PANELS, report.nr_panels);
	if (page && !write_page(&report, &output))
		status = STATUS_FAILED;
	for (size_t s = 0; directory && s < report.nr_sections; s++)
		for (size_t p = 0; p < report.sections[s].nr_panels; p++)
			save_panel(&report, s, p, directory, format,
				   &options->operands);
	report_free(&report);
	return status;
}

const struct subcommand report_subcommand = {
	.specs = specs,
	.check_first = true,
	.max_operands = SIZE_MAX,
	.print_help = print_help,
	.run = make_report,
};
