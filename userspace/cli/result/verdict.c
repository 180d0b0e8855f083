// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/result/result.h"
#include "userspace/common/text.h"

const char *const verdict_names[] = {
	[VERDICT_FASTER] = "faster",   [VERDICT_SLOWER] = "slower",
	[VERDICT_SAME] = "same",       [VERDICT_UNCLEAR] = "unclear",
	[VERDICT_TOO_FEW] = "too-few",
};

enum position ratio_position(struct estimate ratio, double low, double high)
{
	if (isnan(ratio.confidence) || ratio.confidence < RATIO_LEVEL)
		return POSITION_UNKNOWN;
	if (ratio.low >= low && ratio.high <= high)
		return POSITION_INSIDE;
	if (ratio.high < low || ratio.low > high)
		return POSITION_OUTSIDE;
	return POSITION_ACROSS;
}

enum verdict ratio_verdict(struct estimate ratio, double least_effect)
{
	switch (ratio_position(ratio, 1 / (1 + least_effect),
			       1 + least_effect)) {
	case POSITION_INSIDE:
		return VERDICT_SAME;
	case POSITION_OUTSIDE:
		return ratio.median > 1 ? VERDICT_FASTER : VERDICT_SLOWER;
	case POSITION_ACROSS:
		return VERDICT_UNCLEAR;
	default:
		return VERDICT_TOO_FEW;
	}
}

static bool has_timing(const json_t *point, const char *timing)
{
	return !strcmp(string_at(point, "timing"), timing);
}

/* Adds to @causes what keeps a @point of a result from any verdict. */
static void point_doubts(struct names *causes, const json_t *point)
{
	/* A lock that does not exclude can be as fast as it likes. */
	if (number_at(point, "violations") > 0)
		names_add_once(causes, "violations");
	if (has_timing(point, "emulated"))
		names_add_once(causes, "emulated");
	point_add_causes(causes, point);
}

bool is_run_figure(const char *metric)
{
	return lws_has_word(RUN_FIGURES, '|', metric);
}

static double figure(const json_t *run, const char *metric)
{
	/* A run that got nowhere is the slowest, yet needs a logarithm. */
	double ops = fmax(number_at(run, "ops"), 0.5);
	json_t *value;

	if (!metric)
		return ops * 1e9 / number_at(run, "elapsed_ns");
	if (is_run_figure(metric))
		return lookup(run, metric) ? number_at(run, metric) : NAN;
	value = json_object_get(lookup(run, "counters"), metric);
	return json_is_number(value) ? json_number_value(value) / ops : NAN;
}

/* The caller frees. */
static double *figures(const json_t *point, const char *metric, size_t *count)
{
	json_t *runs = lookup(point, "runs"), *run;
	double *samples = xcalloc(json_array_size(runs), sizeof(*samples));
	size_t i;

	json_array_foreach(runs, i, run)
		samples[i] = figure(run, metric);
	*count = i;
	return samples;
}

double point_throughput(const json_t *point)
{
	size_t count;
	double *samples = figures(point, NULL, &count);
	double median = estimate_finite(samples, count).median;

	free(samples);
	return median;
}

struct contrast contrast_points(const json_t *of, const json_t *over,
				const char *metric, bool paired)
{
	struct contrast contrast = { .drift = 1 };
	size_t nr_a, nr_b;
	double *a = figures(of, metric, &nr_a),
	       *b = figures(over, metric, &nr_b);

	if (!over)
		contrast.ratio = ratio_median(a, nr_a);
	else if (paired)
		contrast.ratio = ratio_paired(a, b, nr_a < nr_b ? nr_a : nr_b);
	else
		contrast.ratio = ratio_unpaired(a, nr_a, b, nr_b);
	/*
	 * The repeats of a sweep share a real machine's state, so more of them
	 * do not average out how that differs from one sweep to the next.
	 */
	if (!paired &&
	    !(has_timing(of, "simulated") && has_timing(over, "simulated")))
		contrast.drift =
			fmax(ratio_scatter(a, nr_a), ratio_scatter(b, nr_b));
	contrast.ratio.low /= contrast.drift;
	contrast.ratio.high *= contrast.drift;
	point_doubts(&contrast.doubts, over);
	point_doubts(&contrast.doubts, of);
	free(a);
	free(b);
	return contrast;
}

static struct estimate inverse(struct estimate ratio)
{
	return (struct estimate){ 1 / ratio.median, 1 / ratio.high,
				  1 / ratio.low, ratio.confidence };
}

static struct judgement judge(struct contrast *contrast, struct estimate speed,
			      double least_effect)
{
	enum verdict verdict = ratio_verdict(speed, least_effect);

	if (contrast->doubts.count && verdict != VERDICT_TOO_FEW)
		verdict = VERDICT_UNCLEAR;
	return (struct judgement){ verdict, contrast->drift };
}

/* Under a rate any lock that keeps up has the same throughput, so latency decides. */
struct judgement judge_points(json_t *json, const json_t *of,
			      const json_t *over, bool paired,
			      double least_effect)
{
	struct contrast contrast = contrast_points(of, over, NULL, paired);
	struct estimate speed = contrast.ratio,
			latency = estimate_median(NULL, 0);
	struct judgement judgement;

	put(json, "ratio", estimate_json(contrast.ratio));
	if (lookup(of, "offered") && lookup(over, "offered")) {
		names_free(&contrast.doubts);
		contrast = contrast_points(of, over, "latency_ns.p99", paired);
		latency = contrast.ratio;
		speed = inverse(latency);
		/* Both latencies then say only how long the runs were. */
		if (of != over && point_is_overloaded(of) &&
		    point_is_overloaded(over))
			names_add(&contrast.doubts, "not-sustained");
		/* As when each had a share of its own saturation. */
		if (fabs(log(number_at(of, "offered.ops_per_sec") /
			     number_at(over, "offered.ops_per_sec"))) >
		    log1p(LEAST_EFFECT))
			names_add(&contrast.doubts, "unequal-rates");
	}
	judgement = judge(&contrast, speed, least_effect);
	put(json, "latency_ratio", estimate_json(latency));
	put(json, "verdict", json_string(verdict_names[judgement.verdict]));
	put(json, "verdict_cause", json_joined(&contrast.doubts, ","));
	return judgement;
}
