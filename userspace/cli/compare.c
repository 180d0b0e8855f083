// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale compare: is one result faster than another? See docs/compare.md. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/commands.h"
#include "userspace/cli/compare_drift.h"
#include "userspace/cli/compare_match.h"
#include "userspace/cli/compare_render.h"
#include "userspace/cli/compare_shift.h"
#include "userspace/cli/format.h"
#include "userspace/cli/json.h"
#include "userspace/cli/noise.h"
#include "userspace/cli/lines.h"
#include "userspace/cli/output.h"
#include "userspace/cli/param.h"
#include "userspace/cli/quote.h"
#include "userspace/cli/result_file.h"

#define COMPARISON_FORMAT 1
#define DEFAULT_THRESHOLD "5"
#define PPM 1000000ULL

static const struct option_spec specs[] = {
	{ "lock", "A=B,...",
	  "compare only these locks: the first file's A with the second's B",
	  0 },
	{ "ignore", "SETTING,...",
	  "match points although they differ in these, such as hold", 0 },
	{ "threshold", "PERCENT",
	  "smaller differences do not count (default " DEFAULT_THRESHOLD ")",
	  0 },
	{ "mix-timings", NULL,
	  "compare measured, emulated and simulated timings with each other",
	  0 },
	{ "fail-on-regression", NULL,
	  "exit with 1 if B is slower at any point, or has too few repeats to tell",
	  0 },
	OUTPUT_OPTIONS,
	{}
};

