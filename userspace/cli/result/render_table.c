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

static struct text time_at(const json_t *object, const char *path)
{
	return quantity_format(QUANTITY_TIME,
			       json_integer_value(lookup(object, path)));
}

static bool varies(const json_t *points, const char *path)
{
	json_t *first = lookup(json_array_get(points, 0), path), *point;
	size_t i;

	json_array_foreach(points, i, point) {
		json_t *value = lookup(point, path);

		if (value != first && !json_equal(value, first))
			return true;
	}
	return false;
}

/* A parameter that is zero or off says nothing. */
static bool is_idle_param(const json_t *point, const char *key,
			  const char *text)
{
	json_t *value = json_object_get(lookup(point, "params"), key);

	return value && !json_is_string(value) &&
	       (json_is_false(value) || !strcmp(text, "0"));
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
		fprintf(file, "duration %s", time_at(first, "duration_ns").s);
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
	    varies(points, "postgres_versions"))
		return;
	if (!strcmp(versions, "mixed"))
		fputs("the scenario mixes features of different versions of PostgreSQL\n",
		      file);
	else
		fprintf(file, "the scenario models PostgreSQL %s\n", versions);
}

static json_t *sockets_cell(const json_t *sockets)
{
	struct names parts = {};
	json_t *socket;
	size_t i;

	if (json_array_size(sockets) < 2)
		return json_null();
	json_array_foreach(sockets, i, socket) {
		double rate = number_at(socket, "ops_per_sec.median");

		names_add(&parts,
			  text_printf("%.0f:%s", number_at(socket, "socket"),
				      round_rate(rate).s)
				  .s);
	}
	return json_joined(&parts, " ");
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

/* What a delay really took is of interest if one was asked for. */
static json_t *achieved(const json_t *point, const char *key)
{
	if (!number_at(lookup(point, "params"), key))
		return NULL;
	return lookup(lookup(point, "achieved"), key);
}

static double class_cost(const json_t *lock_class)
{
	return number_at(lock_class, "acquire_share");
}

static json_t *costliest_cell(const json_t *classes)
{
	json_t *lock_class, *worst = NULL;
	size_t i;

	json_array_foreach(classes, i, lock_class)
		if (class_cost(lock_class) > class_cost(worst))
			worst = lock_class;
	if (!worst || json_array_size(classes) < 2)
		return json_null();
	return json_sprintf("%s %s", string_at(worst, "class"),
			    round_percent(class_cost(worst)).s);
}

static void put_figures(json_t *row, const json_t *point)
{
	json_t *rate = lookup(point, "ops_per_sec");
	json_t *ratio = lookup(point, "ratio");
	bool is_baseline =
		json_equal(lookup(point, "lock"), lookup(point, "baseline"));

	put_cell(row, "OPS/S", lookup(rate, "median"), round_rate);
	put(row, "INTERVAL", interval_cell(rate, round_rate));
	put_cell(row, "RATIO", lookup(ratio, "median"), round_ratio);
	put(row, "RATIO-INTERVAL",
	    interval_cell(is_baseline ? NULL : ratio, round_ratio));
	put(row, "VERDICT", copy_at(point, "verdict"));
	put_cell(row, "HITS", lookup(point, "hit_ratio"), round_hits);
	put(row, "COSTLIEST", costliest_cell(lookup(point, "classes")));
	put_cell(row, "S-P99", lookup(point, "acquisition_ns.shared.p99"),
		 round_time);
	put_cell(row, "X-P99", lookup(point, "acquisition_ns.exclusive.p99"),
		 round_time);
	put_cell(row, "HELD", achieved(point, "hold_ns"), round_time);
	put_cell(row, "THOUGHT", achieved(point, "think_ns"), round_time);
	put_cell(row, "MIN-SHARE", lookup(point, "min_share"), round_plain);
	put_cell(row, "PREEMPTED", lookup(point, "preemptions"), round_count);
	put_cell(row, "HOLDING", lookup(point, "holder_preemptions"),
		 round_count);
	if (number_at(point, "params.kill")) {
		put_cell(row, "KILLS", lookup(point, "counters.kills"),
			 round_count);
		put_cell(row, "OWNER-DEATHS",
			 lookup(point, "counters.owner_deaths"), round_count);
	}
	put_cell(row, "VIOLATIONS", lookup(point, "violations"), round_count);
	put(row, "BY-SOCKET", sockets_cell(lookup(point, "sockets")));
	if (json_is_true(lookup(point, "auto_duration")))
		put(row, "DURATION",
		    json_string(time_at(point, "duration_ns").s));
}

static json_t *confidence_cell(const json_t *point)
{
	json_t *confidence = lookup(point, "ops_per_sec.confidence");

	if (!confidence)
		return json_null();
	return json_sprintf("%.4g%%", 100 * json_number_value(confidence));
}

static void print_method(FILE *file, const json_t *point, bool uneven)
{
	double confidence = number_at(point, "ops_per_sec.confidence");

	if (uneven)
		fputs("\nMedians of the repeats, with confidence intervals.\n",
		      file);
	else if (confidence)
		fprintf(file,
			"\nMedians of %.0f repeats, with %.4g%% confidence intervals.\n",
			number_at(point, "repeats"), 100 * confidence);
	else
		fputs("\nOne repeat, so no confidence intervals.\n", file);
	if (lookup(point, "baseline"))
		fprintf(file,
			"Ratios are to %s, repeat by repeat. A verdict takes %g%% confidence and a difference of %g%%.\n",
			string_at(point, "baseline"), 100 * RATIO_LEVEL,
			100 * LEAST_EFFECT);
	fputs("S-P99 and X-P99 are of all shared and all exclusive acquisitions.\n",
	      file);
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

void render_table(FILE *file, const json_t *result)
{
	json_t *points = lookup(result, "results"), *point;
	json_t *first = json_array_get(points, 0), *rows = json_array();
	bool uneven = varies(points, "repeats"),
	     mixed = varies(points, "postgres_versions");
	struct table table = { .points = points,
			       .types = lookup(result, "param_types") };
	json_t *classes = json_array(), *lines = json_array();
	size_t i;

	print_origin(file, result, first);
	print_versions(file, points);
	if (!strcmp(string_at(first, "scenario"), "replay"))
		fputs("an operation is one of the server's transactions; "
		      "LOCK is for its LWLocks, and not its spinlocks (*.c)\n",
		      file);
	print_settings(file, &table);
	json_array_foreach(points, i, point) {
		json_t *row = begin_row(&table, point);

		if (mixed)
			put(row, "POSTGRESQL",
			    copy_at(point, "postgres_versions"));
		put_figures(row, point);
		if (uneven) {
			put_cell(row, "REPEATS", lookup(point, "repeats"),
				 round_count);
			put(row, "CONFIDENCE", confidence_cell(point));
		}
		render_observed_cells(row, point);
		append(rows, row);
		append_classes(classes, point, &table);
		append_lines(lines, point, &table);
	}
	rows_print_titled(file, "", rows);
	print_method(file, first, uneven);
	render_observed_notes(file, points);
	rows_print_titled(
		file,
		"\nBy lock class; WAITING, ACQUIRING and HELD are of the workers' time:\n\n",
		classes);
	rows_print_titled(
		file,
		"\nMost contended cache lines; STALLED is of the workers' time:\n\n",
		lines);
	if (json_is_true(lookup(result, "interrupted")))
		fputs("The sweep was interrupted: points or repeats are missing.\n",
		      file);
	names_free(&table.swept);
}
