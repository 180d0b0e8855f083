// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The command line on the sim back end: counts, labels and order. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"

#define SIM "lwscale run --backend sim "
#define BRIEF SIM "--duration 50us "
#define STUDY "lwscale study my.ini --format json "

static const char mine[] =
	"[study]\n"
	"lock = lw-cas\nbaseline = lw-tas\nworkers = 1\nduration = 1ms\n"
	"[sweep a]\n"
	"[sweep b]\n"
	"[sim]\n"
	"machine = xeon-4s-32\nworkers = 0.25x\nduration = 50us\n"
	"[sim b]\n"
	"workers = 2\n"
	"[check]\n"
	"claim = same\nsweep = a\nover.lock = baseline\nmetric = acquired\n"
	"expect = between 0.9 and 1.1\nneeds-cpus = 8\n"
	"[check big]\n"
	"claim = big\nsweep = a\nover.lock = baseline\n"
	"expect = above 2\nneeds-cpus = 9\n";

static void save(const char *path, const char *text)
{
	FILE *file = must(fopen(path, "we"));

	fputs(text, file);
	fclose(file);
}

FIXTURE(sim)
{
	struct command command;
	json_t *json;
};

FIXTURE_SETUP(sim)
{
	command_enter_scratch();
	save("my.ini", mine);
}

FIXTURE_TEARDOWN(sim)
{
	command_leave_scratch();
}

#define LOAD(line) ASSERT_NE(NULL, (self->json = command_json(line)))
#define NUMBER(path) ((long long)json_number_at(self->json, path))
#define STRING(path) json_string_at(self->json, path)
#define SUCCEED(line) ASSERT_EQ(0, command_run(&self->command, line))
#define PRINTED(words) (!!strstr(self->command.out, words))

TEST_F(sim, the_result_describes_the_model)
{
	LOAD(BRIEF "--format json");
	EXPECT_STREQ("simulated", STRING("results.0.timing"));
	EXPECT_STREQ("none", STRING("results.0.isolation"));
	EXPECT_STREQ("xeon-4s-64", STRING("environment.machine"));
	EXPECT_STREQ("simulated", STRING("environment.kernel"));
	EXPECT_EQ(32, NUMBER("environment.topology.cores"));
	EXPECT_EQ(64, NUMBER("results.0.workers"));
	EXPECT_EQ(16, NUMBER("results.0.sockets.3.workers"));
	EXPECT_TRUE(
		json_is_null(json_at(self->json, "environment.load_average")));
	EXPECT_TRUE(
		json_is_null(json_at(self->json, "results.0.noise.load_ns")));
}

TEST_F(sim, workers_are_placed_on_the_model)
{
	LOAD(BRIEF
	     "--workers 2 --placement compact,cores,spread --format json");
	EXPECT_EQ(1, NUMBER("results.0.cpus.1"));
	EXPECT_EQ(2, NUMBER("results.1.cpus.1"));
	EXPECT_EQ(16, NUMBER("results.2.cpus.1"));

	LOAD(BRIEF "--cpus 62-63 --workers 2x --format json");
	EXPECT_EQ(4, NUMBER("results.0.workers"));
	EXPECT_EQ(3, NUMBER("results.0.sockets.0.socket"));
}

TEST_F(sim, a_cheap_point_runs_for_two_seconds)
{
	LOAD(SIM "--workers 1 --think 10us --format json");
	EXPECT_EQ(2048000000, NUMBER("results.0.duration_ns"));
	EXPECT_EQ(1024000000, NUMBER("results.0.warmup_ns"));
	EXPECT_EQ(3, NUMBER("results.0.repeats"));

	LOAD(SIM "--workers 1 --think 10us --warmup 1ms --format json");
	EXPECT_EQ(1000000, NUMBER("results.0.warmup_ns"));
}

