// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tunables, and the kinds of check in a study, where the simulator makes the answers exact. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"

#define SIM \
	"lwscale run --backend sim --duration 1ms --workers 8 --writes 50 --hold 100ns --think 1us "
#define HEAD "[study]\nbackend = sim\nduration = 1ms\nrepeat = 3\nworkers = 1\n"
#define CHECK "[check]\nclaim = c\n"

FIXTURE(checks){};

FIXTURE_SETUP(checks)
{
	command_enter_scratch();
}

FIXTURE_TEARDOWN(checks)
{
	command_leave_scratch();
}

static char *study_line(const char *text)
{
	FILE *file = must(fopen("s.ini", "we"));

	fputs(text, file);
	fclose(file);
	return "lwscale study s.ini --format json";
}

static json_t *checks_of(const char *text)
{
	return json_at(command_json(study_line(text)), "study.checks");
}

static bool says(const json_t *checks, const char *path, const char *words)
{
	return strstr(json_string_at(checks, path) ?: "", words);
}

TEST_F(checks, no_spins_is_lw_cas_and_more_spins_sleep_less)
{
	json_t *points = json_at(
		command_json(
			SIM
			"--lock lw-cas,lw-cas+spin --spins 0,1000 --format json"),
		"results");

	ASSERT_EQ(3, json_array_size(points));
	EXPECT_TRUE(json_equal(json_at(points, "0.counters"),
			       json_at(points, "1.counters")));
	EXPECT_TRUE(json_number_at(points, "2.counters.sleeps") <
		    json_number_at(points, "0.counters.sleeps") / 10);
}

TEST_F(checks, compare_and_report_tell_the_values_apart)
{
	struct command command;
	json_t *pairs;

	ASSERT_EQ(0,
		  command_run(
			  &command, SIM
			  "--lock lw-cas,lw-cas+spin --spins 0,1000 -o a.json"));
	pairs = json_at(
		command_json(
			"lwscale compare a.json --lock lw-cas=lw-cas+spin --format json"),
		"comparisons");
	ASSERT_EQ(2, json_array_size(pairs));
	EXPECT_TRUE(json_number_at(pairs, "0.ratio.median") == 1);
	EXPECT_EQ(1000, json_number_at(pairs, "1.settings.spins"));
	EXPECT_EQ(3,
		  json_array_size(json_at(
			  command_json(
				  "lwscale compare a.json a.json --format json"),
			  "comparisons")));
	command_run(&command, "lwscale report a.json");
	EXPECT_NE(NULL, strstr(command.out, "\nlw-cas+spin, spins 1000: "));
}

TEST_F(checks, a_study_sweeps_a_tunable)
{
	json_t *checks = checks_of(
		HEAD
		"lock = lw-cas+spin\nbaseline = lw-cas\nspins = 0, 9\n" CHECK
		"over.lock = baseline\nexpect = between 0.99 and 1.01");

	ASSERT_EQ(2, json_array_size(checks));
	EXPECT_TRUE(
		says(checks, "1.detail",
		     "[--lock lw-cas+spin --spins 9] over [--lock lw-cas]"));
	EXPECT_STREQ("shows", json_string_at(checks, "1.verdict"));
}

TEST_F(checks, the_best_rival_has_the_best_median)
{
	json_t *checks = checks_of(
		HEAD "lock = lw-tas, none, lw-cas, tas\n" CHECK
		     "of.lock = lw-cas\nover.lock = best\nexpect = above 0.9");

	ASSERT_EQ(1, json_array_size(checks));
	EXPECT_TRUE(says(checks, "0.detail", "over [--lock none]"));
	EXPECT_STREQ("does not show", json_string_at(checks, "0.verdict"));
	EXPECT_TRUE(json_number_at(checks, "0.expected.low") == 0.9);
	EXPECT_TRUE(json_is_null(json_at(checks, "0.expected.high")));
}

TEST_F(checks, a_dip_is_measured_from_the_slower_neighbour)
{
	json_t *checks = checks_of(HEAD
				   "hold = 100ns, 2us, 1us, 50ns\n" CHECK
				   "over.hold = neighbour\nexpect = above 0.8");

	ASSERT_EQ(2, json_array_size(checks));
	EXPECT_TRUE(says(checks, "0.detail",
			 "--hold 2us] over [--lock lw-cas --hold 1us] is 0.5"));
	EXPECT_STREQ("does not show", json_string_at(checks, "0.verdict"));
	EXPECT_TRUE(says(checks, "1.detail",
			 "--hold 1us] over [--lock lw-cas --hold 2us]"));
	EXPECT_STREQ("shows", json_string_at(checks, "1.verdict"));
}

TEST_F(checks, a_figure_is_judged_as_it_is_in_every_sweep)
{
	json_t *checks = checks_of(
		HEAD
		"[sweep a]\n[sweep b]\n" CHECK
		"sweep = *\nmetric = min_share\nexpect = above 0.8\n"
		"[check wait]\nclaim = w\nsweep = b\nmetric = wait_ns.exclusive.p999\nexpect = below 100\n"
		"[check any]\nclaim = w\nsweep = b\nmetric = min_share\nexpect = any");

	ASSERT_EQ(4, json_array_size(checks));
	EXPECT_STREQ(
		"b: simulated min_share of [--lock lw-cas] is 1.00 (1.00..1.00), expected above 0.8",
		json_string_at(checks, "1.detail"));
	EXPECT_STREQ("shows", json_string_at(checks, "1.verdict"));
	/* One worker never waits. */
	EXPECT_STREQ("inconclusive", json_string_at(checks, "2.verdict"));
	EXPECT_STREQ("reported", json_string_at(checks, "3.verdict"));
}

TEST_F(checks, mistakes)
{
	EXPECT_TRUE(command_refused(study_line(HEAD CHECK
					       "of.lock = best\nexpect = any"),
				    2, "s.ini:8: 'best' can stand once"));
	EXPECT_TRUE(command_refused(study_line(HEAD CHECK "expect = any"), 2,
				    "s.ini:6: a check needs"));
	EXPECT_TRUE(
		command_refused(study_line(HEAD
					   "lock = lw-cas+spin\nspins = many"),
				2, "s.ini:7: --spins 'many'"));
}

TEST_HARNESS_MAIN
