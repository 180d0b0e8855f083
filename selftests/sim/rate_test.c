// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Offered load on the simulator, where queueing theory gives the answers. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"

#define SIM "lwscale run --backend sim --format json --repeat 1 "
#define ONE_SERVER "--lock ticket --hold 10us --writes 100 "

static json_t *simulate(const char *options)
{
	return json_at(command_json(xasprintf(SIM "%s", options)), "results");
}

static bool is_near(const json_t *json, const char *path, double expected,
		    double tolerance)
{
	double value = json_number_at(json, path);

	printf("# %s is %g, against %g\n", path, value, expected);
	return fabs(value - expected) <= tolerance * expected;
}

static bool is_sustained(const json_t *point)
{
	return json_is_true(json_at(point, "offered.sustained"));
}

TEST(a_fair_lock_is_an_m_d_1_queue)
{
	json_t *points = simulate(
		       ONE_SERVER
		       "--workers 64 --rate 30%,50%,80% --duration 500ms"),
	       *point;
	size_t i;

	ASSERT_EQ(3, json_array_size(points));
	json_array_foreach(points, i, point) {
		double load = json_number_at(point, "offered.share");
		double most =
			json_number_at(point,
				       "offered.saturation.ops_per_sec.median");

		EXPECT_TRUE(is_sustained(point));
		EXPECT_TRUE(is_near(point, "ops_per_sec.median", load * most,
				    0.03));
		EXPECT_TRUE(is_near(point, "latency_ns.mean",
				    1e9 / most * (1 + load / (2 * (1 - load))),
				    0.15));
	}
}

/* At 20,000 a second, 200 fall due in a stall of 10 ms. That is 5% of the run's 4,000. */
TEST(a_stall_is_in_the_latency_of_all_that_fell_due_in_it)
{
	json_t *point = NULL;

	for (int seed = 1;
	     seed < 20 && json_number_at(point, "counters.stalls") != 1; seed++)
		point = json_at(
			simulate(xasprintf(
				ONE_SERVER
				"--workers 2 --rate 20k --stall 0.00025:10ms --duration 200ms --warmup 0 --seed %d",
				seed)),
			"0");
	ASSERT_EQ(1, json_number_at(point, "counters.stalls"));
	EXPECT_TRUE(is_near(point, "latency_ns.max", 10e6, 0.03));
	/* The worst 1% are the first 40 of them, which drain at five times the rate. */
	EXPECT_TRUE(is_near(point, "latency_ns.p99", 8.4e6, 0.1));
	EXPECT_TRUE(is_near(point, "latency_ns.p50", 10e3, 0.15));
}

TEST(a_stall_at_the_end_hides_nothing)
{
	json_t *point = json_at(
		simulate(
			ONE_SERVER
			"--workers 1 --rate 20k --stall 1:100ms --duration 50ms --warmup 0"),
		"0");

	EXPECT_FALSE(is_sustained(point));
	EXPECT_TRUE(is_near(point, "counters.backlog", 1000, 0.05));
	EXPECT_TRUE(is_near(point, "latency_ns.p50", 75e6, 0.05));
}

TEST(more_than_saturation_is_not_sustained)
{
	json_t *points = simulate(
		ONE_SERVER "--workers 4 --rate 90%,110% --duration 200ms");

	EXPECT_TRUE(is_sustained(json_at(points, "0")));
	EXPECT_FALSE(is_sustained(json_at(points, "1")));
}

TEST(a_share_is_of_the_baseline_or_else_of_the_lock)
{
	json_t *own = simulate(
		"--lock ticket,none --workers 8 --hold 5us --writes 100 --rate 50% --duration 20ms");
	json_t *common = simulate(
		"--lock none --baseline ticket --workers 8 --hold 5us --writes 100 --rate 50% --duration 20ms --repeat 3");

	EXPECT_GT(json_number_at(own, "1.offered.ops_per_sec"),
		  4 * json_number_at(own, "0.offered.ops_per_sec"));
	EXPECT_TRUE(json_equal(json_at(common, "0.offered"),
			       json_at(common, "1.offered")));
	EXPECT_STREQ("ticket",
		     json_string_at(common, "0.offered.saturation.lock"));
	EXPECT_STREQ("50%", json_string_at(common, "0.params.rate"));
	/* Both keep up, so only their latencies differ. */
	EXPECT_TRUE(is_near(common, "0.ratio.median", 1, 0.01));
	EXPECT_LT(json_number_at(common, "0.latency_ratio.median"), 0.8);
}

