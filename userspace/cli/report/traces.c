// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale report on traces: a summary of each, class by class. */
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"
#include "userspace/cli/result/result.h"
#include "userspace/cli/trace/trace.h"

bool report_is_trace(const char *operand)
{
	return trace_is_shipped(operand) || trace_has_magic(operand) ||
	       !strcasecmp(strrchr(operand, '.') ?: "", ".trace");
}

static json_t *class_row(const json_t *lock_class)
{
	json_t *row = json_object();

	put(row, "CLASS", copy_at(lock_class, "class"));
	put(row, "KIND", copy_at(lock_class, "kind"));
	put_cell(row, "PER-OP", lookup(lock_class, "acquired_per_op"),
		 round_per_op);
	put_cell(row, "WRITES", lookup(lock_class, "write_share"),
		 round_percent);
	put_cell(row, "HOLD-P50", lookup(lock_class, "hold_ns.p50"),
		 round_time);
	put_cell(row, "HOLD-P99", lookup(lock_class, "hold_ns.p99"),
		 round_time);
	put_cell(row, "HOTTEST", lookup(lock_class, "hottest_share"),
		 round_percent);
	if (!lookup(lock_class, "hottest_share") &&
	    number_at(lock_class, "acquired_per_op"))
		put(row, "HOTTEST", json_string("private"));
	return row;
}

static void print_summary(struct page *page, const json_t *summary)
{
	json_t *classes = lookup(summary, "classes"), *lock_class,
	       *rows = json_array();
	size_t i;

	fprintf(page->text,
		"%s: %.0f transactions of PostgreSQL %s, measured\n",
		text_at(summary, "trace"), number_at(summary, "transactions"),
		text_at(summary, "postgres"));
	fprintf(page->text, "%s, clients %.0f\n", text_at(summary, "cpu"),
		number_at(summary, "clients"));
	fprintf(page->text,
		"a transaction works for %s, sleeps for %s, and makes %s acquisitions\n\n",
		round_time(number_at(summary, "work_ns")).s,
		round_time(number_at(summary, "sleep_ns")).s,
		round_per_op(number_at(summary, "acquired_per_op")).s);
	json_array_foreach(classes, i, lock_class)
		append(rows, class_row(lock_class));
	page_table(page, "", rows, &(struct table_layout){});
	fputc('\n', page->text);
}

static void print_table(struct page *page, const json_t *result)
{
	json_t *traces = lookup(result, "traces"), *summary;
	size_t i;

	json_array_foreach(traces, i, summary)
		print_summary(page, summary);
	fputs("PER-OP is acquisitions a transaction. "
	      "HOTTEST is the share of them that go to the class's busiest lock.\n",
	      page->text);
}

static void print_csv(FILE *file, const json_t *result)
{
	json_t *traces = lookup(result, "traces"), *rows = json_array(),
	       *summary, *lock_class;
	size_t i, j;

	json_array_foreach(traces, i, summary) {
		json_array_foreach(lookup(summary, "classes"), j, lock_class) {
			json_t *row = json_pack("{s:O}", "trace",
						lookup(summary, "trace"));

			put_csv_columns(row, "", lock_class);
			append(rows, row);
		}
	}
	rows_print_csv(file, rows, true);
	json_decref(rows);
}

enum status report_traces(const struct options *options)
{
	const char *path = options_get(options, "output", NULL);
	const struct names *names = &options->operands;
	json_t *result = json_pack("{s:i, s:[]}", "format", 1, "traces");
	struct output output;
	bool written;

	if (options_has(options, "plots") ||
	    options_has(options, "plot-format") || options_has(options, "x") ||
	    options_has(options, "series") ||
	    (path && !strcasecmp(strrchr(path, '.') ?: "", ".html")))
		die(STATUS_USAGE,
		    "a trace has a summary, but no plots; plot the result of 'lwscale run replay'");
	if (options_has(options, "columns"))
		die(STATUS_USAGE,
		    "--columns is for a result; the summary of a trace has all of its own");
	choose_format(options);
	for (size_t i = 0; i < names->count; i++) {
		struct lwscale_data data;

		die_if(NULL, trace_load(names->words[i], &data));
		append(lookup(result, "traces"),
		       trace_summary(names->words[i], data.bytes));
		free((void *)data.bytes);
	}
	output_open(&output, path, CONTENT_OTHER, names);
	written =
		write_result(&output, options, result, print_table, print_csv);
	json_decref(result);
	return written ? STATUS_DONE : STATUS_FAILED;
}
