// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale compare: is one result faster than another? See docs/results.md. */
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/compare/compare.h"
#include "userspace/cli/result/result.h"

#define COMPARISON_FORMAT 1
#define PPM 1000000ULL

static const struct option_spec specs[] = {
	{ "lock", "A=B,...",
	  "compare only these locks: the first file's A with the second's B",
	  0 },
	{ "ignore", "SETTING,...",
	  "match points although they differ in these, such as hold", 0 },
	{ "threshold", "PERCENT",
	  "smaller differences do not count (default 5)", 0 },
	{ "mix-timings", NULL,
	  "compare measured, emulated and simulated timings with each other",
	  0 },
	{ "fail-on-regression", NULL,
	  "exit with 1 if B is slower or broken at any point, or lacks points or repeats",
	  0 },
	OUTPUT_OPTIONS,
	{}
};

static void print_help(const struct options *options)
{
	puts("Usage: lwscale compare A.json B.json [OPTION]...\n"
	     "       lwscale compare FILE.json --lock A=B [OPTION]...\n\n"
	     "Gives B's throughput over A's at each point that both have, and a verdict:\n"
	     "faster, slower, same, unclear, or too-few (it takes 3 repeats on each side).\n"
	     "If both ran with --rate, the verdict is on their p99 latency.\n");
	options_print_help(specs);
	puts("\nExit status: 0 done, 1 failed or regressed, 2 bad input or nothing to compare.");
}

static void parse_locks(struct matching *matching, const char *list)
{
	struct names items = names_split(list, ',');

	for (size_t i = 0; i < items.count; i++) {
		struct names pair = names_split(items.words[i], '=');
		const char *a = pair.words[0], *b = pair.words[pair.count - 1];

		if (pair.count > 2 || !*a || !*b)
			die(STATUS_USAGE,
			    "--lock '%s': expected LOCK or A=B, such as lw-tas-spin=lw-cas",
			    items.words[i]);
		names_add(&matching->locks[SIDE_A], a);
		names_add(&matching->locks[SIDE_B], b);
		names_free(&pair);
	}
	names_free(&items);
}

static void load(struct matching *matching, const struct options *options)
{
	const struct names *files = &options->operands;

	if (files->count < (options_has(options, "lock") ? 1 : 2))
		die(STATUS_USAGE,
		    "compare needs two result files, or one and --lock A=B; see 'lwscale compare --help'");
	if (options_has(options, "lock"))
		parse_locks(matching, options_get(options, "lock", NULL));
	if (options_has(options, "ignore"))
		matching->ignored =
			names_split(options_get(options, "ignore", NULL), ',');

	for (size_t side = 0; side < NR_SIDES; side++) {
		if (side < files->count) {
			matching->paths[side] = files->words[side];
			matching->results[side] =
				result_file_read(files->words[side]);
		} else {
			matching->paths[side] = matching->paths[SIDE_A];
			matching->results[side] =
				json_incref(matching->results[SIDE_A]);
		}
	}
}

static void refuse_mixed_timings(const struct matching *matching)
{
	json_t *pair;
	size_t i;

	json_array_foreach(matching->pairs, i, pair) {
		json_t *a = lookup(json_array_get(pair, SIDE_A), "timing");
		json_t *b = lookup(json_array_get(pair, SIDE_B), "timing");

		if (!json_equal(a, b))
			die(STATUS_USAGE,
			    "%s has %s timings and %s has %s ones, which do not compare; --mix-timings does it anyway",
			    matching->paths[SIDE_A], json_string_value(a),
			    matching->paths[SIDE_B], json_string_value(b));
	}
}

static json_t *side_json(const json_t *point)
{
	return json_pack("{s:O, s:O, s:o, s:o, s:O?, s:O?, s:O?}", "lock",
			 lookup(point, "lock"), "timing",
			 lookup(point, "timing"), "repeats",
			 json_count(json_array_size(lookup(point, "runs"))),
			 "ops_per_sec", json_measure(point_throughput(point)),
			 "latency_p99_ns", lookup(point, "latency_ns.p99"),
			 "sustained", lookup(point, "offered.sustained"),
			 "top_line", point_top_line(point));
}

static enum verdict compare_pair(json_t *items, const json_t *pair,
				 double threshold, bool one_result)
{
	json_t *a = json_array_get(pair, SIDE_A),
	       *b = json_array_get(pair, SIDE_B);
	/* A study's result has several sweeps. */
	bool paired = one_result &&
		      !strcmp(string_at(a, "sweep"), string_at(b, "sweep"));
	json_t *item = json_object();
	struct judgement judgement;

	put(item, "settings", matched_settings(a));
	json_object_update_missing(lookup(item, "settings"),
				   lookup(b, "tunables"));
	put(item, side_names[SIDE_A], side_json(a));
	put(item, side_names[SIDE_B], side_json(b));
	judgement = judge_points(item, b, a, paired, threshold);
	put(item, "drift", json_measure(judgement.drift));
	append(items, item);
	return judgement.verdict;
}

static json_t *comparison_json(const struct matching *matching,
			       double threshold)
{
	json_t *json = json_object(), *items = json_array();
	json_t *summary = json_object(), *pair;
	size_t counts[NR_VERDICTS] = {}, i;
	bool one_result = json_equal(matching->results[SIDE_A],
				     matching->results[SIDE_B]);

	json_array_foreach(matching->pairs, i, pair)
		counts[compare_pair(items, pair, threshold, one_result)]++;
	for (int verdict = 0; verdict < NR_VERDICTS; verdict++)
		put(summary, verdict_names[verdict],
		    json_count(counts[verdict]));

	put(json, "format", json_integer(COMPARISON_FORMAT));
	for (int side = 0; side < NR_SIDES; side++)
		put(json, side_names[side],
		    json_pack("{so sO}", "file",
			      quoted_json(matching->paths[side]), "environment",
			      lookup(matching->results[side], "environment")));
	put(json, "threshold", json_real(100 * threshold));
	put(json, "summary", summary);
	put(json, "differences", json_incref(matching->differences));
	put(json, "comparisons", items);
	put(json, "unmatched", json_incref(matching->unmatched));
	return json;
}

