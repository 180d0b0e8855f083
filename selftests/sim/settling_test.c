// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Measured time is the steady state. The simulator is exact, so its rates are known answers. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"

#define SIM "lwscale run --backend sim --format json --repeat 1 "

static json_t *simulate(const char *options)
{
	return json_at(command_json(xasprintf(SIM "%s", options)), "results.0");
}

static bool is_within(const json_t *point, const char *path, double low,
		      double high)
{
	double value = json_number_at(point, path);

	printf("# %s is %g\n", path, value);
	return value >= low && value <= high;
}

static bool is_unsettled(const json_t *point)
{
	return strstr(json_dumps(json_at(point, "disturbed"), 0), "unsettled");
}

TEST(a_lock_that_changes_state_is_measured_after_that)
{
	json_t *point = simulate("--lock lw-tas --writes 1");

	EXPECT_TRUE(is_within(point, "ops_per_sec.median", 11e6, 15e6));
	EXPECT_FALSE(is_unsettled(point));
	EXPECT_TRUE(is_unsettled(
		simulate("--lock lw-tas --writes 1 --duration 5ms")));
	EXPECT_TRUE(is_unsettled(
		simulate("--lock lw-tas --writes 1 --duration 50ms")));
}

#define STALLS "--workers 8 --think 2us --writes 10 --stall 0.0001:10ms "

TEST(rare_stalls_are_waited_for)
{
	json_t *point = simulate(STALLS);

	EXPECT_TRUE(is_within(point, "ops_per_sec.median", 0.65e6, 0.95e6));
	EXPECT_FALSE(is_unsettled(point));
	point = simulate(STALLS "--duration 200us");
	EXPECT_TRUE(is_within(point, "counters.stalls", 0, 0));
	EXPECT_TRUE(is_unsettled(point));
}

TEST(time_slices_are_waited_for)
{
	EXPECT_TRUE(is_unsettled(
		simulate("--cpus 0 --workers 2 --think 1us --duration 500us")));
	EXPECT_FALSE(is_unsettled(
		simulate("--cpus 0 --workers 2 --think 1us --duration 100ms")));
}

/* In step, the 96 would queue for milliseconds at the start of each window. */
TEST(workers_do_not_start_in_step)
{
	static const char *const starts[] = { "", "--warmup 0",
					      "--isolation preempt",
					      "--isolation irq" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		json_t *point = simulate(xasprintf(
			"--machine epyc-2s-192 --workers 96 --writes 20 --hold 500ns --think 400us --duration 40ms %s",
			starts[i]));

		EXPECT_TRUE(is_within(point, "wait_ns.shared.p99", 100, 80e3));
		EXPECT_TRUE(
			is_within(point, "ops_per_sec.median", 233e3, 243e3));
	}
}

TEST(a_wait_that_began_in_the_warmup_counts)
{
	json_t *point = simulate(
		"--lock lw-xadd --workers 16 --writers 1 --hold 5us --warmup 5ms --duration 2ms");

	EXPECT_TRUE(is_within(point, "min_share", 0, 0));
	EXPECT_TRUE(is_within(point, "wait_ns.exclusive.max", 2e6, 2.2e6));
}

TEST(the_warmup_is_in_no_count)
{
	json_t *point = simulate(
		"snapshot --workers 8 --writes 100 --warmup 20ms --duration 2ms");
	json_t *intervals = json_at(point, "runs.0.interval_ops"), *item;
	double ops = json_number_at(point, "counters.ops"), sum = 0;
	size_t i;

	json_array_foreach(intervals, i, item)
		sum += json_number_value(item);
	EXPECT_EQ(20, i);
	EXPECT_TRUE(ops > 0 && sum == ops);
	EXPECT_TRUE(is_within(point, "counters.acquired", 3 * ops, 3 * ops));
	EXPECT_TRUE(is_within(point, "counters.elapsed_ns", 2e6, 2.1e6));
	EXPECT_TRUE(is_within(point, "counters.wait_ns", 1,
			      8 * 2e6 + json_number_at(point,
						       "counters.drain_ns")));
}

TEST(no_share_passes_the_whole)
{
	json_t *point = simulate("--workers 64 --duration 100us");

	EXPECT_TRUE(is_within(point, "lines.0.wait_share", 0.5, 1));
	point = simulate("--lock lw-tas --duration 20ms --warmup 400ms");
	EXPECT_TRUE(is_within(point, "classes.0.wait_share", 0.95, 1));
}

TEST(points_that_took_different_times_still_match)
{
	struct command command;
	json_t *result;

	command_enter_scratch();
	for (int i = 0; i < 2; i++)
		command_run(
			&command,
			xasprintf(
				"lwscale run --backend sim --lock tas,none --workers 4 --hold 1us -o %d.json",
				i));
	result = json_load_file("0.json", 0, NULL);
	EXPECT_NE(json_number_at(result, "results.0.duration_ns"),
		  json_number_at(result, "results.1.duration_ns"));
	EXPECT_EQ(0,
		  command_run(
			  &command,
			  "lwscale compare 0.json 1.json --fail-on-regression"));
	EXPECT_EQ(0, command_run(&command,
				 "lwscale compare 0.json --lock tas=none"));
	EXPECT_NE(NULL, strstr(command.out, "1 faster"));
	command_leave_scratch();
}

/* The points that it keeps are those of the full run, less two repeats. */
TEST(quick_drops_points_and_shortens_none)
{
	const char *study = "lwscale study a.ini --backend sim --format json";
	struct command command;
	json_t *full, *quick;

	command_enter_scratch();
	command_run(
		&command,
		"printf '[study]\nworkers=1,2,3\nthink=100us\n"
		"[check a]\nclaim=a\nof.workers=max\nover.workers=min\nexpect=above 2.9\n' >a.ini");
	full = command_json(study);
	quick = command_json(xasprintf("%s --quick", study));
	command_leave_scratch();
	EXPECT_EQ(3, json_array_size(json_at(full, "results")));
	EXPECT_EQ(2, json_array_size(json_at(quick, "results")));
	EXPECT_TRUE(json_equal(json_at(full, "results.2.runs.2"),
			       json_at(quick, "results.1.runs.2")));
	EXPECT_STREQ("shows", json_string_at(quick, "study.checks.0.verdict"));
}

TEST_HARNESS_MAIN
