// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Help, and the bad input that the command refuses whatever the back end. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "uapi/lwscale.h"
#include "userspace/cli/base/base.h"

TEST(bad_input_exits_with_2)
{
	static const char *const cases[][2] = {
		{ "lwscale", "Usage" },
		{ "lwscale rnu", "did you mean 'run'" },
		{ "lwscale --lock tas", "expected a command" },
		{ "lwscale list --format csv", "table, json" },
		{ "lwscale list locks", "unexpected argument" },
		{ "lwscale stats --watch 5", "unit" },
		{ "lwscale stats --wach", "did you mean '--watch'" },
		{ "lwscale run --backend nativ", "did you mean 'native'" },
		{ "lwscale run --hold 5", "unit" },
		{ RUN "mikro", "did you mean 'micro'" },
		{ RUN "micro micro", "unexpected argument" },
		{ RUN "--wrokers 2", "did you mean '--workers'" },
		{ RUN "--write 2", "did you mean '--writes'" },
		{ RUN "--verfy --lock tas", "did you mean '--verify'" },
		{ RUN "-x", "unknown option '-x'" },
		{ RUN "--verify=no", "takes no value" },
		{ RUN "--lock", "needs a value" },
		{ RUN "--hold --verify", "needs a value" },
		{ RUN "-o ''", "needs a value" },
		{ RUN "--lock lw-csa", "did you mean 'lw-cas'" },
		{ RUN "--lock tas,", "empty item" },
		{ RUN "--baseline zzzzzz", "choose from" },
		{ RUN "--baseline tas,lw-cas", "one lock" },
		{ RUN "--workers 0", "from 1 to 4096" },
		{ RUN "--workers 4097", "from 1 to 4096" },
		{ RUN "--workers -1", "negative" },
		{ RUN "--workers 2y", "whole number" },
		{ RUN "--workers 1,,2", "empty item" },
		{ RUN "--writes 101", "to 100%" },
		{ RUN "--hold 1parsec", "unit" },
		{ RUN "--hold 99999999999999999999s", "too large" },
		{ RUN "--stall 0.1", "a probability and a time" },
		{ RUN "--stall 2:1us", "from 0 to 1" },
		{ RUN "--stall 1%:1h", "must be from" },
		{ RUN "--duration 0", "must be from" },
		{ RUN "--duration 61min", "to 1h" },
		{ RUN "--duration 1s,2s", "not a list" },
		{ RUN "--repeat 0", "must be from" },
		{ RUN "--seed x", "whole number" },
		{ RUN "--isolation preemt", "did you mean 'preempt'" },
		{ RUN "--isolation preempt", "does not offer" },
		{ RUN "--window 1ms", "needs --isolation" },
		{ RUN "--placement zzzzzz", "compact, spread, cores" },
		{ RUN "--cpus 1-0", "rising" },
		{ RUN "--cpus 0,", "rising" },
		{ RUN "--cpus 99999", "offline" },
		{ RUN "--mem-node 999", "no NUMA node 999" },
		{ RUN "--mem-node all", "'interleave'" },
		{ RUN "--format xml", "unknown format" },
		{ RUN "-o /", "Is a directory" },
		{ RUN "-o /nonexistent/x", "No such file" },
		{ RUN "--workers $(seq -s, 101) --lock-count $(seq -s, 100)",
		  "10100 points" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(command_refused(cases[i][0], 2, cases[i][1]));
}

TEST(help_and_version)
{
	static const char *const cases[][2] = {
		{ "lwscale --version", "lwscale " LWSCALE_VERSION "\n" },
		{ "lwscale help", "stats" },
		{ "lwscale -h", "stats" },
		{ "lwscale help run", "--baseline LOCK" },
		{ "lwscale run --help", "--lock-count N" },
		{ "lwscale list -h", "--format" },
		{ "lwscale stats --help", "--watch" },
	};
	struct command command;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(0, command_run(&command, cases[i][0]));
		EXPECT_NE(NULL, strstr(command.out, cases[i][1]));
		EXPECT_STREQ("", command.err);
	}
}

TEST(help_names_sim_only_where_it_runs)
{
	struct command command;

	ASSERT_EQ(0, command_run(&command, "lwscale run --help"));
	EXPECT_NE(NULL, strstr(command.out, " sim"));
	ASSERT_EQ(0, command_run(&command, "lwscale stress --help"));
	EXPECT_EQ(NULL, strstr(command.out, " sim"));
}

TEST(without_the_module)
{
	json_t *list;

	if (!access("/sys/module/lwscale", F_OK))
		SKIP(return, "the module is loaded");
	EXPECT_TRUE(command_refused("lwscale run", 1, "insmod"));
	EXPECT_TRUE(command_refused("lwscale run", 1, "--backend native"));
	EXPECT_TRUE(command_refused("lwscale stats --watch", 1, "insmod"));

	list = command_json("lwscale list --format json");
	EXPECT_TRUE(json_is_false(json_at(list, "backends.0.available")));
	EXPECT_STREQ("kernel", json_string_at(list, "locks.0.backends.0"));
	EXPECT_STREQ("native", json_string_at(list, "locks.0.backends.1"));
	EXPECT_STREQ("micro", json_string_at(list, "scenarios.0.name"));
}

TEST(threads_that_cannot_start)
{
#ifdef __SANITIZE_ADDRESS__
	SKIP(return, "ASan cannot start with so little address space");
#endif
	EXPECT_TRUE(command_refused("prlimit --as=500000000 " RUN
				    "--workers 4096",
				    1, "cannot start worker"));
}

TEST_HARNESS_MAIN
