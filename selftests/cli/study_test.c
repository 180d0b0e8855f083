// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale study: planning, verdicts, and resuming. */
#include <kselftest_harness.h>
#include <sched.h>

#include "lib/command.h"
#include "userspace/cli/study/study.h"

#define STUDY "lwscale study --backend native "
#define MINE STUDY "my.ini --format json "
#define STATE "my.lwscale-state"

/* Its checks are on counts, which no load on the machine can change. */
static const char mine[] =
	"[study]\n"
	"lock = lw-cas\n"
	"baseline = lw-tas\n"
	"workers = 1\n"
	"duration = 5 ms\n"
	"[sweep a]\n"
	"[sweep b]\n"
	"workers = 2x\n"
	"isolation = none, cooperative\n"
	"[quick b]\n"
	"writes = 7\n"
	"[check]\n"
	"claim = same\nsweep = a\nover.lock = baseline\nmetric = acquired\n"
	"expect = between 0.9 and 1.1\n"
	"[check more]\n"
	"claim = more\nsweep = A\nover.lock = baseline\nmetric = acquired\n"
	"expect = above 2\n"
	"[check big]\n"
	"claim = big\nsweep = a\nover.lock = baseline\nneeds-cpus = 2\n"
	"expect = above 2\n"
	"[check absent]\n"
	"claim = absent\nsweep = b\nover.isolation = cooperative\n"
	"expect = above 2\n"
	"[check last]\n"
	"claim = last\nsweep = b\nover.lock = baseline\nexpect = above 2\n";

static void save(const char *path, const char *text)
{
	FILE *file = must(fopen(path, "we"));

	fputs(text, file);
	fclose(file);
}

FIXTURE(study)
{
	struct command command;
};

FIXTURE_SETUP(study)
{
	command_enter_scratch();
	save("my.ini", mine);
}

FIXTURE_TEARDOWN(study)
{
	command_leave_scratch();
}

TEST_F(study, verdicts_come_from_the_file)
{
	json_t *result = command_json(MINE);
	cpu_set_t cpus;

	ASSERT_NE(NULL, result);
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(cpus), &cpus));
	EXPECT_EQ(4, json_array_size(json_at(result, "results")));
	EXPECT_EQ(2 * CPU_COUNT(&cpus),
		  json_number_at(result, "results.2.workers"));
	EXPECT_STREQ("my", json_string_at(result, "study.name"));
	EXPECT_STREQ("too small to tell",
		     json_string_at(result, "study.checks.2.verdict"));
	EXPECT_STREQ("not tested",
		     json_string_at(result, "study.checks.3.verdict"));
	EXPECT_NE(0, access(STATE, F_OK));

	/* Nothing can disturb the model, so these two always have their say. */
	result = command_json(MINE "--backend sim --cpus 0 --duration 200us");
	EXPECT_STREQ("shows", json_string_at(result, "study.checks.0.verdict"));
	EXPECT_STREQ("does not show",
		     json_string_at(result, "study.checks.1.verdict"));
}

TEST_F(study, options_override_keys)
{
	json_t *result = command_json(
		MINE "--quick --lock lw-xadd --workers 3 --repeat 1");

	ASSERT_NE(NULL, result);
	EXPECT_STREQ("lw-xadd", json_string_at(result, "results.0.lock"));
	EXPECT_STREQ("lw-tas", json_string_at(result, "results.1.lock"));
	EXPECT_EQ(3, json_number_at(result, "results.2.workers"));
	EXPECT_EQ(0, json_number_at(result, "results.0.params.writes"));
	EXPECT_EQ(7, json_number_at(result, "results.2.params.writes"));
	EXPECT_STREQ("inconclusive",
		     json_string_at(result, "study.checks.0.verdict"));
	EXPECT_TRUE(command_refused(MINE "--hold 5", 2, "lwscale: --hold '5'"));
	EXPECT_TRUE(
		command_refused(MINE "--isolation irq", 2, "does not offer"));
}

