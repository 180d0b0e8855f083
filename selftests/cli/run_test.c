// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale run from end to end, on the back end under test. */
#include <kselftest_harness.h>
#include <sched.h>

#include "lib/command.h"
#include "lib/runs.h"
#include "userspace/cli/base/base.h"

/* For more workers than CPUs, which the uml guest's default does not allow. */
#define SHARING_CPUS                                   \
	"$([ \"$LWSCALE_TEST_BACKEND\" = kernel ] && " \
	"echo --isolation cooperative) "

static const char *default_isolation(void)
{
	if (!command_on_kernel())
		return "none";
	return kernel_is_uml() ? "preempt" : "cooperative";
}

static void check_point(struct __test_metadata *_metadata, const json_t *point)
{
	double workers = json_number_at(point, "workers"), all_ops = 0,
	       all_ns = 0;
	json_t *runs = json_at(point, "runs"), *run, *ops;
	size_t i, j;

	EXPECT_EQ(2, json_array_size(runs));
	json_array_foreach(runs, i, run) {
		json_t *worker_ops = json_at(run, "worker_ops");
		double sum = 0;

		EXPECT_TRUE(json_array_size(worker_ops) == workers);
		json_array_foreach(worker_ops, j, ops)
			sum += json_number_value(ops);
		EXPECT_TRUE(sum == json_number_at(run, "ops"));
		EXPECT_TRUE(sum ==
			    json_number_at(run, "acquired.shared") +
				    json_number_at(run, "acquired.exclusive"));
		all_ops += sum;
		all_ns += json_number_at(run, "elapsed_ns");
	}
	EXPECT_TRUE(all_ns == json_number_at(point, "counters.elapsed_ns"));
	EXPECT_TRUE(all_ops == json_number_at(point, "counters.acquired"));
	EXPECT_TRUE(json_number_at(point, "ops_per_sec.low") <=
		    json_number_at(point, "ops_per_sec.median"));
	EXPECT_TRUE(json_number_at(point, "ops_per_sec.high") >=
		    json_number_at(point, "ops_per_sec.median"));
	EXPECT_TRUE(json_number_at(point, "ops_per_sec.confidence") == 0.5);
	EXPECT_TRUE(json_number_at(point, "min_share") <= 1);
	EXPECT_TRUE(json_number_at(point, "preemptions") >= 0);
	EXPECT_TRUE(json_number_at(point, "params.writes") == 12.5);
	EXPECT_TRUE(json_number_at(point, "params.hold_ns") == 1000);
	EXPECT_TRUE(json_is_null(json_at(point, "violations")));
	EXPECT_EQ(!command_on_kernel(),
		  json_is_null(json_at(point, "holder_preemptions")));
}

TEST(json_result)
{
	json_t *result = command_json(
		QUICK_RUN
		"--repeat 2 --workers 1,2 --baseline none --writes 12.5 --hold '1 us' --format json");
	json_t *points = json_at(result, "results"), *point;
	size_t i;

	ASSERT_EQ(4, json_array_size(points));
	EXPECT_TRUE(json_number_at(result, "format") == 1);
	EXPECT_TRUE(json_is_false(json_at(result, "interrupted")));
	EXPECT_TRUE(json_is_string(json_at(result, "environment.kernel")));
	EXPECT_NE(NULL, json_at(result, "environment.cpu"));
	EXPECT_NE(NULL, json_at(result, "environment.preemption"));
	EXPECT_NE(NULL, strstr(json_string_at(result, "environment.command"),
			       " --hold '1 us' "));
	EXPECT_EQ(command_on_kernel(),
		  json_is_string(
			  json_at(result, "environment.module_version")));

	json_array_foreach(points, i, point) {
		check_point(_metadata, point);
		EXPECT_STREQ(i % 2 ? "none" : "lw-cas",
			     json_string_at(point, "lock"));
		EXPECT_STREQ(default_isolation(),
			     json_string_at(point, "isolation"));
		EXPECT_TRUE(json_equal(json_at(point, "runs.1.seed"),
				       json_at(points, "0.runs.1.seed")));
	}
	EXPECT_TRUE(json_number_at(points, "1.ratio.median") == 1);
	/* Alone, a worker never waits; and the waits of "none" are not counted. */
	EXPECT_TRUE(json_is_null(json_at(points, "0.wait_ns.shared.max")));
	EXPECT_TRUE(json_number_at(points, "0.counters.contended") == 0);
	EXPECT_TRUE(json_is_null(json_at(points, "1.counters.contended")));
}

