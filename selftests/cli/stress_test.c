// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale stress: its results, its refusals, and its processes. */
#include <glob.h>
#include <kselftest_harness.h>
#include <sys/prctl.h>

#include "lib/command.h"
#include "userspace/cli/catalog/catalog.h"
#include "userspace/common/text.h"

/* Hundreds of forks take longer than the usual limit under the memory checks. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

#define STRESS "lwscale stress --repeat 1 "
#define QUICK_STRESS STRESS "--duration 50ms --format json "
#define ENDLESS_STRESS STRESS "--duration 1h "

TEST(every_lock_of_ours_survives)
{
	json_t *result = command_json(
		QUICK_STRESS
		"--lock all --workers 4 --writes 50 --hold 100us --mix --kill=25");
	double owner_deaths = 0;
	struct lwscale *lws;
	size_t count = 0;

	ASSERT_NE(NULL, result);
	ASSERT_EQ(0, lwscale_open("kernel", &lws));
	for_each_entry(lock, lws, LWSCALE_TABLE_LOCKS, 0) {
		json_t *point;

		if (!lock_is_ours(lock))
			continue;
		point = json_array_get(json_at(result, "results"), count++);
		ASSERT_NE(NULL, point);
		EXPECT_STREQ(lock->name, json_string_at(point, "lock"));
		EXPECT_TRUE(json_is_true(json_at(point, "params.mix")));
		EXPECT_TRUE(json_number_at(point, "violations") == 0);
		EXPECT_TRUE(json_number_at(point, "counters.kills") >= 25);
		owner_deaths += json_number_at(point, "counters.owner_deaths");
	}
	EXPECT_EQ(count, json_array_size(json_at(result, "results")));
	EXPECT_TRUE(owner_deaths > 0);
}

TEST(the_result_is_that_of_a_run)
{
	json_t *result = command_json(
		QUICK_STRESS "--duration 300ms --workers 3 --baseline lw-xadd");
	json_t *run = command_json(QUICK_RUN "--format json");
	json_t *point = json_at(result, "results.0"), *value;
	double ops = json_number_at(point, "counters.ops");
	double acquired = json_number_at(point, "counters.acquired");
	const char *key;

	ASSERT_NE(NULL, point);
	ASSERT_NE(NULL, run);
	json_object_foreach(json_at(run, "results.0"), key, value)
		EXPECT_NE(NULL, json_object_get(point, key));
	EXPECT_STREQ("stress", json_string_at(point, "scenario"));
	EXPECT_STREQ("none", json_string_at(point, "isolation"));
	EXPECT_STREQ("lock", json_string_at(point, "breakdown.0.class"));
	EXPECT_TRUE(json_is_true(json_at(point, "verify")));
	EXPECT_TRUE(json_equal(json_at(point, "params"),
			       json_pack("{si,si,si,si,sb}", "writes", 10,
					 "hold_ns", 0, "think_ns", 0, "kill", 0,
					 "mix", 0)));
	EXPECT_TRUE(
		json_equal(json_at(point, "counters.kills"), json_integer(0)));
	EXPECT_TRUE(json_equal(json_at(point, "counters.owner_deaths"),
			       json_integer(0)));
	EXPECT_TRUE(json_is_null(json_object_get(point, "preemptions")));
	EXPECT_TRUE(json_number_at(point, "ratio.median") > 0);
	EXPECT_EQ(3, json_array_size(json_at(point, "runs.0.worker_ops")));
	/* The clients count one, and the module the other. */
	EXPECT_TRUE(ops > 0 && ops <= acquired && acquired <= ops + 3);
}

TEST(the_table_shows_kills)
{
	struct command command;

	EXPECT_EQ(0, command_run(&command, STRESS
				 "--duration 10ms --workers 1,2 --kill"));
	EXPECT_NE(NULL, strstr(command.out, "OWNER-DEATHS"));
	EXPECT_NE(NULL, strstr(command.err, "one worker"));
}

TEST(bad_input)
{
	static const char *const cases[][2] = {
		{ "--lock none", "own locks" },
		{ "--baseline pthread-rwlock", "own locks" },
		{ "--lock lw-cass", "lw-cas" },
		{ "--workers 4097", "from 1 to 4096" },
		{ "--kill=many", "--kill" },
		{ "--mix=1", "takes no value" },
		{ "--hold 2s", "--hold" },
		{ "--isolation irq", "unknown option" },
		{ "micro", "unexpected argument" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(command_refused(xasprintf(STRESS "%s", cases[i][0]),
					    2, cases[i][1]));
}

/* Not every kernel lists a task's children. Returns 0 if there is none. */
static pid_t child_of(pid_t parent)
{
	pid_t child = 0;
	glob_t tasks;

	if (glob("/proc/[0-9]*/stat", 0, NULL, &tasks))
		abort();
	for (size_t i = 0; i < tasks.gl_pathc && !child; i++) {
		char *stat = lws_read_text(tasks.gl_pathv[i]);

		/* PID (NAME) STATE PARENT */
		if (stat && strtol(strrchr(stat, ')') + 4, NULL, 10) == parent)
			child = (pid_t)strtol(stat, NULL, 10);
		free(stat);
	}
	globfree(&tasks);
	return child;
}

/* Returns one of its children, once it has any. */
static pid_t await_client(const struct command *command)
{
	pid_t client;

	while (!(client = child_of(command->pid)))
		usleep(10000);
	return client;
}

TEST(ctrl_c_leaves_no_client)
{
	struct command command;

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	command_start(&command, ENDLESS_STRESS "--workers 16 --hold 1s --kill");
	await_client(&command);
	kill(command.pid, SIGINT);
	EXPECT_EQ(1, command_finish(&command));
	EXPECT_NE(NULL, strstr(command.err, "interrupted"));
	EXPECT_EQ(-1, waitpid(-1, NULL, WNOHANG));
}

TEST(clients_die_with_the_command)
{
	struct command command;
	int orphans = 0;

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	command_start(&command, ENDLESS_STRESS "--workers 4");
	await_client(&command);
	kill(command.pid, SIGKILL);
	command_finish(&command);
	while (wait(NULL) > 0)
		orphans++;
	EXPECT_LT(0, orphans);
}

TEST(a_kill_from_outside_is_no_violation)
{
	struct command command;

	command_start(&command,
		      ENDLESS_STRESS "--workers 2 --writes 100 --hold 1ms");
	kill(await_client(&command), SIGKILL);
	EXPECT_EQ(1, command_finish(&command));
	EXPECT_NE(NULL, strstr(command.err, "did not send"));
}

/* A client that never comes back looks the same, whatever keeps it. */
TEST(a_hang_is_reported)
{
	struct command command;
	pid_t client;

	command_start(&command, ENDLESS_STRESS "--workers 1");
	client = await_client(&command);
	kill(client, SIGSTOP);
	EXPECT_EQ(1, command_finish(&command));
	EXPECT_NE(NULL, strstr(command.err, "the lock hangs"));
	EXPECT_EQ(-1, kill(client, 0));
}

TEST_HARNESS_MAIN
