// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale compare, and the reading of result files, on made-up results. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/result/result.h"
#include "userspace/common/text.h"

#define COMPARE "lwscale compare "

static json_t *point(const char *lock, int workers, int ops, int repeats)
{
	json_t *runs = json_array();

	for (int i = 0; i < repeats; i++)
		append(runs, json_pack("{si si}", "ops", ops + i, "elapsed_ns",
				       1000000000));
	return json_pack("{sssssssssssis{si}s{}so}", "backend", "native",
			 "timing", "measured", "isolation", "none", "scenario",
			 "micro", "lock", lock, "workers", workers, "params",
			 "hold_ns", 100, "ops_per_sec", "runs", runs);
}

static void save(const char *path, const char *kernel, json_t *points)
{
	json_dump_file(json_pack("{si s{ss} so}", "format", 1, "environment",
				 "kernel", kernel, "results", points),
		       path, JSON_INDENT(1));
}

FIXTURE(files)
{
	struct command command;
};

FIXTURE_SETUP(files)
{
	command_enter_scratch();
	save("a", "6.1",
	     json_pack("[oooo]", point("old", 1, 1000, 5),
		       point("old", 2, 1000, 5), point("new", 1, 3000, 5),
		       point("old", 4, 1000, 5)));
	save("b", "6.2",
	     json_pack("[ooo]", point("old", 2, 500, 5),
		       point("old", 1, 1001, 5), point("new", 1, 6000, 5)));
}

FIXTURE_TEARDOWN(files)
{
	command_leave_scratch();
}

TEST_F(files, matches_points_in_any_order)
{
	json_t *json = command_json(COMPARE "a b --format json");

	EXPECT_STREQ("same", json_string_at(json, "comparisons.0.verdict"));
	EXPECT_STREQ("slower", json_string_at(json, "comparisons.1.verdict"));
	EXPECT_STREQ("faster", json_string_at(json, "comparisons.2.verdict"));
	EXPECT_EQ(1, json_array_size(json_at(json, "unmatched")));
	EXPECT_EQ(4, (int)json_number_at(json, "unmatched.0.settings.workers"));
	EXPECT_EQ(1, json_array_size(json_at(json, "differences")));
	EXPECT_STREQ("6.2", json_string_at(json, "differences.0.b"));

	json = command_json(COMPARE "a b --format json --threshold 150%");
	EXPECT_EQ(3, (int)json_number_at(json, "summary.same"));
}

TEST_F(files, matches_across_locks)
{
	json_t *json = command_json(COMPARE "a --lock old=new --format json");

	EXPECT_EQ(1, json_array_size(json_at(json, "comparisons")));
	EXPECT_EQ(299,
		  (int)(100 *
			json_number_at(json, "comparisons.0.ratio.median")));
	EXPECT_EQ(2, json_array_size(json_at(json, "unmatched")));
	EXPECT_TRUE(command_refused(COMPARE "a --lock old=nwe", 2,
				    "only old, new"));
	EXPECT_TRUE(command_refused(COMPARE "a --lock old=", 2, "A=B"));
	EXPECT_TRUE(command_refused(COMPARE "a", 2, "two result files"));
}

TEST_F(files, matches_across_a_setting_only_when_asked)
{
	command_run(&self->command, "sed '/hold_ns/s/100/200/' a >c");
	EXPECT_TRUE(command_refused(COMPARE "a c", 2, "no point of a"));
	EXPECT_EQ(0, command_run(&self->command, COMPARE "a c --ignore hold"));
	EXPECT_NE(NULL, strstr(self->command.out, "200ns"));
	EXPECT_TRUE(command_refused(COMPARE "a c --ignore hlod", 2, "hold"));
	EXPECT_TRUE(
		command_refused(COMPARE "a c --ignore workers", 2, "several"));
}

TEST_F(files, fails_on_a_regression)
{
	struct command *command = &self->command;

	EXPECT_EQ(1, command_run(command, COMPARE "a b --fail-on-regression"));
	EXPECT_NE(NULL, strstr(command->err, "slower at 1 of 3"));
	EXPECT_EQ(0, command_run(command, COMPARE
				 "a b --fail-on-regression --lock new"));

	EXPECT_EQ(1, command_run(command, COMPARE
				 "a b --fail-on-regression --threshold 150"));
	EXPECT_NE(NULL, strstr(command->err, "B lacks 1 of A's 4 points"));
	EXPECT_EQ(0, command_run(command, COMPARE
				 "b a --fail-on-regression --threshold 150"));

	save("c", "6.1", json_pack("[o]", point("old", 1, 10, 2)));
	EXPECT_EQ(1, command_run(command, COMPARE "a c --fail-on-regression"));
	EXPECT_NE(NULL, strstr(command->out, "--repeat 3"));
}