TEST_F(study, mistakes_have_a_file_and_line)
{
	static const char *const cases[][2] = {
		{ "[study]\nhold = 5\n", "bad.ini:2: --hold '5'" },
		{ "[study]\n[quick]\nwokers = 1\n", "bad.ini:3: unknown key" },
		{ "[study]\nlock = lw-cs\nbaseline = tas\n",
		  "bad.ini:2: unknown lock" },
		{ "[study]\nworkers = 0x\ncpus = 0\n", "bad.ini:2: --workers" },
		{ "[study]\n\nscenario = x\n", "bad.ini:3: unknown scenario" },
		{ "[study]\n[sweep]\ntitle = x\n",
		  "bad.ini:3: 'title' belongs" },
		{ "[study]\n[check]\nexpect = up\n", "bad.ini:3: expect 'up'" },
		{ "[study]\n[check]\nof.hld = 0\n",
		  "bad.ini:3: unknown setting" },
		{ "[study]\n[check]\nclaim = x\n", "bad.ini:2: a check needs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		save("bad.ini", cases[i][0]);
		EXPECT_TRUE(command_refused(STUDY "bad.ini --cpus 0", 2,
					    cases[i][1]))
		TH_LOG("%s", cases[i][1]);
	}
}

/* A result that cannot be written leaves every run in the state file. */
TEST_F(study, resumes_only_what_matches)
{
	struct command *command = &self->command;
	json_t *first, *second;

	ASSERT_EQ(1, command_run(command, MINE "-o /dev/full"));
	EXPECT_TRUE(command_refused(MINE "--seed 2", 2, "other settings"));
	ASSERT_EQ(0, command_run(command, "cp " STATE " whole"));
	first = command_json(MINE "--state whole");
	ASSERT_NE(NULL, first);

	ASSERT_EQ(0, command_run(command, "truncate -s -10 " STATE));
	ASSERT_EQ(0, command_run(command, MINE));
	EXPECT_NE(NULL, strstr(command->err, "resuming after the 19 runs"));
	second = json_loads(command->out, 0, NULL);
	EXPECT_TRUE(json_equal(json_at(first, "results.0"),
			       json_at(second, "results.0")));
	EXPECT_EQ(5, json_number_at(second, "results.3.repeats"));
	EXPECT_NE(0, access(STATE, F_OK));

	ASSERT_EQ(1, command_run(command, MINE "-o /dev/full"));
	EXPECT_EQ(0, command_run(command, MINE "--seed 2 --restart"));
	EXPECT_TRUE(command_refused(MINE "--state my.ini --restart", 2,
				    "not a study's state"));
}

TEST_F(study, an_interruption_keeps_the_finished_runs)
{
	struct command *command = &self->command;
	json_t *result;

	save("my.ini", "[study]\nworkers = 1\nrepeat = 1\n"
		       "[sweep a]\nduration = 1ms\n"
		       "[sweep b]\nduration = 1h\nworkers = 3\n");
	command_start(command, MINE);
	ASSERT_TRUE(command_await_workers(command, 3));
	EXPECT_TRUE(command_refused(MINE, 1, "another lwscale"));
	kill(command->pid, SIGINT);
	EXPECT_EQ(1, command_finish(command));
	EXPECT_NE(NULL, strstr(command->err, "saved in " STATE));
	result = json_loads(command->out, 0, NULL);
	EXPECT_TRUE(json_is_true(json_at(result, "interrupted")));
	EXPECT_EQ(1, json_array_size(json_at(result, "results")));
}

TEST_F(study, shipped_studies_run)
{
	json_t *list = command_json("lwscale list --format json");

	EXPECT_EQ(7, json_array_size(json_at(list, "studies")));
	for (size_t i = 0; shipped_studies[i].name; i++) {
		const char *name = shipped_studies[i].name;
		char *line = xasprintf(
			STUDY
			"%s --quick --repeat 1 --duration 1ms --workers 1,2 -o r.json",
			name);

		EXPECT_EQ(0, command_run(&self->command, line))
		TH_LOG("%s", self->command.err);
		EXPECT_EQ(0, command_run(&self->command,
					 "lwscale compare r.json r.json"));
		free(line);

		line = xasprintf(STUDY "%s --show", name);
		EXPECT_EQ(0, command_run(&self->command, line));
		EXPECT_STREQ(shipped_studies[i].text, self->command.out);
		free(line);
	}
}

TEST(lock_for_adds_up)
{
	json_t *result = command_json(
		QUICK_RUN
		"buffers --format json --lock-for mapping=lw-tas,content=lw-tas --lock-for content=lw-xadd");

	ASSERT_NE(NULL, result);
	EXPECT_STREQ("lw-tas",
		     json_string_at(result,
				    "results.0.params.lock_for_mapping"));
	EXPECT_STREQ("lw-xadd",
		     json_string_at(result,
				    "results.0.params.lock_for_content"));
	EXPECT_TRUE(command_refused(RUN "buffers --lock-for mappings=tas", 2,
				    "did you mean 'mapping'"));
	EXPECT_TRUE(
		command_refused(RUN "buffers --lock-for tas", 2, "CLASS=LOCK"));
	EXPECT_TRUE(command_refused(RUN "--lock-for pin=tas", 2, "one class"));
}

TEST_HARNESS_MAIN
