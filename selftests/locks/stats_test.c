// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Properties of the histogram, the random numbers and the alias table. */
#include <math.h>
#include <stdlib.h>

#include "scenarios/scenario.h"
#include "scenarios/zipf.h"

#undef ARRAY_SIZE
#include <kselftest_harness.h>

TEST(every_value_lies_in_a_bucket_within_7_percent)
{
	static struct histogram top = { .max = 1ULL << 42 };
	struct random random;

	random_seed(&random, 1, 0);
	for (int i = 0; i < 200000; i++) {
		u64 bits = (u64)random_next(&random) << 32 |
			   random_next(&random);
		u64 ns = bits >> (22 + random_below(&random, 42));
		u32 bucket = histogram_bucket(ns);
		u64 low = histogram_low(bucket);
		u64 high = histogram_high(&top, bucket);

		ASSERT_LT(bucket, HISTOGRAM_BUCKETS);
		ASSERT_LE(low, ns);
		ASSERT_GE(high, ns);
		ASSERT_LE((high - low) * 100, low * 7);
	}
}

TEST(buckets_leave_no_gap_and_the_maximum_is_exact)
{
	static struct histogram histogram;

	for (u32 i = 1; i < HISTOGRAM_BUCKETS; i++) {
		ASSERT_EQ(i, histogram_bucket(histogram_low(i)));
		ASSERT_EQ(i - 1, histogram_bucket(histogram_low(i) - 1));
	}
	histogram_add(&histogram, 1000003);
	histogram_add(&histogram, 7);
	EXPECT_EQ(1000003,
		  histogram_high(&histogram, histogram_bucket(1000003)));
	histogram_add(&histogram, U64_MAX);
	EXPECT_EQ(1, histogram.buckets[HISTOGRAM_BUCKETS - 1]);
}

TEST(neighbouring_streams_do_not_move_together)
{
	for (u32 stream = 0; stream < 64; stream++) {
		struct random a, b;
		int agree = 0;

		random_seed(&a, 1, stream);
		random_seed(&b, 1 + stream % 2, stream + 1 - stream % 2);
		for (int i = 0; i < 10000; i++)
			agree += random_below(&a, 2) == random_below(&b, 2);
		EXPECT_LT(abs(agree - 5000), 250);
	}
}

static struct zipf build(struct lwscale_band *bands, u32 nr_bands, u32 items)
{
	static struct zipf_column columns[LWSCALE_MAX_BANDS];
	struct setup setup = {
		.scenario = &micro_scenario,
		.bands = bands,
		.nr_bands = nr_bands,
	};
	struct zipf zipf = {};

	setup.values[setup_find(&setup, "zipf")] = 1;
	if (zipf_plan(&zipf, &setup, items))
		abort();
	zipf.columns = memset(columns, 0, sizeof(columns));
	zipf_init(&zipf, &setup);
	return zipf;
}

/* Adds up the columns' areas, so it needs no luck. */
TEST(the_alias_table_gives_each_band_its_weight)
{
	struct random random;

	random_seed(&random, 2, 0);
	for (int round = 0; round < 500; round++) {
		u32 count = 1 + random_below(&random, round % 10 ? 20 : 2048);
		static struct lwscale_band bands[LWSCALE_MAX_BANDS];
		double area[LWSCALE_MAX_BANDS] = {}, total = 0;
		struct zipf zipf;

		for (u32 i = 0; i < count; i++) {
			bands[i].ranks = 1;
			bands[i].weight = ((u64)random_next(&random) << 20 >>
					   random_below(&random, 56)) |
					  !i;
			total += bands[i].weight;
		}
		zipf = build(bands, count, count);
		for (u32 i = 0; i < count; i++) {
			const struct zipf_column *column = &zipf.columns[i];

			ASSERT_LE(column->own, zipf.height);
			area[i] += column->own;
			area[column->alias] += zipf.height - column->own;
		}
		for (u32 i = 0; i < count; i++)
			ASSERT_TRUE(fabs(area[i] / zipf.height / count -
					 bands[i].weight / total) < 1e-6);
	}
}

TEST(a_band_that_is_cut_off_keeps_its_weight_per_rank)
{
	struct lwscale_band bands[] = { { 4000, 1 }, { 8000, 8 }, { 1, 1 } };
	struct zipf zipf = build(bands, 3, 5);
	struct random random;
	int hits[5] = {};

	random_seed(&random, 3, 0);
	for (int i = 0; i < 80000; i++) {
		u32 item = zipf_draw(&zipf, &random);

		ASSERT_LT(item, 5);
		hits[item]++;
	}
	for (int i = 0; i < 5; i++)
		EXPECT_LT(abs(hits[i] - (i ? 10000 : 40000)), 700);
}

TEST_HARNESS_MAIN