TEST_F(sim, a_result_says_which_postgres_it_models)
{
	static const char *const cases[][2] = {
		{ "snapshot", "9.2 to 13" },
		{ "buffers", "9.6 to 18" },
		{ "pgbench --scale 1", "9.6 to 13" },
		{ "pgbench --scale 1 --pin spinlock --content-lock separate",
		  "9.5" },
		{ "pgbench --scale 1 --pin spinlock --content-lock separate --lock-for sweep=tas",
		  "9.4" },
		{ "buffers --pin spinlock", "mixed" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		LOAD(xasprintf(SIM
			       "%s --workers 1 --duration 10us --format json",
			       cases[i][0]));
		EXPECT_STREQ(cases[i][1],
			     STRING("results.0.postgres_versions"));
	}
}

#define EVICTING \
	SIM "buffers --buffers 1000 --workers 16 --duration 1ms --format json "

TEST_F(sim, only_the_old_clock_hand_is_waited_for)
{
	LOAD(EVICTING "--clock-hand atomic,spinlock");
	EXPECT_STREQ("sweep", STRING("results.0.classes.3.class"));
	EXPECT_TRUE(NUMBER("results.0.classes.3.acquired_per_op") > 0);
	EXPECT_TRUE(json_number_at(self->json,
				   "results.0.classes.3.wait_share") == 0);
	EXPECT_TRUE(json_number_at(self->json,
				   "results.1.classes.3.wait_share") > 0);
	EXPECT_TRUE(command_refused(EVICTING
				    "--clock-hand atomic --lock-for sweep=tas",
				    2, "takes no lock"));
}

TEST_F(sim, the_seed_decides_the_result)
{
#define SEEDED BRIEF "--workers 8 --writes 20 --format json --seed "
	json_t *same = command_json(SEEDED "1"),
	       *other = command_json(SEEDED "2");

	LOAD(SEEDED "1");
	ASSERT_NE(NULL, other);
	EXPECT_TRUE(json_equal(json_at(self->json, "results"),
			       json_at(same, "results")));
	EXPECT_FALSE(json_equal(json_at(same, "results.0.runs.0.worker_ops"),
				json_at(other, "results.0.runs.0.worker_ops")));
	EXPECT_FALSE(json_equal(json_at(same, "results.0.runs.0.worker_ops"),
				json_at(same, "results.0.runs.1.worker_ops")));
}

TEST_F(sim, lines_are_merged_and_worst_first)
{
	json_t *lines;

	LOAD(BRIEF "--workers 8 --lock-count 12 --format json");
	lines = json_at(self->json, "results.0.lines");
	ASSERT_EQ(8, json_array_size(lines));
	for (size_t i = 1; i < 8; i++) {
		json_t *line = json_array_get(lines, i);

		EXPECT_GE(json_number_at(json_array_get(lines, i - 1),
					 "wait_ns"),
			  json_number_at(line, "wait_ns"));
		for (size_t j = 0; j < i; j++)
			EXPECT_STRNE(json_string_at(json_array_get(lines, j),
						    "name"),
				     json_string_at(line, "name"));
	}
}

TEST_F(sim, every_output_is_labelled)
{
	static const char *const commands[] = {
		BRIEF "--workers 2",
		BRIEF "--workers 2 --format csv",
		"lwscale compare a.json a.json",
		"lwscale compare a.json a.json --format csv",
		"lwscale report a.json",
		"lwscale study my.ini --backend sim --machine xeon-4s-64 --workers 2",
	};

	SUCCEED(BRIEF "--workers 2 -o a.json");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		SUCCEED(commands[i]);
		EXPECT_TRUE(PRINTED("simulated") && PRINTED("xeon-4s-64") &&
			    PRINTED("lock[0]"))
		TH_LOG("%s", commands[i]);
	}
}

TEST_F(sim, the_page_is_labelled)
{
	if (command_run(&self->command, "gnuplot --version"))
		SKIP(return, "no gnuplot");
	SUCCEED(BRIEF "--workers 1,2 -o a.json");
	SUCCEED("lwscale report a.json -o - --plots plots");
	EXPECT_TRUE(PRINTED("simulated, xeon-4s-64") && PRINTED("lock[0]"));
	SUCCEED("grep -q 'simulated, xeon-4s-64' plots/throughput-1-1.svg");
}

TEST_F(sim, compare_notices_the_machine_and_not_the_host)
{
	SUCCEED(BRIEF "--workers 2 -o a.json");
	SUCCEED("env LWSCALE_SYSROOT=. HWLOC_SYNTHETIC=pu:1 " BRIEF
		"--workers 2 -o b.json");
	SUCCEED(BRIEF "--workers 2 --machine xeon-4s-32 -o c.json");

	LOAD("lwscale compare a.json b.json --format json");
	EXPECT_EQ(0, json_array_size(json_at(self->json, "differences")));
	EXPECT_TRUE(json_number_at(self->json, "comparisons.0.drift") == 1);
	SUCCEED("lwscale compare a.json c.json");
	EXPECT_TRUE(PRINTED("\nmachine "));
}

TEST_F(sim, an_edited_machine_file_is_another_machine)
{
	save("Two.csv", ",\n40,\n");
	SUCCEED(BRIEF "--machine Two.csv -o a.json");
	save("Two.csv", ",\n41,\n");
	SUCCEED(BRIEF "--machine Two.csv -o b.json");
	LOAD("lwscale compare a.json b.json --format json");
	EXPECT_STREQ("machine_digest", STRING("differences.0.name"));
}

TEST_F(sim, a_shipped_machine_takes_no_digest_from_a_file)
{
	save("XEON-4S-32", "not a machine\n");
	SUCCEED(BRIEF "--machine xeon-4s-32 -o a.json");
	SUCCEED(BRIEF "--machine XEON-4S-32 -o b.json");
	LOAD("lwscale compare a.json b.json --format json");
	EXPECT_EQ(0, json_array_size(json_at(self->json, "differences")));
}

