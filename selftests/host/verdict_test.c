// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Ratios, their intervals and verdicts, against known answers. */
#include <kselftest_harness.h>
#include <math.h>

#include "userspace/cli/compare_shift.h"
#include "userspace/cli/util.h"

#define MOST 100
#define TRIALS 2000

static bool near(double a, double b)
{
	return fabs(a - b) < 1e-6;
}

static double uniform(uint64_t *seed)
{
	return ((double)(random_next(seed) >> 11) + 0.5) / 0x1p53;
}

/* Within 10%, but one run in ten is disturbed and up to five times slower. */
static double noisy(uint64_t *seed)
{
	double rate = 0.9 + 0.2 * uniform(seed);

	return uniform(seed) < 0.1 ? rate / (1 + 4 * uniform(seed)) : rate;
}

static struct estimate draw(uint64_t *seed, size_t count, double ratio)
{
	double a[MOST], b[MOST];

	for (size_t i = 0; i < count; i++) {
		a[i] = noisy(seed);
		b[i] = ratio * noisy(seed);
	}
	return estimate_ratio(a, count, b, count, COMPARE_RISK);
}

/* @u is Mann and Whitney's two-sided critical value at 5%. */
TEST(intervals_match_the_critical_values)
{
	static const struct {
		int m, n, u;
	} cases[] = {
		{ 4, 4, 0 },	 { 5, 5, 2 },	  { 3, 7, 1 },
		{ 7, 3, 1 },	 { 6, 6, 5 },	  { 10, 10, 23 },
		{ 8, 15, 29 },	 { 20, 20, 127 }, { 30, 30, 317 },
		{ 40, 40, 595 }, /* the normal approximation's */
	};

	for (size_t c = 0; c < ARRAY_SIZE(cases); c++) {
		int m = cases[c].m, n = cases[c].n, u = cases[c].u;
		double a[MOST], b[MOST];
		struct estimate ratio;

		/* The differences are 0, 1, ... m * n - 1 hundredths. */
		for (int i = 0; i < m; i++)
			a[i] = exp(-i / 100.0);
		for (int j = 0; j < n; j++)
			b[j] = exp(j * m / 100.0);
		ratio = estimate_ratio(a, m, b, n, 0.05);
		EXPECT_EQ(u, lround(100 * log(ratio.low)));
		EXPECT_EQ(m * n - 1 - u, lround(100 * log(ratio.high)));
		EXPECT_TRUE(near(100 * log(ratio.median), (m * n - 1) / 2.0));
	}
}

TEST(too_small_a_risk_gives_the_widest_interval)
{
	double a[] = { 10, 8, 9, 11, 12 }, b[] = { 20, 24, 16, 18, 22 };
	struct estimate ratio = estimate_ratio(a, 5, b, 5, 0.0001);

	EXPECT_TRUE(near(2, ratio.median));
	EXPECT_TRUE(near(16 / 12.0, ratio.low));
	EXPECT_TRUE(near(24 / 8.0, ratio.high));
	EXPECT_TRUE(near(1 - 2 / 252.0, ratio.confidence));
	EXPECT_EQ(4, repeats_for_risk(0.05));
	EXPECT_EQ(6, repeats_for_risk(0.05 / 12));
}

TEST(intervals_cover_as_often_as_they_say)
{
	static const size_t counts[] = { 4, 5, 12, 40 };
	uint64_t seed = 1;

	for (size_t c = 0; c < ARRAY_SIZE(counts); c++) {
		struct estimate ratio;
		int covered = 0;

		for (int i = 0; i < TRIALS; i++) {
			ratio = draw(&seed, counts[c], 1.5);
			covered += ratio.low <= 1.5 && ratio.high >= 1.5;
		}
		EXPECT_TRUE(ratio.confidence >= 0.95);
		EXPECT_TRUE(fabs((double)covered / TRIALS - ratio.confidence) <
			    0.015);
	}
}

TEST(finds_a_gap_and_invents_none)
{
	int invented = 0, found = 0;
	uint64_t seed = 2;

	for (int i = 0; i < TRIALS; i++) {
		invented += judge_ratio(draw(&seed, 5, 1), 0) <= VERDICT_SLOWER;
		found += judge_ratio(draw(&seed, 10, 0.5), 0.1) ==
			 VERDICT_SLOWER;
	}
	EXPECT_LE(invented, TRIALS / 20);
	EXPECT_GE(found, TRIALS * 9 / 10);
}

TEST(verdicts_follow_the_whole_interval)
{
	static const struct {
		struct estimate ratio;
		enum verdict verdict;
	} cases[] = {
		{ { 1.2, 1.11, 1.3, 0.97 }, VERDICT_FASTER },
		{ { 1.2, 1.09, 1.3, 0.97 }, VERDICT_UNCLEAR },
		{ { 0.8, 0.7, 0.905, 0.97 }, VERDICT_SLOWER },
		{ { 1.05, 1.02, 1.09, 0.97 }, VERDICT_SAME },
		{ { 9, 8, 10, 0.9 }, VERDICT_TOO_FEW },
		{ { 9, NAN, NAN, NAN }, VERDICT_TOO_FEW },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_EQ(cases[i].verdict, judge_ratio(cases[i].ratio, 0.1));
}

TEST_HARNESS_MAIN
