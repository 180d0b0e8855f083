// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/result/result.h"

unsigned int choose_width(const struct options *options, int fd)
{
	return options_number(options, "width", QUANTITY_COUNT, PAGE_MIN_WIDTH,
			      PAGE_MAX_WIDTH, page_width(fd));
}

enum format choose_format(const struct options *options)
{
	const char *extension =
		strrchr(options_get(options, "output", ""), '.');

	choose_width(options, -1);
	if (options_has(options, "format"))
		return options_choice(options, "format", FORMAT_NAMES);
	if (extension && !strcasecmp(extension, ".json"))
		return FORMAT_JSON;
	if (extension && !strcasecmp(extension, ".csv"))
		return FORMAT_CSV;
	return FORMAT_TABLE;
}

enum content result_content(enum format format)
{
	if (format == FORMAT_JSON)
		return CONTENT_RESULT;
	return format == FORMAT_CSV ? CONTENT_CSV_RESULT : CONTENT_TABLE_RESULT;
}

void check_columns(const struct options *options, const struct names *settings)
{
	struct names chosen = options_list(options, "columns", NULL),
		     events = options_list(options, "events", NULL),
		     known = figure_columns();

	if (chosen.count && choose_format(options) != FORMAT_TABLE &&
	    !options_has(options, "output"))
		die(STATUS_USAGE,
		    "--columns is for a table; JSON and CSV have every figure");
	names_add(&known, "all");
	for (size_t i = 0; i < events.count; i++)
		names_addf(&known, "%s/op", events.words[i]);
	for (size_t i = 0; i < chosen.count; i++)
		if (table_find_column(&known, chosen.words[i]) < 0 &&
		    table_find_column(settings, chosen.words[i]) < 0)
			die_if(NULL, names_choose(&known, "column",
						  chosen.words[i], NULL));
	names_free(&known);
	names_free(&events);
	names_free(&chosen);
}

/* Columns that were asked for stay on one line, unless a width was asked for too. */
static void print_table(FILE *file, int fd, const struct options *options,
			const json_t *result, table_fn *table)
{
	struct page page;

	page_open(&page, file, choose_width(options, fd));
	page.columns = options_list(options, "columns", NULL);
	if (page.columns.count && !options_has(options, "width"))
		page.table_width = PAGE_MAX_WIDTH;
	table(&page, result);
	page_close(&page);
}

bool write_result(struct output *output, const struct options *options,
		  const json_t *result, table_fn *table, csv_fn *csv)
{
	enum format format = choose_format(options);
	bool elsewhere = output->path || !isatty(output->fd), written;
	size_t size = 0;
	char *data = NULL;
	FILE *file = must(open_memstream(&data, &size));

	if (format == FORMAT_JSON)
		json_print(file, result, 1);
	else if (format == FORMAT_CSV)
		csv(file, result);
	else
		print_table(file, output->path ? -1 : output->fd, options,
			    result, table);
	if (ferror(file) || fclose(file))
		die(STATUS_FAILED, "out of memory");
	if (json_is_true(lookup(result, "interrupted")))
		output_step_aside(output, result_runs(result));
	written = output_write(output, data, size);
	free(data);
	if (written && elsewhere && isatty(STDOUT_FILENO)) {
		print_table(stdout, STDOUT_FILENO, options, result, table);
		fflush(stdout);
	}
	return written;
}
