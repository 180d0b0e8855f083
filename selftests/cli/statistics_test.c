// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Medians, intervals, percentiles and Zipf bands, against known answers. */
#include <kselftest_harness.h>
#include <math.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/lib/internal.h"

static bool near(double a, double b, double tolerance)
{
	return fabs(a - b) <= tolerance;
}

TEST(intervals_match_the_binomial)
{
	static const struct {
		int count, rank;
		double confidence;
	} cases[] = {
		{ 2, 1, 0.5 },	      { 5, 1, 0.9375 },
		{ 6, 1, 0.96875 },    { 9, 2, 0.9609375 },
		{ 20, 6, 0.9586105 }, { 100, 40, 0.9647998 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int count = cases[i].count;
		struct estimate estimate;
		double samples[100];

		for (int j = 0; j < count; j++)
			samples[j] = count - j;
		estimate = estimate_median(samples, count);
		EXPECT_TRUE(estimate.median == (count + 1) / 2.0);
		EXPECT_EQ(cases[i].rank, (int)estimate.low);
		EXPECT_EQ(count + 1 - cases[i].rank, (int)estimate.high);
		EXPECT_TRUE(near(cases[i].confidence, estimate.confidence,
				 0.000001));
	}
}

TEST(the_median_of_rounds_has_an_interval_at_one_level)
{
	static const struct {
		int count;
		double low, high;
	} cases[] = { { 6, 1, 6 }, { 9, 2, 8 }, { 20, 6, 15 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct estimate median;
		double samples[20];

		for (int at = 0; at < cases[i].count; at++)
			samples[at] = cases[i].count - at;
		median = ratio_median(samples, cases[i].count);
		EXPECT_TRUE(median.median == (cases[i].count + 1) / 2.0);
		EXPECT_TRUE(median.low == cases[i].low &&
			    median.high == cases[i].high);
		EXPECT_TRUE(median.confidence >= RATIO_LEVEL);
	}
}

TEST(one_sample_has_no_interval)
{
	double sample = 7;
	struct estimate estimate = estimate_median(&sample, 1);

	EXPECT_TRUE(estimate.median == 7);
	EXPECT_TRUE(isnan(estimate.low) && isnan(estimate.high));
	EXPECT_TRUE(isnan(estimate.confidence));
	EXPECT_TRUE(isnan(estimate_median(&sample, 0).median));
}

/* On skewed data, whose median is ln 2. */
TEST(intervals_cover_as_often_as_they_say)
{
	const int trials = 10000;

	srand48(1);
	for (int count = 2; count < 40; count += 3) {
		struct estimate estimate;
		double covered = 0;

		for (int trial = 0; trial < trials; trial++) {
			double samples[40];

			for (int i = 0; i < count; i++)
				samples[i] = -log(1 - drand48());
			estimate = estimate_median(samples, count);
			covered += estimate.low <= M_LN2 &&
				   estimate.high >= M_LN2;
		}
		EXPECT_TRUE(near(covered / trials, estimate.confidence, 0.015));
	}
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

TEST(percentiles_are_within_half_a_bucket)
{
	srandom(1);
	for (int trial = 0; trial < 300; trial++) {
		int count = 1 + random() % 3000, values[3000];
		struct histogram parts[2] = {};

		for (int i = 0; i < count; i++) {
			int value = random() % (1 << random() % 14);

			values[i] = value;
			histogram_add(&parts[i % 2],
				      (struct bucket){ value & ~15, value, 1 });
		}
		histogram_merge(&parts[0], &parts[1]);
		qsort(values, count, sizeof(values[0]), compare);

		ASSERT_EQ(count, parts[0].samples);
		ASSERT_EQ(values[count - 1],
			  histogram_quantile(&parts[0], 1000));
		for (int per_mille = 1; per_mille < 1000; per_mille++) {
			int exact = values[(count * per_mille - 1) / 1000];
			int found = histogram_quantile(&parts[0], per_mille);

			ASSERT_LE(abs(found - exact), 8);
		}
		histogram_free(&parts[0]);
		histogram_free(&parts[1]);
	}
}

TEST(counters_combine_by_type_and_absent_is_not_zero)
{
	struct lwscale_describe sum = { .name = "sum" };
	struct lwscale_describe max = { .name = "max",
					.type = LWSCALE_COUNTER_MAX };
	struct tally tally = {};
	uint64_t value;

	for (int i = 1; i <= 4; i++) {
		struct lwscale_record record = { .mode = i % 2, .value = i };

		tally_add(&tally, &sum, &record);
		tally_add(&tally, &max, &record);
	}
	EXPECT_TRUE(
		tally_value(&tally, "sum", LWSCALE_ALL, LWSCALE_ALL, &value));
	EXPECT_EQ(10, value);
	EXPECT_TRUE(tally_value(&tally, "sum", 0, LWSCALE_SHARED, &value));
	EXPECT_EQ(6, value);
	EXPECT_TRUE(
		tally_value(&tally, "max", LWSCALE_ALL, LWSCALE_ALL, &value));
	EXPECT_EQ(4, value);
	EXPECT_FALSE(tally_value(&tally, "sum", 1, LWSCALE_ALL, &value));
	EXPECT_FALSE(tally_value(&tally, "other", 0, LWSCALE_ALL, &value));
}

TEST(zipf_bands_follow_the_power_law)
{
	static const double exponents[] = { 0.000001, 0.5, 0.999999, 1,
					    1.5,      3,   100 };
	static struct lwscale_band bands[LWSCALE_MAX_BANDS];

	for (size_t i = 0; i < ARRAY_SIZE(exponents); i++) {
		unsigned int count = lws_zipf_bands(exponents[i], bands);
		uint64_t rank = 1, heaviest = 0;

		ASSERT_LE(count, LWSCALE_MAX_BANDS);
		for (unsigned int b = 0; b < count; rank += bands[b++].ranks) {
			double exact = 0;

			ASSERT_GE(bands[b].ranks, 1);
			ASSERT_LE(bands[b].ranks, rank <= 128 ? 1 : rank / 64);
			if (bands[b].weight > heaviest)
				heaviest = bands[b].weight;
			if (rank > 200000)
				continue;
			for (uint32_t k = 0; k < bands[b].ranks; k++)
				exact += bands[0].weight *
					 pow(rank + k, -exponents[i]);
			ASSERT_TRUE(near(bands[b].weight, exact,
					 1 + exact / 100000));
		}
		EXPECT_EQ((1ULL << 31) + 1, rank);
		EXPECT_EQ(1ULL << 50, heaviest);
	}
}

TEST_HARNESS_MAIN
