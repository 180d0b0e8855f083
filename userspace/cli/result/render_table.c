// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What all points share goes in a heading, and what varies in the columns. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/result/result.h"
#include "userspace/cli/system/system.h"

/* Cache lines for each point; just one if the points are more than a few. */
#define LINES_SHOWN 3
#define FEW_POINTS 8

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

static const char *setting_key(const char *path)
{
	const char *dot = strchr(path, '.');

	return dot ? dot + 1 : path;
}

/* From a setting's path back to its option. */
static struct text setting_name(const char *path)
{
	char *option = param_key_option(setting_key(path));
	struct text name = text_printf("%s", option);

	free(option);
	return name;
}

static struct text setting_text(const json_t *point, const char *path)
{
	json_t *value = lookup(point, path);

	if (json_is_string(value))
		return text_printf("%s", json_string_value(value));
	if (!value)
		return text_printf("-");
	if (json_is_true(value))
		return text_printf("on");
	if (json_is_object(value) && number_at(value, "probability"))
		return text_printf("%.9g:%s", number_at(value, "probability"),
				   time_at(value, "time_ns").s);
	if (param_key_is_time(path))
		return time_at(point, path);
	if (json_integer_value(value) > 0 &&
	    param_key_is_size(setting_key(path)))
		return quantity_format(QUANTITY_BYTES,
				       json_integer_value(value));
	return text_printf("%.15g", json_number_value(value));
}

static struct names setting_paths(const json_t *point)
{
	struct names paths =
		names_split("isolation placement mem_node window_ns", ' ');
	json_t *params = lookup(point, "params"), *value;
	const char *key;

	json_object_foreach(params, key, value)
		names_add(&paths, text_printf("params.%s", key).s);
	return paths;
}

/* Prints the settings that are shared and not zero; returns those swept. */
static struct names print_settings(FILE *file, const json_t *points)
{
	json_t *first = json_array_get(points, 0);
	struct names paths = setting_paths(first), swept = {};

	if (json_is_true(lookup(first, "auto_duration")))
		fputs("duration until settled", file);
	else
		fprintf(file, "duration %s", time_at(first, "duration_ns").s);
	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.words[i];
		struct text value = setting_text(first, path);
		json_t *json = lookup(first, path);
		bool is_amount = strchr(path, '.') && !json_is_string(json);

		if (varies(points, path))
			names_add(&swept, path);
		else if (json && (!is_amount || strcmp(value.s, "0") != 0))
			fprintf(file, ", %s %s", setting_name(path).s, value.s);
	}
	fputs("\n\n", file);
	names_free(&paths);
	return swept;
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
	if (lookup(result, "environment.machine")) {
		fprintf(file, "machine %s: %s\n",
			string_at(result, "environment.machine"),
			string_at(result, "environment.cpu"));
		return;
	}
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

static struct text round_per_op(double count)
{
	return text_printf(count < 0.1 ? "%.2g" : "%.2f", count);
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

static void put_settings(json_t *row, const json_t *point,
			 const struct names *swept)
{
	for (size_t i = 0; i < swept->count; i++) {
		struct text column = setting_name(swept->words[i]);

		for (char *c = column.s; *c; c++)
			*c = (char)toupper((unsigned char)*c);
		put(row, column.s,
		    json_string(setting_text(point, swept->words[i]).s));
	}
	put_cell(row, "WORKERS", lookup(point, "workers"), round_count);
	put(row, "LOCK", json_string(string_at(point, "lock")));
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
			   const struct names *swept)
{
	json_t *classes = lookup(point, "classes"), *class;
	size_t i;

	if (json_array_size(classes) < 2)
		return;
	json_array_foreach(classes, i, class) {
		json_t *row;

		if (!number_at(class, "acquired_per_op"))
			continue;
		row = json_object();
		put_settings(row, point, swept);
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

static void print_classes(FILE *file, const json_t *points,
			  const struct names *swept)
{
	json_t *rows = json_array(), *point;
	size_t i;

	json_array_foreach(points, i, point)
		append_classes(rows, point, swept);
	rows_print_titled(
		file,
		"\nBy lock class; WAITING, ACQUIRING and HELD are of the workers' time:\n\n",
		rows);
}

static void append_lines(json_t *rows, const json_t *point,
			 const struct names *swept, size_t most)
{
	json_t *lines = lookup(point, "lines");

	for (size_t i = 0; i < json_array_size(lines) && i < most; i++) {
		json_t *line = json_array_get(lines, i), *row = json_object();

		put_settings(row, point, swept);
		put(row, "LINE", json_string(string_at(line, "name")));
		put_cell(row, "TRANSFERS/OP", lookup(line, "transfers_per_op"),
			 round_per_op);
		put_cell(row, "STALLED", lookup(line, "wait_share"),
			 round_percent);
		append(rows, row);
	}
}

static void print_lines(FILE *file, const json_t *points,
			const struct names *swept)
{
	size_t most = json_array_size(points) > FEW_POINTS ? 1 : LINES_SHOWN, i;
	json_t *rows = json_array(), *point;

	json_array_foreach(points, i, point)
		append_lines(rows, point, swept, most);
	rows_print_titled(
		file,
		"\nMost contended cache lines; STALLED is of the workers' time:\n\n",
		rows);
}

void render_table(FILE *file, const json_t *result)
{
	json_t *points = lookup(result, "results"), *point;
	json_t *first = json_array_get(points, 0), *rows = json_array();
	bool uneven = varies(points, "repeats"),
	     mixed = varies(points, "postgres_versions");
	struct names swept;
	size_t i;

	print_origin(file, result, first);
	print_versions(file, points);
	swept = print_settings(file, points);
	json_array_foreach(points, i, point) {
		json_t *row = json_object();

		put_settings(row, point, &swept);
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
	}
	rows_print_table(file, rows);
	print_method(file, first, uneven);
	render_observed_notes(file, points);
	print_classes(file, points, &swept);
	print_lines(file, points, &swept);
	if (json_is_true(lookup(result, "interrupted")))
		fputs("The sweep was interrupted: points or repeats are missing.\n",
		      file);
	names_free(&swept);
	json_decref(rows);
}