TEST_F(sim, what_makes_no_sense_is_refused)
{
	static const char *const cases[][2] = {
		{ "lwscale run --machine xeon-4s-64", "needs --backend sim" },
		{ "lwscale run --backend native --machine xeon-4s-64",
		  "needs --backend sim" },
		{ STUDY "--backend native --machine xeon-4s-64",
		  "needs --backend sim" },
		{ "lwscale doctor --machine xeon-4s-64",
		  "needs --backend sim" },
		{ SIM "--machine nonesuch", "nonesuch" },
		{ SIM "--machine ragged.csv", "ragged.csv:3" },
		{ SIM "--cpus 64", "xeon-4s-64 has no CPU 64" },
		{ SIM "--events cycles", "--events does not go" },
		{ SIM "--control fd:0", "--control does not go" },
		{ SIM "--addresses", "--addresses does not go" },
		{ SIM "--mem-node 0", "--mem-node does not go" },
		{ "lwscale stress --backend sim", "only the kernel back end" },
		{ "lwscale study stray.ini --backend sim",
		  "stray.ini:3: a study has one machine" },
		{ "lwscale study wrong.ini --backend sim", "wrong.ini:3: " },
	};

	save("ragged.csv", ",,\n40,,\n40\n");
	save("stray.ini", "[study]\n[sweep a]\nmachine = xeon-4s-32\n");
	save("wrong.ini", "[study]\n[sim]\nmachine = nonesuch\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(command_refused(cases[i][0], 2, cases[i][1]));
}

TEST_F(sim, a_study_has_its_own_machine)
{
	LOAD(STUDY "--backend sim");
	EXPECT_STREQ("xeon-4s-32", STRING("environment.machine"));
	EXPECT_EQ(8, NUMBER("results.0.workers"));
	EXPECT_EQ(2, NUMBER("results.2.workers"));
	EXPECT_EQ(50000, NUMBER("results.0.duration_ns"));
	EXPECT_EQ(5, NUMBER("results.0.repeats"));
	EXPECT_STREQ("unclear", STRING("study.checks.0.verdict"));
	EXPECT_NE(NULL,
		  strstr(STRING("study.checks.0.detail"), "marked: unsettled"));
	EXPECT_STREQ("too small to tell", STRING("study.checks.1.verdict"));

	LOAD(STUDY "--backend sim --duration 5ms");
	EXPECT_STREQ("shows", STRING("study.checks.0.verdict"));
	EXPECT_NE(NULL, strstr(STRING("study.checks.0.detail"), "simulated"));

	LOAD(STUDY "--backend native --repeat 1");
	EXPECT_EQ(1, NUMBER("results.0.workers"));
	EXPECT_TRUE(json_is_null(json_at(self->json, "environment.machine")));
	EXPECT_TRUE(json_is_null(json_at(self->json, "results.0.lines")));
}

TEST_F(sim, defaults_yield_to_a_study)
{
	save("my.ini", "[study]\nworkers = 1\nduration = 70us\nrepeat = 2\n");
	LOAD(STUDY "--backend sim");
	EXPECT_EQ(70000, NUMBER("results.0.duration_ns"));
	EXPECT_EQ(2, NUMBER("results.0.repeats"));
}

TEST_F(sim, a_study_resumes_on_the_same_machine_only)
{
	json_t *whole = command_json(STUDY "--backend sim");

	/* The state outlives a result that cannot be written. */
	ASSERT_EQ(1, command_run(&self->command,
				 STUDY "--backend sim -o /dev/full"));
	SUCCEED("sed -i 9,99d my.lwscale-state");
	EXPECT_TRUE(command_refused(STUDY "--backend sim --machine xeon-4s-64",
				    2, "another machine"));
	SUCCEED(STUDY "--backend sim");
	EXPECT_NE(NULL, strstr(self->command.err, "resuming after the 6 runs"));
	EXPECT_TRUE(json_equal(json_at(whole, "results"),
			       json_at(json_loads(self->command.out, 0, NULL),
				       "results")));
}

TEST_F(sim, shipped_studies_name_a_machine_and_no_time)
{
	static const char *const studies[][2] = {
		{ "tas-spin", "xeon-4s-32" },	{ "wait-free", "power7-64" },
		{ "partitions", "xeon-4s-64" }, { "padding", "xeon-4s-144" },
		{ "fairness", "xeon-2s-72" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(studies); i++) {
		char *line =
			xasprintf("lwscale study %s --backend sim --dry-run",
				  studies[i][0]);

		SUCCEED(line);
		EXPECT_NE(NULL, strstr(self->command.err, studies[i][1]));
		EXPECT_EQ(NULL, strstr(self->command.err, "will take"));
		EXPECT_EQ(NULL, strstr(self->command.err, "not be tested"));
		free(line);
	}
}

TEST_F(sim, list_and_doctor_know_the_machines)
{
	LOAD("lwscale list --format json");
	EXPECT_LE(7, json_array_size(json_at(self->json, "machines")));
	SUCCEED("lwscale list");
	EXPECT_TRUE(PRINTED("\nMACHINE ") && PRINTED("\npower7-64 "));
	SUCCEED("lwscale doctor --backend sim --machine power7-64");
	EXPECT_TRUE(PRINTED("power7-64") && PRINTED("with 0 warnings"));
}

TEST_HARNESS_MAIN
