// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdlib.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/compare/compare.h"
#include "userspace/cli/result/result.h"

static json_t *setting_cell(const char *name, json_t *value)
{
	if (setting_is_time(name) && json_is_integer(value))
		return json_string(quantity_format(QUANTITY_TIME,
						   json_integer_value(value))
					   .s);
	return or_null(value);
}

/* Those that are not the same in all @items. Workers always show, and come last. */
static json_t *shown_settings(const json_t *items)
{
	json_t *list = json_array(), *names, *item;
	size_t i;

	json_array_foreach(items, i, item)
		append(list, copy_at(item, "settings"));
	names = settings_varying(list);
	json_decref(list);
	json_object_del(names, "workers");
	put(names, "workers", json_true());
	return names;
}

static json_t *settings_row(const json_t *item, json_t *shown)
{
	json_t *row = json_object(), *settings = lookup(item, "settings"),
	       *value;
	const char *name;

	json_object_foreach(shown, name, value) {
		char *column = setting_heading(name);

		put(row, column,
		    setting_cell(name, json_object_get(settings, name)));
		free(column);
	}
	return row;
}

static struct text round_confidence(double confidence)
{
	if (confidence > 0.9999)
		return text_printf("99.99%%");
	return text_printf("%.2f%%", 100 * confidence);
}

static bool is_on_latency(const json_t *item)
{
	return lookup(item, "a.sustained") && lookup(item, "b.sustained");
}

static json_t *overloaded_cell(const json_t *item)
{
	struct names sides = {};

	if (json_is_false(lookup(item, "a.sustained")))
		names_add(&sides, "A");
	if (json_is_false(lookup(item, "b.sustained")))
		names_add(&sides, "B");
	return json_joined(&sides, ",");
}

/* The ratio that has the verdict. */
static void put_judged_cells(json_t *row, const json_t *item)
{
	bool latency = is_on_latency(item);
	json_t *ratio = lookup(item, latency ? "latency_ratio" : "ratio");

	put(row, "NOT-SUSTAINED", overloaded_cell(item));
	put_cell(row, "B/A", latency ? NULL : lookup(ratio, "median"),
		 round_ratio);
	put_cell(row, "A-P99",
		 latency ? lookup(item, "a.latency_p99_ns") : NULL, round_time);
	put_cell(row, "B-P99",
		 latency ? lookup(item, "b.latency_p99_ns") : NULL, round_time);
	put_cell(row, "P99-B/A", latency ? lookup(ratio, "median") : NULL,
		 round_ratio);
	put(row, "INTERVAL", interval_cell(ratio, round_ratio));
	put_cell(row, "CONFIDENCE", lookup(ratio, "confidence"),
		 round_confidence);
}

static json_t *comparison_rows(const json_t *items)
{
	json_t *rows = json_array(), *shown = shown_settings(items), *item;
	bool across = false;
	size_t i;

	json_array_foreach(items, i, item)
		across |= !json_equal(lookup(item, "a.lock"),
				      lookup(item, "b.lock"));
	json_array_foreach(items, i, item) {
		json_t *row = settings_row(item, shown);

		put(row, across ? "A-LOCK" : "LOCK", copy_at(item, "a.lock"));
		if (across)
			put(row, "B-LOCK", copy_at(item, "b.lock"));
		put_cell(row, "A-OPS/S", lookup(item, "a.ops_per_sec"),
			 round_rate);
		put_cell(row, "B-OPS/S", lookup(item, "b.ops_per_sec"),
			 round_rate);
		put_judged_cells(row, item);
		if (number_at(item, "drift") > 1)
			put_cell(row, "DRIFT", lookup(item, "drift"),
				 round_ratio);
		else
			put(row, "DRIFT", json_null());
		put(row, "VERDICT", copy_at(item, "verdict"));
		put(row, "CAUSE", copy_at(item, "verdict_cause"));
		put(row, "A-TOP-LINE", copy_at(item, "a.top_line"));
		put(row, "B-TOP-LINE", copy_at(item, "b.top_line"));
		append(rows, row);
	}
	json_decref(shown);
	return rows;
}

static json_t *difference_rows(const json_t *differences)
{
	json_t *rows = json_array(), *item;
	size_t i;

	json_array_foreach(differences, i, item) {
		const char *name = text_at(item, "name");

		append(rows,
		       json_pack("{ss so so}", "WHAT", name, "A",
				 setting_cell(name, lookup(item, "a")), "B",
				 setting_cell(name, lookup(item, "b"))));
	}
	return rows;
}

