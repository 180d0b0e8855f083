// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "userspace/cli/report/report.h"

static void print_tables(struct page *page, const json_t *results)
{
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result) {
		fputs(i ? "\n" : "", page->text);
		render_table(page, result);
	}
}

static void print_csv(FILE *file, const json_t *results)
{
	json_t *rows = json_array(), *result;
	size_t i;

	json_array_foreach(results, i, result)
		append_csv_rows(rows, result);
	rows_print_csv(file, rows, true);
	json_decref(rows);
}

static void add_settings(struct names *names, const json_t *point)
{
	json_t *settings = point_settings(point, ~0U), *value;
	const char *key;

	json_object_foreach(settings, key, value) {
		char *option = setting_option(key);

		names_add(names, option);
		free(option);
	}
	json_object_foreach(lookup(point, "events"), key, value)
		names_addf(names, "%s/op", key);
	json_decref(settings);
}

enum status report_tables(const struct options *options)
{
	enum format format = choose_format(options);
	const struct names *paths = &options->operands;
	json_t *results = json_array();
	struct names settings = {};
	struct output output;
	bool written;

	if (format == FORMAT_JSON)
		die(STATUS_USAGE,
		    "%s is JSON already; give --format table or csv",
		    paths->words[0]);
	for (size_t i = 0; i < paths->count; i++) {
		json_t *result = result_file_read(paths->words[i]),
		       *first = json_array_get(lookup(result, "results"), 0);

		if (!first)
			die(STATUS_USAGE, "%s has no finished points to report",
			    paths->words[i]);
		add_settings(&settings, first);
		append(results, result);
	}
	check_columns(options, &settings);
	output_open(&output, options_get(options, "output", NULL),
		    result_content(format), paths);
	written = write_result(&output, options, results, print_tables,
			       print_csv);
	names_free(&settings);
	json_decref(results);
	return written ? STATUS_DONE : STATUS_FAILED;
}