static bool broke_exclusion(const struct matching *matching, int side)
{
	json_t *pair;
	size_t i;

	json_array_foreach(matching->pairs, i, pair)
		if (number_at(json_array_get(pair, side), "violations") > 0)
			return true;
	return false;
}

static void warn_of_results(const struct matching *matching, int side)
{
	if (broke_exclusion(matching, side))
		notice("%s: %c broke mutual exclusion, so its speed gets no verdict",
		       matching->paths[side], 'A' + side);
	if (json_is_true(lookup(matching->results[side], "interrupted")))
		notice("%s: %c was interrupted, so points or repeats are missing",
		       matching->paths[side], 'A' + side);
}

static void warn_of_caveats(const json_t *comparison)
{
	struct page page;

	page_open(&page, stderr, page_width(fileno(stderr)));
	compare_render_caveats(&page, comparison);
	page_close(&page);
}

/* CSV has no place for the caveats. */
static void csv_and_caveats(FILE *file, const json_t *comparison)
{
	compare_render_csv(file, comparison);
	warn_of_caveats(comparison);
}

static size_t count_only_in_a(const struct matching *matching)
{
	size_t i, count = 0;
	json_t *item;

	json_array_foreach(matching->unmatched, i, item)
		count += !strcmp(string_at(item, "side"), side_names[SIDE_A]);
	return count;
}

/*
 * A busy machine excuses a slow point. But a regression may itself be why a point
 * has not settled, or takes long to drain.
 */
static bool is_slower_by_itself(const json_t *item, double threshold)
{
	struct names causes =
		names_split(string_at(item, "verdict_cause"), ',');
	size_t own = (names_find(&causes, "unsettled") >= 0) +
		     (names_find(&causes, "drain") >= 0);
	bool by_itself = own == causes.count;

	names_free(&causes);
	if (lookup(item, "latency_ratio.low"))
		return by_itself &&
		       number_at(item, "latency_ratio.low") > 1 + threshold;
	return by_itself && lookup(item, "ratio.high") &&
	       number_at(item, "ratio.high") < 1 / (1 + threshold);
}

/* Returns whether any of the points that have no verdict fails the check. */
static bool check_marked(const json_t *comparison)
{
	json_t *items = lookup(comparison, "comparisons"), *item;
	size_t i, marked = 0, slower = 0;

	json_array_foreach(items, i, item) {
		if (!lookup(item, "verdict_cause"))
			continue;
		marked++;
		slower += is_slower_by_itself(item, number_at(comparison,
							      "threshold") /
							    100);
	}
	if (slower)
		notice("B looks slower at %zu points whose runs were too short for a verdict; "
		       "raise --duration",
		       slower);
	if (marked > slower)
		notice("%zu of %zu points are marked, and so were not checked",
		       marked - slower, i);
	return slower;
}

/* A check that could not have failed must not pass. */
static bool regressed(const struct matching *matching, const json_t *comparison)
{
	json_t *summary = lookup(comparison, "summary");
	double slower = number_at(summary, verdict_names[VERDICT_SLOWER]);
	double too_few = number_at(summary, verdict_names[VERDICT_TOO_FEW]);
	size_t all = json_array_size(matching->pairs),
	       missing = count_only_in_a(matching);

	if (slower)
		notice("regression: B is slower at %.0f of %zu points", slower,
		       all);
	if (too_few)
		notice("too few repeats to check %.0f of %zu points; use --repeat %d or more",
		       too_few, all, RATIO_MIN_REPEATS);
	if (missing)
		notice("B lacks %zu of A's %zu points, so those cannot be checked",
		       missing, all + missing);
	return check_marked(comparison) || slower || too_few || missing ||
	       broke_exclusion(matching, SIDE_A) ||
	       broke_exclusion(matching, SIDE_B);
}

static enum status compare(const struct options *options, char **argv)
{
	double threshold = (double)options_number(options, "threshold",
						  QUANTITY_PERCENT, 0, 10 * PPM,
						  LEAST_EFFECT * PPM) /
			   PPM;
	enum status status = STATUS_DONE;
	struct matching matching = {};
	struct output output;
	json_t *comparison;

	choose_format(options);
	options_check(options, NULL, NR_SIDES);
	load(&matching, options);
	output_open(&output, options_get(options, "output", NULL),
		    CONTENT_OTHER, &options->operands);
	match_points(&matching);
	if (!options_has(options, "mix-timings"))
		refuse_mixed_timings(&matching);
	comparison = comparison_json(&matching, threshold);
	if (!json_array_size(matching.pairs)) {
		warn_of_caveats(comparison);
		die(STATUS_USAGE,
		    "no point of %s matches one of %s; --lock A=B matches across locks, and --ignore across a setting",
		    matching.paths[SIDE_A], matching.paths[SIDE_B]);
	}

	if (!write_result(&output, options, comparison, compare_render_table,
			  csv_and_caveats))
		status = STATUS_FAILED;
	for (int side = 0; side < NR_SIDES; side++)
		warn_of_results(&matching, side);
	if (options_has(options, "fail-on-regression") &&
	    regressed(&matching, comparison))
		status = STATUS_FAILED;
	json_decref(comparison);
	matching_free(&matching);
	return status;
}

const struct subcommand compare_subcommand = {
	.specs = specs,
	.print_help = print_help,
	.run = compare,
};
