// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"

/* As tables print it, a ratio may end in x. A time is in nanoseconds. */
static bool parse_ratio(char *text, double *ratio)
{
	char *last = strchr(text, '\0') - 1;
	uint64_t millionths, ns;

	if (!lws_quantity_parse(QUANTITY_TIME, text, &ns)) {
		*ratio = (double)ns;
		return true;
	}
	if (*last == 'x' || *last == 'X')
		*last = '\0';
	if (lws_quantity_parse(QUANTITY_DECIMAL, text, &millionths))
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
	if (count == 1)
		good = !strcasecmp(words[0], "any");
	else if (count == 2 && !strcasecmp(words[0], "above"))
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

/* A bound that only says "faster" or "slower" asks for the least effect too. */
static struct expectation with_least_effect(struct expectation expected)
{
	const double above = 1 + LEAST_EFFECT;

	if (isinf(expected.high) && expected.low >= 1)
		expected.low = fmax(expected.low, above);
	if (isinf(expected.low) && expected.high <= 1)
		expected.high = fmin(expected.high, 1 / above);
	return expected;
}

static struct finding judge(const struct expectation *expected,
			    struct estimate ratio)
{
	struct expectation range = with_least_effect(*expected);
	bool is_small = ratio.median > expected->low &&
			ratio.median < expected->high;

	if (isinf(range.low) && isinf(range.high))
		return (struct finding){ FINDING_REPORTED, NULL };
	switch (ratio_position(ratio, range.low, range.high)) {
	case POSITION_INSIDE:
		return (struct finding){ FINDING_SHOWS, NULL };
	case POSITION_OUTSIDE:
		return (struct finding){
			FINDING_ABSENT,
			is_small ?
				xasprintf(
					"a difference under %g%% does not count",
					100 * LEAST_EFFECT) :
				NULL
		};
	case POSITION_ACROSS:
		return (struct finding){
			FINDING_INCONCLUSIVE,
			xasprintf(
				"the interval is too wide; raise --repeat or --duration")
		};
	default:
		return (struct finding){ FINDING_INCONCLUSIVE,
					 xasprintf("a verdict needs %d repeats",
						   RATIO_MIN_REPEATS) };
	}
}

static struct finding unclear(const struct names *doubts)
{
	char *causes = names_join(doubts, ", ");
	struct finding finding = {
		FINDING_UNCLEAR, xasprintf("its points are marked: %s", causes)
	};

	free(causes);
	return finding;
}

struct finding finding_of(const struct expectation *expected,
			  const struct contrast *contrast, unsigned int cpus)
{
	if (names_find(&contrast->doubts, "violations") >= 0)
		return (struct finding){
			FINDING_UNCLEAR,
			xasprintf("a lock broke mutual exclusion")
		};
	if (names_find(&contrast->doubts, "emulated") >= 0)
		return (struct finding){
			FINDING_INCONCLUSIVE,
			xasprintf("emulated timings say nothing about hardware")
		};
	if (cpus < expected->cpus)
		return (struct finding){
			FINDING_TOO_SMALL,
			xasprintf("the effect needs %u CPUs, and this used %u",
				  (unsigned int)expected->cpus, cpus)
		};
	if (contrast->doubts.count && contrast->ratio.confidence >= RATIO_LEVEL)
		return unclear(&contrast->doubts);
	if (isnan(contrast->ratio.median))
		return (struct finding){
			FINDING_INCONCLUSIVE,
			xasprintf("a repeat had nothing to divide by")
		};
	return judge(expected, contrast->ratio);
}
