// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What all points share goes in a heading, and what varies in the columns. */
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/result/result.h"
#include "userspace/cli/system/system.h"

/* Cache lines for each point; just one if the points are more than a few. */
#define LINES_SHOWN 3
#define FEW_POINTS 8

#define SHOWN_SETTINGS (SETTING_PLACE | SETTING_WORKLOAD | SETTING_TUNABLE)

struct table {
	const json_t *points;
	const json_t *types;
	struct names swept; /* the keys of the settings that have a column */
};

/* A parameter that is zero or off says nothing. */
static bool is_idle_param(const json_t *point, const char *key,
			  const char *text)
{
	json_t *params = point_settings(point, SETTING_WORKLOAD),
	       *value = json_object_get(params, key);
	bool is_idle = value && !json_is_string(value) &&
		       (json_is_false(value) || !strcmp(text, "0"));

	json_decref(params);
	return is_idle;
}

/* Prints the settings that all points share, and notes the others as swept. */
static void print_settings(FILE *file, struct table *table)
{
	json_t *first = json_array_get(table->points, 0), *point, *value,
	       *varying;
	json_t *list = json_array(), *all = json_object();
	const char *key;
	size_t i;

	json_array_foreach(table->points, i, point) {
		append(list, point_settings(point, SHOWN_SETTINGS));
		json_object_update_missing(all, json_array_get(list, i));
	}
	json_object_del(all, "scenario");
	varying = settings_varying(list);
	if (json_is_true(lookup(first, "auto_duration")))
		fputs("duration until settled", file);
	else
		fprintf(file, "duration %s",
			quantity_format(QUANTITY_TIME,
					json_integer_value(
						lookup(first, "duration_ns")))
				.s);
	json_object_foreach(all, key, value) {
		char *option = setting_option(key),
		     *text = setting_text(table->types, key, value);

		if (json_object_get(varying, key))
			names_add(&table->swept, key);
		else if (!json_is_null(value) &&
			 !is_idle_param(first, key, text))
			fprintf(file, ", %s %s", option, text);
		free(text);
		free(option);
	}
	fputs("\n\n", file);
	json_decref(varying);
	json_decref(all);
	json_decref(list);
}

static void print_origin(FILE *file, const json_t *result, const json_t *point)
{
	const char *timing = string_at(point, "timing");

	fprintf(file, "%s on the %s back end, %s%s\n",
		string_at(point, "scenario"), string_at(point, "backend"),
		timing_text(timing, result_guest(result)).s,
		strcmp(timing, "emulated") ?
			"" :
			": these timings say nothing about real hardware");
	if (lookup(result, "environment.models")) {
		render_models(file, lookup(result, "environment.models"));
		return;
	}
	if (lookup(result, "environment.postgres"))
		fprintf(file, "PostgreSQL %s, ",
			string_at(result, "environment.postgres"));
	fprintf(file, "%s, Linux %s, preemption %s\n",
		string_at(result, "environment.cpu"),
		string_at(result, "environment.kernel"),
		string_at(result, "environment.preemption"));
}

static void print_versions(FILE *file, const json_t *points)
{
	const json_t *first = json_array_get(points, 0);
	const char *versions = string_at(first, "postgres_versions");

	if (!lookup(first, "postgres_versions") ||
	    points_vary(points, "postgres_versions"))
		return;
	if (!strcmp(versions, "mixed"))
		fputs("the scenario mixes features of different versions of PostgreSQL\n",
		      file);
	else
		fprintf(file, "the scenario models PostgreSQL %s\n", versions);
}

/* A new row, with the cells that tell @point from the others. */
static json_t *begin_row(const struct table *table, const json_t *point)
{
	json_t *row = json_object(),
	       *settings = point_settings(point, SHOWN_SETTINGS);

	for (size_t i = 0; i < table->swept.count; i++) {
		const char *key = table->swept.words[i];
		char *text = setting_text(table->types, key,
					  json_object_get(settings, key));
		char *column = setting_heading(key);

		put(row, column,
		    strcmp(text, "-") ? json_string(text) : json_null());
		free(column);
		free(text);
	}
	put_cell(row, "WORKERS", lookup(point, "workers"), round_count);
	put(row, "LOCK", json_string(string_at(point, "lock")));
	json_decref(settings);
	return row;
}