TEST(csv_and_table)
{
	struct names lines, header, row;
	struct command command;

	ASSERT_EQ(
		0,
		command_run(
			&command, QUICK_RUN
			"--workers 1 --zipf 0.5 --lock-count 200 --format csv"));
	lines = names_split(command.out, '\n');
	ASSERT_EQ(3, lines.count);
	header = names_split(lines.words[0], ',');
	row = names_split(lines.words[1], ',');
	ASSERT_GE(names_find(&header, "zipf"), 0);
	ASSERT_GE(names_find(&header, "ops_per_sec_low"), 0);
	ASSERT_GE(names_find(&header, "timing"), 0);
	/* An empty word would be found in any table. */
	EXPECT_STRNE("", row.words[names_find(&header, "timing")]);
	EXPECT_STREQ("0.5", row.words[names_find(&header, "zipf")]);
	EXPECT_STREQ("", row.words[names_find(&header, "ops_per_sec_low")]);

	ASSERT_EQ(0, command_run(&command, QUICK_RUN
				 "--think 0,1us --mem-node interleave"));
	EXPECT_NE(NULL, strstr(command.out,
			       row.words[names_find(&header, "timing")]));
	EXPECT_NE(NULL, strstr(command.out, "\nTHINK "));
	EXPECT_NE(NULL, strstr(command.out, "mem-node interleave"));
}

TEST(cpus_start_from_the_inherited_mask)
{
	cpu_set_t mask;
	int first = 0, last = CPU_SETSIZE - 1;
	json_t *result;

	ASSERT_EQ(0, sched_getaffinity(0, sizeof(mask), &mask));
	while (!CPU_ISSET(first, &mask))
		first++;
	while (!CPU_ISSET(last, &mask))
		last--;
	ASSERT_TRUE(pin_to(last));

	result = command_json(QUICK_RUN "--format json");
	EXPECT_TRUE(json_number_at(result, "results.0.workers") == 1);
	EXPECT_TRUE(json_number_at(result, "results.0.cpus.0") == last);
	result = command_json(xasprintf(QUICK_RUN SHARING_CPUS
					"--format json --workers 2 --cpus %d",
					first));
	EXPECT_TRUE(json_number_at(result, "results.0.cpus.1") == first);
}

TEST(verify)
{
	struct command command;

	/* A stalled holder lets the other in, even on a single CPU. */
	EXPECT_EQ(
		3,
		command_run(
			&command, RUN
			"--verify --lock none --workers 2 --writes 100 "
			"--isolation none --stall 0.5:100us --duration 100ms --repeat 3"));
	EXPECT_NE(NULL, strstr(command.out, "VIOLATIONS"));
	EXPECT_NE(NULL, strstr(command.err, "mutual exclusion was broken"));

	EXPECT_EQ(0, command_run(&command,
				 QUICK_RUN "--verify --workers 1 --writes 0"));
	EXPECT_NE(NULL, strstr(command.err, "one worker"));
	EXPECT_NE(NULL, strstr(command.err, "no worker writes"));
}

TEST(a_bad_point_stops_the_sweep_before_it_starts)
{
	EXPECT_TRUE(command_refused(
		RUN SHARING_CPUS
		"--duration 1h --lock all --workers 4,1 --writers 2",
		2, "--workers 1"));
}

TEST(ctrl_c_keeps_the_finished_repeats)
{
	struct command command;
	json_t *result;

	command_start(
		&command, RUN SHARING_CPUS
		"--workers 1,3 --duration 50ms --repeat 9999 --format json");
	ASSERT_TRUE(command_await_workers(&command, 3));
	kill(command.pid, SIGINT);
	EXPECT_EQ(1, command_finish(&command));
	EXPECT_NE(NULL, strstr(command.err, "interrupted"));

	result = json_loads(command.out, 0, NULL);
	EXPECT_TRUE(json_is_true(json_at(result, "interrupted")));
	EXPECT_TRUE(json_is_true(json_at(result, "results.0.interrupted")));
	EXPECT_TRUE(json_number_at(result, "results.0.repeats") ==
		    json_array_size(json_at(result, "results.0.runs")));
}

TEST(ctrl_c_ends_an_hour_long_run)
{
	struct command command;

	command_start(&command, RUN SHARING_CPUS
		      "--workers 64 --writes 50 --duration 1h --warmup 0");
	ASSERT_TRUE(command_await_workers(&command, 64));
	kill(command.pid, SIGINT);
	EXPECT_EQ(1, command_finish(&command));
	EXPECT_STREQ("", command.out);
}

TEST(a_suspended_repeat_is_redone)
{
	struct command command;
	bool caught = false;
	json_t *result;

	command_start(&command, RUN
		      "--workers 2 --duration 300ms --repeat 3 --format json");
	while (!caught) {
		ASSERT_TRUE(command_await_workers(&command, 2));
		kill(command.pid, SIGSTOP);
		ASSERT_EQ(command.pid, waitpid(command.pid, NULL, WUNTRACED));
		caught = command_workers(&command);
		kill(command.pid, SIGCONT);
	}
	EXPECT_EQ(0, command_finish(&command));
	EXPECT_NE(NULL, strstr(command.err, "redoing"));
	result = json_loads(command.out, 0, NULL);
	EXPECT_EQ(3, json_array_size(json_at(result, "results.0.runs")));
}

TEST_HARNESS_MAIN
