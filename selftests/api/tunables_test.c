// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A lock's tunables, through the library and as options, on the back end under test. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"
#include "userspace/lib/liblwscale.h"

static int check(const char *scenario, const char *lock,
		 struct lwscale_arg *args, uint32_t count)
{
	struct lwscale_spec spec = {
		.size = sizeof(spec),
		.scenario = scenario,
		.lock = lock,
		.workers = 1,
		.duration_ns = 1000000,
		.args = args,
		.nr_args = count,
	};
	struct lwscale *lws;
	int err = lwscale_open(command_on_kernel() ? "kernel" : "native", &lws);

	if (!err)
		err = lwscale_check(lws, &spec);
	lwscale_close(lws);
	return err;
}

TEST(only_a_run_with_the_lock_takes_its_tunable)
{
	struct lwscale_arg args[] = { { "spins", 1000 }, { "spins", 1 } };

	EXPECT_EQ(0, check("micro", "lw-cas+spin", args, 1));
	EXPECT_EQ(-ENOENT, check("micro", "lw-cas", args, 1));
	EXPECT_STREQ(
		"spins is a tunable of lw-cas+spin, which this run does not use",
		lwscale_error());
	EXPECT_EQ(-EINVAL, check("micro", "lw-cas+spin", args, 2));
	EXPECT_STREQ("spins is set twice", lwscale_error());
	args[0].value++;
	EXPECT_EQ(-EINVAL, check("micro", "lw-cas+spin", args, 1));
	EXPECT_STREQ("spins is 1001; it must be 0 to 1000", lwscale_error());
}

/* Every holder sleeps, so a waiter uses up all its spins. */
TEST(the_value_reaches_the_lock)
{
	json_t *result = command_json(
		RUN
		"--lock lw-cas+spin --spins 0,1000 --isolation none --workers 4 --writes 100 --stall 1:200us "
		"--duration 100ms --repeat 1 --format json");

	ASSERT_NE(NULL, result);
	ASSERT_TRUE(json_number_at(result, "results.1.counters.contended") > 0);
	EXPECT_TRUE(json_number_at(result, "results.1.counters.spins") >= 1000);
	EXPECT_EQ(1000, json_number_at(result, "results.1.tunables.spins"));
}

TEST(a_lock_without_it_runs_once_and_is_the_baseline_of_all)
{
	json_t *result = command_json(
		QUICK_RUN
		"--lock lw-cas+spin --baseline lw-cas --spins 0,7,100 --workers 1 --format json");
	static const int spins[] = { 0, -1, 7, 100 };

	ASSERT_NE(NULL, result);
	ASSERT_EQ(ARRAY_SIZE(spins),
		  json_array_size(json_at(result, "results")));
	for (size_t i = 0; i < ARRAY_SIZE(spins); i++) {
		json_t *point = json_array_get(json_at(result, "results"), i);

		EXPECT_STREQ(spins[i] < 0 ? "lw-cas" : "lw-cas+spin",
			     json_string_at(point, "lock"));
		EXPECT_EQ(spins[i],
			  json_at(point, "tunables.spins") ?
				  json_integer_value(
					  json_at(point, "tunables.spins")) :
				  -1);
		EXPECT_TRUE(json_is_number(json_at(point, "ratio.median")));
	}
	EXPECT_STREQ("count", json_string_at(result, "param_types.spins"));
	EXPECT_STREQ("bytes", json_string_at(result, "param_types.footprint"));
}

TEST(the_default_is_recorded_and_a_class_may_have_the_lock)
{
	json_t *plain = command_json(
		QUICK_RUN "--lock lw-cas+spin --workers 1 --format json");
	json_t *in_class = command_json(
		QUICK_RUN
		"snapshot --lock-for procarray=lw-cas+spin --spins 5 --workers 1 --format json");

	EXPECT_EQ(30, json_number_at(plain, "results.0.tunables.spins"));
	EXPECT_EQ(5, json_number_at(in_class, "results.0.tunables.spins"));
}

TEST(it_appears_only_with_its_lock)
{
	struct command command;

	EXPECT_TRUE(command_refused(
		RUN "--spins 5", 2,
		"--spins is a tunable of lw-cas+spin; add that to --lock"));
	EXPECT_TRUE(command_refused(RUN "--lock lw-cas+spin --spins 1001", 2,
				    "must be from 0 to 1000"));
	EXPECT_TRUE(command_refused(
		RUN "--lock lw-cas --baseline lw-cas+spin --spins 1,2", 2,
		"not one baseline"));
	command_run(&command, RUN "--help");
	EXPECT_EQ(NULL, strstr(command.out, "--spins"));
	command_run(&command, RUN "--lock lw-cas+spin --help");
	EXPECT_NE(NULL, strstr(command.out, "--spins N"));
	command_run(&command, QUICK_RUN "--workers 1");
	EXPECT_EQ(NULL, strcasestr(command.out, "spins"));
}

TEST_HARNESS_MAIN