static void append_classes(json_t *rows, const json_t *point,
			   const struct table *table)
{
	json_t *classes = lookup(point, "classes"), *class;
	size_t i;

	if (json_array_size(classes) < 2)
		return;
	json_array_foreach(classes, i, class) {
		json_t *row;

		if (!number_at(class, "acquired_per_op"))
			continue;
		row = begin_row(table, point);
		put(row, "CLASS", json_string(string_at(class, "class")));
		put_cell(row, "PER-OP", lookup(class, "acquired_per_op"),
			 round_per_op);
		put_cell(row, "CONTENDED", lookup(class, "contended_share"),
			 round_percent);
		put_cell(row, "WAITING", lookup(class, "wait_share"),
			 round_percent);
		put_cell(row, "ACQUIRING", lookup(class, "acquire_share"),
			 round_percent);
		put_cell(row, "HELD", lookup(class, "hold_share"),
			 round_percent);
		append(rows, row);
	}
}

static void append_lines(json_t *rows, const json_t *point,
			 const struct table *table)
{
	size_t most = json_array_size(table->points) > FEW_POINTS ? 1 :
								    LINES_SHOWN;
	json_t *lines = lookup(point, "lines");

	for (size_t i = 0; i < json_array_size(lines) && i < most; i++) {
		json_t *line = json_array_get(lines, i),
		       *row = begin_row(table, point);

		put(row, "LINE", json_string(string_at(line, "name")));
		put_cell(row, "TRANSFERS/OP", lookup(line, "transfers_per_op"),
			 round_per_op);
		put_cell(row, "STALLED", lookup(line, "wait_share"),
			 round_percent);
		append(rows, row);
	}
}

static void print_details(struct page *page, const struct table *table)
{
	static const struct table_layout class_layout = {
		.last_key = "CLASS",
		.optional = "WAITING CONTENDED HELD PER-OP",
	}, line_layout = { .last_key = "LINE", .optional = "TRANSFERS/OP" };
	json_t *classes = json_array(), *lines = json_array(), *point;
	size_t i;

	json_array_foreach(table->points, i, point) {
		append_classes(classes, point, table);
		append_lines(lines, point, table);
	}
	page_table(
		page,
		"\nBy lock class; WAITING, ACQUIRING and HELD are of the workers' time:\n\n",
		classes, &class_layout);
	page_table(
		page,
		"\nMost contended cache lines; STALLED is of the workers' time:\n\n",
		lines, &line_layout);
}

void render_sweep(struct page *page, const json_t *result)
{
	json_t *points = lookup(result, "results"), *point;
	json_t *first = json_array_get(points, 0), *rows = json_array();
	struct table table = { .points = points,
			       .types = lookup(result, "param_types") };
	struct table_facts facts = figure_facts(points);
	size_t i;

	print_origin(page->text, result, first);
	print_versions(page->text, points);
	if (!strcmp(string_at(first, "scenario"), "replay"))
		fputs("an operation is one of the server's transactions; "
		      "LOCK is for its LWLocks, and not its spinlocks (*.c)\n",
		      page->text);
	print_settings(page->text, &table);
	json_array_foreach(points, i, point) {
		json_t *row = begin_row(&table, point);

		render_figure_cells(row, point, &facts);
		render_observed_cells(row, point);
		append(rows, row);
	}
	page_table(page, "", rows, figure_layout(&facts));
	render_figure_notes(page, points, &facts);
	render_observed_notes(page->text, points);
	if (!page->columns.count ||
	    table_find_column(&page->columns, "all") >= 0)
		print_details(page, &table);
	if (json_is_true(lookup(result, "interrupted")))
		fputs("The sweep was interrupted: points or repeats are missing.\n",
		      page->text);
	names_free(&table.swept);
}