TEST_F(files, a_disturbed_point_is_no_regression)
{
	json_t *slow = point("new", 1, 500, 5), *json;

	put(slow, "disturbed", json_pack("[ss]", "load", "unsettled"));
	save("c", "6.1", json_pack("[o]", slow));
	json = command_json(
		COMPARE "a c --lock new --fail-on-regression --format json");
	EXPECT_STREQ("unclear", json_string_at(json, "comparisons.0.verdict"));
	EXPECT_STREQ("load,unsettled",
		     json_string_at(json, "comparisons.0.verdict_cause"));
	EXPECT_EQ(0, command_run(&self->command, "lwscale report c"));
	EXPECT_NE(NULL, strstr(self->command.out, "marked load, unsettled"));

	/* Unless the mark may be the regression's own doing. */
	put(slow, "disturbed", json_pack("[s]", "unsettled"));
	save("c", "6.1", json_pack("[o]", slow));
	EXPECT_EQ(1, command_run(&self->command, COMPARE
				 "a c --lock new --fail-on-regression"));
	EXPECT_NE(NULL, strstr(self->command.out, "unclear"));
}

TEST_F(files, a_result_of_any_size_is_read)
{
	/* Spaces cost the parser no memory. */
	command_run(
		&self->command,
		"sh -c \"{ cat a; head -c 257M /dev/zero | tr '\\0' ' '; } | " COMPARE
		"/dev/stdin b\"");
	EXPECT_EQ(0, self->command.status);
}

TEST_F(files, drift_is_explained_if_any_point_has_it)
{
	/* A single repeat has no scatter, and so no drift. */
	save("c", "6.1",
	     json_pack("[oo]", point("old", 1, 1000, 1),
		       point("old", 2, 1000, 5)));
	save("d", "6.1",
	     json_pack("[oo]", point("old", 1, 2000, 1),
		       point("old", 2, 2000, 5)));
	EXPECT_EQ(0, command_run(&self->command, COMPARE "c d"));
	EXPECT_NE(NULL, strstr(self->command.out, "widened by DRIFT"));
	EXPECT_EQ(0, command_run(&self->command, COMPARE "c c"));
	EXPECT_EQ(NULL, strstr(self->command.out, "DRIFT"));
}

TEST_F(files, keeps_timings_apart)
{
	command_run(&self->command, "sed s/measured/simulated/ a >c");
	EXPECT_TRUE(command_refused(COMPARE "a c", 2, "--mix-timings"));
	EXPECT_EQ(0, command_run(&self->command, COMPARE "a c --mix-timings"));
	EXPECT_NE(NULL, strstr(self->command.out, "simulated"));
}

TEST_F(files, csv_keeps_formulas_as_text)
{
	save("c", "6.1",
	     json_pack("[oo]", point("=1+1", 1, 10, 5),
		       point("@a,b", 1, 10, 5)));
	EXPECT_EQ(0, command_run(&self->command, COMPARE "c c -o out.csv"));
	EXPECT_NE(NULL, strstr(lws_read_text("out.csv"), ",'=1+1,"));
	EXPECT_NE(NULL, strstr(lws_read_text("out.csv"), ",\"'@a,b\","));
	EXPECT_TRUE(command_refused(COMPARE "a b -o ./b", 2, "would replace"));
}

TEST_F(files, bad_files_are_refused_by_name)
{
	static const char *const cases[][2] = {
		{ "true", "c: No such file" },
		{ "touch c", "c: empty" },
		{ "head -c 700 a >c", "c: truncated" },
		{ "echo lock,workers >c", "c: not a result" },
		{ "echo {} >c", "c: not a result" },
		{ "sed '/format/s/1/2/' a >c", "c: format 2 is newer" },
		{ "sed '/workers/s/4/\"4\"/' a >c",
		  ".results[3].workers must" },
		{ "sed s/1001/-1/ a >c", ".results[0].runs[1].ops must" },
		{ "sed s/runs/nurs/ a >c", ".runs is missing" },
		{ "truncate -s 64G c", "c: not a result" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, command_run(&self->command, cases[i][0]));
		EXPECT_TRUE(command_refused(COMPARE "a c", 2, cases[i][1]));
	}
	EXPECT_TRUE(command_refused(COMPARE "a .", 2, ".: a directory"));
}

TEST_F(files, a_cut_anywhere_is_called_truncation)
{
	char *text = json_dumps(json_load_file("b", 0, NULL), 0), *error;

	for (size_t size = 1; size < strlen(text); size++) {
		ASSERT_EQ(NULL, result_parse(text, size, &error));
		ASSERT_NE(NULL, strstr(error, "truncated"));
	}
}

TEST_F(files, reads_real_results_however_they_were_saved)
{
	struct command *command = &self->command;

	ASSERT_EQ(0, command_run(command, QUICK_RUN "-o r.json"));
	command_run(
		command,
		"sed '1s/{/\xef\xbb\xbf{\"later\": [1],/; s/$/\r/' r.json >c");
	EXPECT_EQ(0, command_run(command, COMPARE "r.json c"));
	EXPECT_NE(NULL, strstr(command->out, "1 too-few"));
}

TEST_HARNESS_MAIN
