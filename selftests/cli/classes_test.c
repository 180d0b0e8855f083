// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The breakdown by lock class, from records with known answers. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/command.h"
#include "userspace/cli/sweep/internal.h"

#define S LWSCALE_SHARED
#define X LWSCALE_EXCLUSIVE
#define ALL LWSCALE_ALL

static const struct lwscale_describe ops = { .name = "ops" };
static const struct lwscale_describe acquired = { .name = "acquired" };
static const struct lwscale_describe contended = { .name = "contended" };
static const struct lwscale_describe waited = { .name = "wait_ns" };
static const struct lwscale_describe released = { .name = "release_wait_ns" };
static const struct lwscale_describe hits = { .name = "buffer_hits" };
static const struct lwscale_describe misses = { .name = "buffer_misses" };
static const struct lwscale_describe holds = {
	.name = "hold_histogram",
	.type = LWSCALE_COUNTER_HISTOGRAM,
};

static const struct lwscale_describe waits = {
	.name = "wait_histogram",
	.type = LWSCALE_COUNTER_HISTOGRAM,
};

static const struct lwscale_describe unwaited = {
	.name = "unwaited_histogram",
	.type = LWSCALE_COUNTER_HISTOGRAM,
};

static json_t *class_of(const struct tally *tally, size_t index)
{
	struct names names = names_split("pin wal", ' ');

	return json_array_get(classes_json(tally, &names, 10000), index);
}

static void add(struct tally *tally, const struct lwscale_describe *counter,
		int lock_class, int mode, uint64_t value, uint64_t ns)
{
	struct lwscale_record record = {
		.lock_class = lock_class,
		.mode = mode,
		.value = value,
		.low = ns,
		.high = ns,
	};

	tally_add(tally, counter, &record);
}

static long per_mille(const json_t *json, const char *key)
{
	return lround(1000 * json_number_at(json, key));
}

TEST(shares_have_known_answers)
{
	struct tally tally = {};
	json_t *json;

	add(&tally, &ops, ALL, ALL, 50, 0);
	add(&tally, &acquired, 0, S, 7, 0);
	add(&tally, &acquired, 1, S, 90, 0);
	add(&tally, &acquired, 1, X, 10, 0);
	add(&tally, &contended, 1, X, 5, 0);
	add(&tally, &waited, 1, X, 2000, 0);
	add(&tally, &released, 1, S, 500, 0);
	add(&tally, &holds, 1, S, 1, 10);
	add(&tally, &holds, 1, X, 3, 100);

	json = class_of(&tally, 1);
	EXPECT_EQ(2000, per_mille(json, "acquired_per_op"));
	EXPECT_EQ(50, per_mille(json, "contended_share"));
	EXPECT_EQ(250, per_mille(json, "wait_share"));
	EXPECT_EQ(190, per_mille(json, "hold_share"));
	EXPECT_EQ(250, per_mille(json, "acquire_share"));
	EXPECT_EQ(NULL, lookup(class_of(&tally, 0), "acquire_share"));
	add(&tally, &unwaited, 1, S, 4, 10);
	EXPECT_EQ(340, per_mille(class_of(&tally, 1), "acquire_share"));
	EXPECT_EQ(NULL, lookup(class_of(&tally, 0), "wait_share"));

	EXPECT_TRUE(json_is_null(hit_ratio_json(&tally)));
	add(&tally, &hits, ALL, ALL, 3, 0);
	add(&tally, &misses, ALL, ALL, 1, 0);
	EXPECT_TRUE(json_number_value(hit_ratio_json(&tally)) == 0.75);
}