static void print_help(const struct options *options)
{
	puts("Usage: lwscale compare A.json B.json [OPTION]...\n"
	     "       lwscale compare FILE.json --lock A=B [OPTION]...\n\n"
	     "Gives B's throughput over A's at each point that both have, and a verdict:\n"
	     "faster, slower, same, unclear, or too-few (it takes 4 repeats on each side).\n");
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
		const char *output;

		if (side < files->count) {
			matching->paths[side] = files->words[side];
			matching->results[side] =
				result_file_read(files->words[side]);
		} else {
			matching->paths[side] = matching->paths[SIDE_A];
			matching->results[side] =
				json_incref(matching->results[SIDE_A]);
		}
		output = options_get(options, "output", NULL);
		if (output && same_file(matching->paths[side], output))
			die(STATUS_USAGE,
			    "-o %s would replace a result that is being compared",
			    output);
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

/* The caller frees. */
static double *throughputs(const json_t *point, size_t *count)
{
	json_t *runs = lookup(point, "runs"), *run;
	double *samples = xcalloc(json_array_size(runs), sizeof(*samples));
	size_t i;

	*count = 0;
	json_array_foreach(runs, i, run) {
		/* A run that got nowhere is the slowest, yet needs a logarithm. */
		double ops = fmax(number_at(run, "ops"), 0.5);
		double ns = number_at(run, "elapsed_ns");

		if (ns > 0 && isfinite(ops * 1e9 / ns))
			samples[(*count)++] = ops * 1e9 / ns;
	}
	return samples;
}

static json_t *side_json(const json_t *point, double *samples, size_t count)
{
	return json_pack("{s:O, s:O, s:o, s:o, s:O?}", "lock",
			 lookup(point, "lock"), "timing",
			 lookup(point, "timing"), "repeats", json_count(count),
			 "ops_per_sec",
			 json_measure(estimate_median(samples, count).median),
			 "top_line", lines_top(point));
}

/* A modelled machine does not change between sweeps. */
static bool both_simulated(const json_t *pair)
{
	for (int side = 0; side < NR_SIDES; side++) {
		json_t *timing = lookup(json_array_get(pair, side), "timing");

		if (strcmp(json_string_value(timing), "simulated") != 0)
			return false;
	}
	return true;
}

static enum verdict compare_pair(json_t *items, const json_t *pair, double risk,
				 double threshold, bool one_sweep)
{
	json_t *item = json_object();
	double drift = 1;
	double *samples[NR_SIDES];
	size_t counts[NR_SIDES];
	struct estimate ratio;
	enum verdict verdict;

	put(item, "settings", point_settings(json_array_get(pair, SIDE_A)));
	for (int side = 0; side < NR_SIDES; side++) {
		json_t *point = json_array_get(pair, side);

		samples[side] = throughputs(point, &counts[side]);
		put(item, side_names[side],
		    side_json(point, samples[side], counts[side]));
	}
	if (!one_sweep && !both_simulated(pair))
		drift = fmax(drift_from_scatter(samples[SIDE_A],
						counts[SIDE_A]),
			     drift_from_scatter(samples[SIDE_B],
						counts[SIDE_B])) *
			drift_from_load(json_array_get(pair, SIDE_A),
					json_array_get(pair, SIDE_B));
	ratio = estimate_ratio(samples[SIDE_A], counts[SIDE_A], samples[SIDE_B],
			       counts[SIDE_B], risk);
	ratio.low /= drift;
	ratio.high *= drift;
	verdict = judge_ratio(ratio, threshold);
	if (noise_has_slow_wakeups(json_array_get(pair, SIDE_A)) ||
	    noise_has_slow_wakeups(json_array_get(pair, SIDE_B)))
		verdict = VERDICT_UNCLEAR;
	put(item, "ratio", estimate_json(ratio));
	put(item, "drift", json_measure(drift));
	put(item, "verdict", json_string(verdict_names[verdict]));
	append(items, item);
	free(samples[SIDE_A]);
	free(samples[SIDE_B]);
	return verdict;
}

static json_t *comparison_json(const struct matching *matching,
			       double threshold)
{
	json_t *json = json_object(), *items = json_array();
	json_t *summary = json_object(), *pair;
	size_t counts[NR_VERDICTS] = {}, i;
	bool one_sweep = json_equal(matching->results[SIDE_A],
				    matching->results[SIDE_B]);

	/* Bonferroni's correction: the points share the risk. */
	json_array_foreach(matching->pairs, i, pair) {
		double risk =
			COMPARE_RISK / (double)json_array_size(matching->pairs);

		counts[compare_pair(items, pair, risk, threshold, one_sweep)]++;
	}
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

/* A lock that does not exclude can be as fast as it likes. */
static void warn_of_results(const struct matching *matching, int side)
{
	bool violated = false, slept = false;
	json_t *pair;
	size_t i;

	json_array_foreach(matching->pairs, i, pair) {
		json_t *point = json_array_get(pair, side);

		violated |= number_at(point, "violations") > 0;
		slept |= noise_has_slow_wakeups(point);
	}
	if (slept)
		notice("%s: workers of %c slept in User-mode Linux, so those points are unclear",
		       matching->paths[side], 'A' + side);
	if (violated)
		notice("%s: %c broke mutual exclusion, so its speed means little",
		       matching->paths[side], 'A' + side);
	if (json_is_true(lookup(matching->results[side], "interrupted")))
		notice("%s: %c was interrupted, so points or repeats are missing",
		       matching->paths[side], 'A' + side);
}

/* CSV has no place for the caveats. */
static void csv_and_caveats(FILE *file, const json_t *comparison)
{
	compare_render_csv(file, comparison);
	compare_render_caveats(stderr, comparison);
}

/* A check that could not have failed must not pass. */
static bool regressed(const json_t *comparison)
{
	json_t *summary = lookup(comparison, "summary");
	double slower = number_at(summary, verdict_names[VERDICT_SLOWER]);
	double too_few = number_at(summary, verdict_names[VERDICT_TOO_FEW]);
	size_t all = json_array_size(lookup(comparison, "comparisons"));

	if (slower)
		notice("regression: B is slower at %.0f of %zu points", slower,
		       all);
	if (too_few)
		notice("too few repeats to check %.0f of %zu points; use --repeat %u or more",
		       too_few, all, repeats_for_risk(COMPARE_RISK));
	return slower || too_few;
}

static enum status compare(const struct options *options, char **argv)
{
	const char *percent =
		options_get(options, "threshold", DEFAULT_THRESHOLD);
	uint64_t ppm = parse_in_range("threshold", percent, QUANTITY_PERCENT, 0,
				      10 * PPM);
	enum format format = choose_format(options);
	enum status status = STATUS_DONE;
	struct matching matching = {};
	struct output output;
	json_t *comparison;

	options_check(options, NULL, NR_SIDES);
	load(&matching, options);
	match_points(&matching);
	if (!options_has(options, "mix-timings"))
		refuse_mixed_timings(&matching);
	comparison = comparison_json(&matching, (double)ppm / PPM);
	if (!json_array_size(matching.pairs)) {
		compare_render_caveats(stderr, comparison);
		die(STATUS_USAGE,
		    "no point of %s matches one of %s; --lock A=B matches across locks, and --ignore across a setting",
		    matching.paths[SIDE_A], matching.paths[SIDE_B]);
	}

	output_open(&output, options_get(options, "output", NULL));
	if (!write_result(&output, format, comparison, compare_render_table,
			  csv_and_caveats))
		status = STATUS_FAILED;
	for (int side = 0; side < NR_SIDES; side++)
		warn_of_results(&matching, side);
	if (options_has(options, "fail-on-regression") && regressed(comparison))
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
