// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The command's rule for verdicts, for the benchmark's scripts.
 *
 * Each line of input is JSON: [LEAST, MOST, [FIGURE...]], with null for no
 * bound. Each line of output gives the median, its interval and confidence, and
 * where the interval lies against the bounds.
 */
#include <math.h>
#include <stdlib.h>

#include "userspace/cli/result/result.h"

static const char *const position_names[] = {
	[POSITION_INSIDE] = "inside",
	[POSITION_OUTSIDE] = "outside",
	[POSITION_ACROSS] = "across",
	[POSITION_UNKNOWN] = "unknown",
};

static double bound(const json_t *json, double none)
{
	return json_is_number(json) ? json_number_value(json) : none;
}

static void judge(const json_t *line)
{
	json_t *figures = json_array_get(line, 2), *figure, *answer;
	double *samples = xcalloc(json_array_size(figures), sizeof(*samples));
	struct estimate median;
	size_t count;

	json_array_foreach(figures, count, figure)
		samples[count] = json_number_value(figure);
	median = ratio_median(samples, count);
	answer = estimate_json(median);
	put(answer, "position",
	    json_string(position_names[ratio_position(
		    median, bound(json_array_get(line, 0), -INFINITY),
		    bound(json_array_get(line, 1), INFINITY))]));
	json_print(stdout, answer, 0);
	json_decref(answer);
	free(samples);
}

int main(void)
{
	json_t *line;

	while ((line = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
		judge(line);
		json_decref(line);
	}
	return !feof(stdin);
}
