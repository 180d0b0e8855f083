// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The Hodges-Lehmann estimate is the median of all m * n differences between
 * the two sides, here of logarithms. The number of differences below the true
 * shift is Mann and Whitney's U, so the (u + 1)-th from each end enclose that
 * shift except with a chance of 2 P(U <= u).
 */
#include <math.h>
#include <stdlib.h>

#include "userspace/cli/compare_shift.h"
#include "userspace/cli/util.h"

/* Orderings can be counted in 64 bits up to here. */
#define MAX_EXACT 1e19

const char *const verdict_names[] = {
	[VERDICT_FASTER] = "faster",   [VERDICT_SLOWER] = "slower",
	[VERDICT_SAME] = "same",       [VERDICT_UNCLEAR] = "unclear",
	[VERDICT_TOO_FEW] = "too-few",
};

/* Both sides' logarithms, in rising order. */
struct sides {
	const double *a, *b;
	size_t m, n;
};

/* Leaving out @u differences at each end gives this @risk. */
struct cut {
	size_t u;
	double risk;
};

static double orderings(size_t m, size_t n)
{
	double ways = 1;

	for (size_t i = 1; i <= m; i++)
		ways = ways * (double)(n + i) / (double)i;
	return ways;
}

/*
 * The orderings with U = u are the coefficient of q^u in the product, for i
 * from 1 to m, of (1 - q^(n + i)) / (1 - q^i). Steps on the way may wrap.
 */
static struct cut exact_cut(size_t m, size_t n, double risk)
{
	size_t last = (m * n - 1) / 2;
	uint64_t *ways = xcalloc(last + 1, sizeof(*ways)), below = 0;
	double all = orderings(m, n);
	struct cut cut = {};

	ways[0] = 1;
	for (size_t i = 1; i <= m; i++) {
		for (size_t u = last; u >= n + i; u--)
			ways[u] -= ways[u - n - i];
		for (size_t u = i; u <= last; u++)
			ways[u] += ways[u - i];
	}
	for (size_t u = 0; u <= last; u++) {
		below += ways[u];
		if (u && 2 * (double)below / all > risk)
			break;
		cut = (struct cut){ u, 2 * (double)below / all };
	}
	free(ways);
	return cut;
}

static double normal_risk(size_t m, size_t n, size_t u)
{
	double pairs = (double)m * (double)n;
	double deviation = sqrt(pairs * (double)(m + n + 1) / 12);

	return erfc((pairs / 2 - (double)u - 0.5) / deviation / M_SQRT2);
}

static struct cut normal_cut(size_t m, size_t n, double risk)
{
	size_t low = 0, high = m * n / 2;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (normal_risk(m, n, middle) <= risk)
			low = middle;
		else
			high = middle;
	}
	return (struct cut){ low, normal_risk(m, n, low) };
}

static size_t differences_up_to(const struct sides *sides, double limit)
{
	size_t count = 0, j = 0;

	for (size_t i = 0; i < sides->m; i++) {
		while (j < sides->n && sides->b[j] - sides->a[i] <= limit)
			j++;
		count += j;
	}
	return count;
}

/* By bisection, since there can be 10^8 of them. @rank is from 0. */
static double difference_at(const struct sides *sides, size_t rank)
{
	double low = sides->b[0] - sides->a[sides->m - 1] - 1;
	double high = sides->b[sides->n - 1] - sides->a[0];

	for (int step = 0; step < 80; step++) {
		double middle = (low + high) / 2;

		if (differences_up_to(sides, middle) > rank)
			high = middle;
		else
			low = middle;
	}
	return high;
}

static void take_logarithms(double *samples, size_t count)
{
	for (size_t i = 0; i < count; i++)
		samples[i] = log(samples[i]);
	sort_samples(samples, count);
}

struct estimate estimate_ratio(double *a, size_t nr_a, double *b, size_t nr_b,
			       double risk)
{
	struct estimate ratio = { NAN, NAN, NAN, NAN };
	struct sides sides = { a, b, nr_a, nr_b };
	size_t m = nr_a < nr_b ? nr_a : nr_b, n = nr_a + nr_b - m;
	size_t pairs = m * n;
	struct cut cut;

	if (!pairs)
		return ratio;
	take_logarithms(a, nr_a);
	take_logarithms(b, nr_b);
	ratio.median = exp((difference_at(&sides, (pairs - 1) / 2) +
			    difference_at(&sides, pairs / 2)) /
			   2);
	/* One repeat says nothing of its side's noise. */
	if (m < 2)
		return ratio;

	cut = orderings(m, n) < MAX_EXACT ? exact_cut(m, n, risk) :
					    normal_cut(m, n, risk);
	ratio.low = exp(difference_at(&sides, cut.u));
	ratio.high = exp(difference_at(&sides, pairs - 1 - cut.u));
	ratio.confidence = 1 - cut.risk;
	return ratio;
}

enum verdict judge_ratio(struct estimate ratio, double threshold)
{
	double above = 1 + threshold, below = 1 / above;

	if (isnan(ratio.confidence) || ratio.confidence < 1 - COMPARE_RISK)
		return VERDICT_TOO_FEW;
	if (ratio.low > above)
		return VERDICT_FASTER;
	if (ratio.high < below)
		return VERDICT_SLOWER;
	if (ratio.low >= below && ratio.high <= above)
		return VERDICT_SAME;
	return VERDICT_UNCLEAR;
}

unsigned int repeats_for_risk(double risk)
{
	unsigned int repeats = 2;

	while (2 / orderings(repeats, repeats) > risk)
		repeats++;
	return repeats;
}