TEST(shares_are_possible_whatever_the_samples)
{
	uint64_t seed = 1;

	for (int trial = 0; trial < 1000; trial++) {
		struct tally tally = {};
		long acquiring = 0;

		for (int i = 0; i < 2; i++) {
			add(&tally, &acquired, i, X,
			    1 + random_next(&seed) % 1000, 0);
			add(&tally, &contended, i, X, random_next(&seed) % 100,
			    0);
			add(&tally, &waited, i, X, random_next(&seed) % 6000,
			    0);
			add(&tally, &unwaited, i, X, 1,
			    1ULL << random_next(&seed) % 20);
			add(&tally, &holds, i, X, 1,
			    1ULL << random_next(&seed) % 20);
		}
		for (int i = 0; i < 2; i++) {
			json_t *json = class_of(&tally, i);

			ASSERT_LE(per_mille(json, "contended_share"), 1000);
			ASSERT_LE(per_mille(json, "wait_share"),
				  per_mille(json, "acquire_share"));
			ASSERT_LE(per_mille(json, "acquire_share") +
					  per_mille(json, "hold_share"),
				  1001);
			acquiring += per_mille(json, "acquire_share");
		}
		ASSERT_LE(acquiring, 1001);
	}
}

/* Its p99 of all exclusive acquisitions, of which so many of 10,000 waited for @ns. */
static long p99_of_all(uint64_t count, uint64_t ns)
{
	struct tally tally = {};

	add(&tally, &acquired, 0, X, 10000, 0);
	add(&tally, &contended, 0, X, count, 0);
	add(&tally, &waits, 0, X, count, ns);
	add(&tally, &unwaited, 0, X, 3, 800);
	return lround(
		json_number_at(acquisitions_json(&tally), "exclusive.p99"));
}

TEST(rare_long_waits_rank_before_common_short_ones)
{
	EXPECT_EQ(800, p99_of_all(50, 40000));
	EXPECT_EQ(1800, p99_of_all(500, 1800));
}

TEST(a_percentile_without_samples_is_null)
{
	struct tally tally = {};

	add(&tally, &acquired, 0, X, 100, 0);
	add(&tally, &contended, 0, X, 10, 0);
	add(&tally, &waits, 0, X, 10, 500);
	EXPECT_EQ(NULL, lookup(acquisitions_json(&tally), "exclusive.p50"));
	EXPECT_EQ(500,
		  json_number_at(acquisitions_json(&tally), "exclusive.p99"));
}

TEST(the_table_names_the_costliest_class)
{
	json_t *result = json_loads(
		"{\"results\": [{\"hit_ratio\": 0.99999,"
		"\"params\": {\"choice\": \"0\", \"count\": 0, \"unset\": null},"
		"\"classes\": ["
		"{\"class\": \"pin\", \"acquired_per_op\": 2, \"acquire_share\": 0.1},"
		"{\"class\": \"wal\", \"acquired_per_op\": 1, \"acquire_share\": 0.4},"
		"{\"class\": \"sweep\", \"acquired_per_op\": 0}]}]}",
		0, NULL);
	size_t size;
	struct page page;
	char *text;
	FILE *file = open_memstream(&text, &size);

	page_open(&page, file, PAGE_PIPE_WIDTH);
	render_table(&page, result);
	page_close(&page);
	fclose(file);
	EXPECT_NE(NULL, strstr(text, "wal 40.0%  99.99%"));
	EXPECT_NE(NULL, strstr(text, ", choice 0\n"));
	EXPECT_NE(NULL, strstr(text, "pin"));
	EXPECT_EQ(NULL, strstr(text, "sweep"));
}

TEST(a_lock_parameter_goes_by_name)
{
	struct lwscale_describe param = { .type = LWSCALE_PARAM_LOCK };
	struct lwscale *lws = catalog_open("native");
	const struct lwscale_describe *lock;
	uint64_t value;

	ASSERT_EQ(NULL, catalog_lock(lws, "native", "lw-xadd", &lock));
	EXPECT_EQ(NULL, param_parse(lws, &param, "lw-xadd", &value));
	EXPECT_EQ(1 + lock->index, value);
	EXPECT_STREQ("lw-xadd",
		     json_string_value(param_json(lws, &param, value)));
	EXPECT_EQ(NULL, param_parse(lws, &param, param_format(lws, &param, 0).s,
				    &value));
	EXPECT_EQ(0, value);
	EXPECT_TRUE(json_is_null(param_json(lws, &param, 0)));
}

TEST_HARNESS_MAIN