/* Shows what sets them apart from the matched points as well as each other. */
static json_t *unmatched_rows(const json_t *comparison)
{
	json_t *unmatched = lookup(comparison, "unmatched");
	json_t *all = must(json_copy(unmatched)), *rows = json_array();
	json_t *shown, *item;
	size_t i;

	json_array_extend(all, lookup(comparison, "comparisons"));
	shown = shown_settings(all);
	json_array_foreach(unmatched, i, item) {
		const char *side = text_at(item, "side");
		json_t *row = settings_row(item, shown);

		put(row, "LOCK", copy_at(item, "lock"));
		put(row, "ONLY-IN", json_sprintf("%c", toupper(*side)));
		append(rows, row);
	}
	json_decref(shown);
	json_decref(all);
	return rows;
}

void compare_render_caveats(struct page *page, const json_t *comparison)
{
	page_table(page, "\nA and B also differ in:\n",
		   difference_rows(lookup(comparison, "differences")),
		   &(struct table_layout){ .wrapped = "B" });
	page_table(page, "\nPoints without a match:\n",
		   unmatched_rows(comparison),
		   &(struct table_layout){ .last_key = "LOCK" });
}

static void print_summary(FILE *file, const json_t *comparison)
{
	json_t *items = lookup(comparison, "comparisons"), *item;
	json_t *summary = lookup(comparison, "summary");
	const char *separator = "\n";
	bool widened = false, on_latency = false;
	size_t i;

	for (int verdict = 0; verdict < NR_VERDICTS; verdict++) {
		double count = number_at(summary, verdict_names[verdict]);

		if (!count)
			continue;
		fprintf(file, "%s%.0f %s", separator, count,
			verdict_names[verdict]);
		separator = ", ";
	}
	fprintf(file,
		". B is faster or slower if the whole interval is more than %g%% from 1x, and neither side is disturbed.\n",
		number_at(comparison, "threshold"));

	json_array_foreach(items, i, item) {
		widened |= number_at(item, "drift") > 1;
		on_latency |= is_on_latency(item);
	}
	if (on_latency)
		fputs("Under a rate, the faster side is that with the lower p99 latency, "
		      "if the rates were equal.\n",
		      file);
	if (widened)
		fputs("Intervals are widened by DRIFT, as a machine changes between sweeps.\n",
		      file);
	if (number_at(summary, verdict_names[VERDICT_TOO_FEW]))
		fprintf(file,
			"Too few repeats to tell: a verdict needs --repeat %d on both sides.\n",
			RATIO_MIN_REPEATS);
}

void compare_render_table(struct page *page, const json_t *comparison)
{
	static const struct table_layout layout = {
		.last_key = "LOCK B-LOCK",
		.optional =
			"A-P99 B-P99 A-OPS/S B-OPS/S INTERVAL DRIFT CONFIDENCE B-TOP-LINE A-TOP-LINE",
	};
	json_t *items = lookup(comparison, "comparisons");
	json_t *first = json_array_get(items, 0), *rows = json_array();

	for (int side = 0; side < NR_SIDES; side++) {
		json_t *origin = lookup(comparison, side_names[side]);
		json_t *row = json_object();

		put(row, "SIDE", json_sprintf("%c", 'A' + side));
		put(row, "FILE", copy_at(origin, "file"));
		put(row, "TIMING",
		    copy_at(lookup(first, side_names[side]), "timing"));
		put(row, "GUEST", copy_at(origin, "environment.guest"));
		put(row, "MACHINE", copy_at(origin, "environment.machine"));
		put(row, "CPU", copy_at(origin, "environment.cpu"));
		put(row, "DATE", copy_at(origin, "environment.date"));
		append(rows, row);
	}
	page_table(page, "", rows, &(struct table_layout){});
	page_table(page, "\n", comparison_rows(items), &layout);
	print_summary(page->text, comparison);
	compare_render_caveats(page, comparison);
}

void compare_render_csv(FILE *file, const json_t *comparison)
{
	json_t *items = lookup(comparison, "comparisons"), *item;
	json_t *rows = json_array();
	size_t i;

	json_array_foreach(items, i, item) {
		json_t *row = must(json_copy(lookup(item, "settings")));

		put_csv_columns(row, "a", lookup(item, "a"));
		put_csv_columns(row, "b", lookup(item, "b"));
		put_csv_columns(row, "ratio", lookup(item, "ratio"));
		put_csv_columns(row, "latency_ratio",
				lookup(item, "latency_ratio"));
		put(row, "drift", copy_at(item, "drift"));
		put(row, "threshold", copy_at(comparison, "threshold"));
		put(row, "verdict", copy_at(item, "verdict"));
		put(row, "verdict_cause", copy_at(item, "verdict_cause"));
		put(row, "a_machine",
		    copy_at(comparison, "a.environment.machine"));
		put(row, "b_machine",
		    copy_at(comparison, "b.environment.machine"));
		put(row, "a_guest", copy_at(comparison, "a.environment.guest"));
		put(row, "b_guest", copy_at(comparison, "b.environment.guest"));
		append(rows, row);
	}
	rows_print_csv(file, rows, true);
	json_decref(rows);
}