TEST(the_verdict_is_on_latency)
{
	json_t *points = simulate(
		"--lock none --baseline ticket --workers 8 --hold 10us --writes 100 --rate 70k --duration 50ms --repeat 5");

	EXPECT_STREQ("faster", json_string_at(points, "0.verdict"));
}

/* Property: whatever the rate, the seed and the scenario, the count is Poisson's. */
TEST(operations_come_at_the_rate)
{
	static const char *const loads[] = {
		"micro",
		"micro --isolation preempt --window 1ms",
		"micro --cpus 0",
		"snapshot",
		"buffers",
		"pgbench --think 1us",
		"replay --trace pg18-select-only",
	};
	uint64_t random = 20;

	for (size_t i = 0; i < 2 * ARRAY_SIZE(loads); i++) {
		unsigned int rate = 2000 + random_next(&random) % 20000;
		json_t *point = json_at(
			simulate(xasprintf(
				"%s --workers 4 --rate %u --duration 50ms --seed %zu",
				loads[i / 2], rate, i)),
			"0");

		EXPECT_TRUE(is_sustained(point));
		EXPECT_TRUE(is_near(point, "counters.ops", rate / 20.0,
				    4 / sqrt(rate / 20.0)));
	}
}

TEST(cpu_time_has_the_spinning_but_not_the_idling)
{
	json_t *busy = simulate(ONE_SERVER "--workers 8 --duration 20ms");
	json_t *idle =
		simulate(ONE_SERVER "--workers 8 --duration 50ms --rate 1k");

	EXPECT_TRUE(is_near(busy, "0.cpu_ns_per_op", 8 * 10e3, 0.05));
	EXPECT_TRUE(is_near(idle, "0.cpu_ns_per_op", 10e3, 0.05));
}

/* Little's law, for short operations and for those that are all sampled. */
TEST(without_a_rate_latency_is_of_whole_operations)
{
	json_t *points = simulate(
		       "--lock ticket --workers 4 --hold 1us --think 2us,50us --duration 20ms"),
	       *point;
	size_t i;

	ASSERT_EQ(2, json_array_size(points));
	json_array_foreach(points, i, point) {
		EXPECT_TRUE(json_is_null(json_object_get(point, "offered")));
		EXPECT_TRUE(is_near(point, "latency_ns.mean",
				    4e9 / json_number_at(point,
							 "ops_per_sec.median"),
				    0.05));
		EXPECT_EQ(20, json_array_size(
				      json_at(point,
					      "runs.0.interval_ops_per_sec")));
		EXPECT_TRUE(is_near(point, "runs.0.interval_ops_per_sec.10",
				    json_number_at(point, "ops_per_sec.median"),
				    0.1));
	}
}

TEST(workers_that_wait_for_a_cpu_lose_no_arrivals)
{
	json_t *points = simulate(
		       "--cpus 0 --workers 16 --isolation none,cooperative "
		       "--hold 10us --rate 1G --duration 20ms --warmup 0"),
	       *point;
	size_t i;

	ASSERT_EQ(2, json_array_size(points));
	json_array_foreach(points, i, point)
		EXPECT_TRUE(is_near(point, "latency_ns.samples", 20e6, 0.01));
}

TEST(two_that_fall_behind_get_no_verdict)
{
	json_t *points = simulate(
		ONE_SERVER
		"--baseline none --workers 4 --rate 1G --duration 5ms --repeat 3");

	EXPECT_STREQ("unclear", json_string_at(points, "0.verdict"));
	EXPECT_STREQ("not-sustained",
		     json_string_at(points, "0.verdict_cause"));
}

TEST(unequal_rates_get_no_verdict)
{
	json_t *comparison = command_json(
		SIM ONE_SERVER
		"--lock ticket,none --workers 4 --rate 50% --duration 20ms --repeat 3 | "
		"lwscale compare /dev/stdin --lock ticket=none --format json");

	EXPECT_STREQ("unclear",
		     json_string_at(comparison, "comparisons.0.verdict"));
	EXPECT_NE(NULL, strstr(json_string_at(comparison,
					      "comparisons.0.verdict_cause"),
			       "unequal-rates"));
}

TEST(bad_rates_are_refused)
{
	EXPECT_TRUE(command_refused(SIM "--rate fast", 2, "such as 200k"));
	EXPECT_TRUE(command_refused(SIM "--rate 1,000", 2, "not 1,000"));
	EXPECT_TRUE(command_refused(SIM "--rate 0.5", 2, "whole number"));
	EXPECT_TRUE(command_refused(SIM "--rate 0%", 2, "0.0001% to 1000%"));
	EXPECT_TRUE(command_refused(SIM "--rate 101G", 2, "0 to 100G"));
}

TEST_HARNESS_MAIN
