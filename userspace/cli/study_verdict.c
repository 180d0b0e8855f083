// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <string.h>

#include "userspace/cli/names.h"
#include "userspace/cli/study_verdict.h"
#include "userspace/cli/units.h"

#define MIN_CONFIDENCE 0.9

/* As tables print it, a ratio may end in x. */
static bool parse_ratio(char *text, double *ratio)
{
	char *last = strchr(text, '\0') - 1;
	uint64_t millionths;

	if (*last == 'x' || *last == 'X')
		*last = '\0';
	if (quantity_parse(QUANTITY_DECIMAL, text, &millionths))
		return false;
	*ratio = (double)millionths / 1e6;
	return true;
}

bool expectation_parse(struct expectation *expected, const char *text)
{
	struct names parts = names_split(text, ' ');
	char *words[5];
	size_t count = 0;
	bool good = false;

	for (size_t i = 0; i < parts.count && count < 5; i++)
		if (*parts.words[i])
			words[count++] = parts.words[i];
	expected->low = -INFINITY;
	expected->high = INFINITY;
	if (count == 2 && !strcasecmp(words[0], "above"))
		good = parse_ratio(words[1], &expected->low);
	else if (count == 2 && !strcasecmp(words[0], "below"))
		good = parse_ratio(words[1], &expected->high);
	else if (count == 4 && !strcasecmp(words[0], "between") &&
		 !strcasecmp(words[2], "and"))
		good = parse_ratio(words[1], &expected->low) &&
		       parse_ratio(words[3], &expected->high);
	names_free(&parts);
	return good && expected->low < expected->high;
}

struct verdict verdict_of(const struct expectation *expected,
			  const struct evidence *evidence)
{
	const struct estimate *ratio = &evidence->ratio;

	if (!evidence->measured)
		return (struct verdict){
			VERDICT_INCONCLUSIVE,
			"emulated timings say nothing about hardware"
		};
	if (evidence->cpus < expected->cpus)
		return (struct verdict){ VERDICT_TOO_SMALL, NULL };
	if (evidence->slow_wakeups)
		return (struct verdict){
			VERDICT_INCONCLUSIVE,
			"workers slept, which User-mode Linux distorts"
		};
	if (isnan(ratio->median))
		return (struct verdict){ VERDICT_INCONCLUSIVE,
					 "a repeat had nothing to divide by" };
	if (isnan(ratio->confidence) || ratio->confidence < MIN_CONFIDENCE)
		return (struct verdict){ VERDICT_INCONCLUSIVE,
					 "a verdict needs five repeats" };
	if (ratio->low > expected->low && ratio->high < expected->high)
		return (struct verdict){ VERDICT_SHOWS, NULL };
	if (ratio->high <= expected->low || ratio->low >= expected->high)
		return (struct verdict){ VERDICT_ABSENT, NULL };
	return (struct verdict){
		VERDICT_INCONCLUSIVE,
		"the interval is too wide; raise --repeat or --duration"
	};
}
