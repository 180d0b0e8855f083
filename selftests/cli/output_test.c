// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What -o does to files, and what appears on a terminal. */
#include <glob.h>
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "lib/command.h"
#include "userspace/cli/base/base.h"
#include "userspace/common/text.h"

FIXTURE(scratch)
{
	struct command command;
};

FIXTURE_SETUP(scratch)
{
	command_enter_scratch();
	ASSERT_EQ(0, command_run(&self->command, "echo good >old"));
}

FIXTURE_TEARDOWN(scratch)
{
	glob_t found;

	EXPECT_EQ(GLOB_NOMATCH, glob(".lwscale*", 0, NULL, &found));
	command_leave_scratch();
}

static bool starts(const char *text, const char *with)
{
	return text && !strncmp(text, with, strlen(with));
}

TEST_F(scratch, format_follows_the_extension)
{
	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-o a.json"));
	EXPECT_STREQ("", self->command.out);
	EXPECT_TRUE(starts(lws_read_text("a.json"), "{"));
	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-oa.CSV"));
	EXPECT_TRUE(starts(lws_read_text("a.CSV"), "backend,timing,"));
	EXPECT_EQ(0, command_run(&self->command,
				 QUICK_RUN "--output=b.json --format=table"));
	EXPECT_TRUE(starts(lws_read_text("b.json"), "micro on"));
}

TEST_F(scratch, links_and_permissions_survive)
{
	struct stat file;

	ASSERT_EQ(0, chmod("old", 0640) || mkdir("d", 0700));
	ASSERT_EQ(0, symlink("../old", "d/link") || symlink("new", "dangling"));
	ASSERT_EQ(0, symlink("loop", "loop"));

	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-o d/link"));
	EXPECT_TRUE(starts(lws_read_text("old"), "micro on"));
	ASSERT_EQ(0, stat("old", &file));
	EXPECT_EQ(0640, file.st_mode & 0777);
	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-o dangling"));
	EXPECT_TRUE(starts(lws_read_text("new"), "micro on"));
	EXPECT_TRUE(command_refused(QUICK_RUN "-o loop", 2, "symbolic links"));
}

TEST_F(scratch, streams_are_written_in_place)
{
	EXPECT_EQ(0, command_run(&self->command,
				 QUICK_RUN "-o /dev/stdout >>old"));
	EXPECT_TRUE(starts(lws_read_text("old"), "good\nmicro on"));
	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-o -"));
	EXPECT_TRUE(starts(self->command.out, "micro on"));
	EXPECT_TRUE(command_refused(QUICK_RUN "-o /dev/full", 1, "No space"));
	EXPECT_TRUE(command_refused(QUICK_RUN ">/dev/full", 1, "No space"));
	EXPECT_TRUE(command_refused(QUICK_RUN ">&-", 1, "cannot write"));
	EXPECT_TRUE(
		command_refused("lwscale list >/dev/full", 1, "cannot write"));
}

TEST_F(scratch, a_failed_write_keeps_the_old_file_and_the_result)
{
	/* The limit does not apply to the pipe. */
	command_run(&self->command,
		    "prlimit --fsize=100 " QUICK_RUN "-o old 2>&1 | cat");
	EXPECT_NE(NULL, strstr(self->command.out, "File too large"));
	EXPECT_NE(NULL, strstr(self->command.out, "OPS/S"));
	EXPECT_STREQ("good", lws_read_text("old"));
}

TEST_F(scratch, an_unfinished_run_keeps_the_old_file)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGKILL };
	struct command *command = &self->command;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		command_start(command, RUN "--workers 2 --duration 1h -o old");
		ASSERT_TRUE(command_await_workers(command, 2));
		kill(command->pid, signals[i]);
		EXPECT_EQ(signals[i] == SIGKILL ? 137 : 1,
			  command_finish(command));
		EXPECT_STREQ("good", lws_read_text("old"));
	}
}

#define SIM_RUN "lwscale run --backend sim --workers 2 --duration 100us "
#define SIM_STUDY "lwscale study --backend sim --workers 2 --duration 100us "

TEST_F(scratch, an_output_never_replaces_an_input)
{
	static const char *const lines[] = {
		SIM_STUDY "k.ini -o k.ini",
		SIM_STUDY "k.ini -o hard",
		SIM_STUDY "soft -o ./k.ini",
		SIM_STUDY "k.ini -o /dev/fd/3 3>>k.ini",
		SIM_STUDY "k.ini --state same.json -o ./same.json",
		SIM_STUDY "k.ini -o k.lwscale-state",
		SIM_STUDY "k.ini --machine m.ini -o m.csv",
		SIM_RUN "--machine m.csv -o m.csv",
		SIM_RUN "--machine m.ini -o m.ini",
		SIM_RUN "--machine m.ini -o m.csv",
		"lwscale report a.json -o a.json",
		"lwscale compare a.json a.json -o a.json",
	};
	struct command *command = &self->command;

	command_run(command, "echo [study] >k.ini");
	command_run(command, "printf ',\n50,\n' >m.csv");
	command_run(command, "printf '[machine]\nbase = m.csv\n' >m.ini");
	ASSERT_EQ(0, link("k.ini", "hard") || symlink("k.ini", "soft"));
	ASSERT_EQ(0, command_run(command, SIM_RUN "--machine m.ini -o a.json"));
	command_run(command, "sha256sum k.ini m.csv m.ini a.json >sums");
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		EXPECT_TRUE(command_refused(lines[i], 2, "would replace"));
	EXPECT_EQ(0, command_run(command, "sha256sum -c sums"));
	EXPECT_NE(0, access("same.json", F_OK));
}

TEST_F(scratch, only_a_result_replaces_a_result)
{
	static const char *const lines[] = {
		"lwscale report -o a.json b.json",
		"lwscale report -o a.csv b.json --format table",
		"lwscale report -o a.json b.json --format csv",
		"lwscale report -o a.txt b.json",
		"lwscale compare b.json b.json -o a.json",
		"lwscale compare b.json b.json -o a.csv",
		SIM_RUN "-o a.json --format table",
		SIM_RUN "-o a.json --format csv",
	};
	struct command *command = &self->command;

	for (int again = 0; again < 2; again++) {
		ASSERT_EQ(0, command_run(command, SIM_RUN "-o a.json"));
		ASSERT_EQ(0, command_run(command, SIM_RUN "-o a.csv"));
		ASSERT_EQ(0, command_run(command, SIM_RUN "-o a.txt"));
		ASSERT_EQ(0, command_run(command, SIM_RUN "-o b.json"));
		ASSERT_EQ(
			0,
			command_run(command,
				    "lwscale compare a.json b.json -o c.json"));
	}
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		EXPECT_TRUE(command_refused(lines[i], 2, "holds a result"));
}

/* Interrupts a sweep during its second point, which alone has two workers. */
static void interrupt_sweep(struct command *command, const char *path)
{
	command_start(
		command,
		xasprintf(RUN
			  "--workers 1,2 --duration 200ms --repeat 9999 -o %s",
			  path));
	command_await_workers(command, 2);
	kill(command->pid, SIGINT);
	command_finish(command);
}

static bool is_partial(const char *path)
{
	return json_is_true(
		json_at(json_load_file(path, 0, NULL), "interrupted"));
}

TEST_F(scratch, a_partial_result_goes_beside_a_complete_one)
{
	struct command *command = &self->command;

	ASSERT_EQ(0, command_run(command, QUICK_RUN "-o a.json"));
	interrupt_sweep(command, "a.json");
	EXPECT_NE(NULL, strstr(command->err, "goes to a.partial.json"));
	interrupt_sweep(command, "a.json");
	EXPECT_TRUE(!is_partial("a.json") && is_partial("a.partial.json") &&
		    is_partial("a.partial-2.json"));

	interrupt_sweep(command, "new.json");
	EXPECT_TRUE(is_partial("new.json"));
	interrupt_sweep(command, "old");
	EXPECT_STREQ("good", lws_read_text("old"));
}

TEST_F(scratch, names_reach_the_terminal_as_text)
{
	static const char *const lines[] = {
		"lwscale report missing%s",
		SIM_RUN "-o missing/%s",
		SIM_RUN "--machine ./%s.ini",
		SIM_RUN "--machine ./%s.ini --format csv",
		SIM_STUDY "./%s.study",
		"lwscale compare %1$s.json %1$s.json",
		"lwscale report %s.json",
	};
	const char *name = "'\033]0;a\007\302\2332J'";
	struct command *command = &self->command;

	command_run(command,
		    xasprintf("printf '[machine]\nbase = xeon-4s-32\n' >%s.ini",
			      name));
	command_run(command, xasprintf("echo [study] >%s.study", name));
	ASSERT_EQ(0, command_run(command,
				 xasprintf(SIM_RUN
					   "--machine ./%1$s.ini -o %1$s.json",
					   name)));
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		command_run(command, xasprintf(lines[i], name));
		EXPECT_EQ(i < 2 ? 2 : 0, command->status);
		EXPECT_EQ(NULL, strpbrk(command->out, "\033\007\233") ?:
					strpbrk(command->err, "\033\007\233"))
		TH_LOG("%s", lines[i]);
	}
}

TEST_F(scratch, a_name_need_not_be_utf8)
{
	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-o '\xff.json'"));
	EXPECT_NE(NULL, json_load_file("\xff.json", 0, NULL));
}

TEST_F(scratch, progress_only_on_a_terminal)
{
	struct command *command = &self->command;

	EXPECT_EQ(0, command_run(command, QUICK_RUN "--repeat 2"));
	EXPECT_STREQ("", command->err);
	EXPECT_EQ(0, command_run(command, "script -qec '" QUICK_RUN
					  "--repeat 2 >out' log"));
	EXPECT_NE(NULL, strstr(command->out, "] run 2/2"));
	EXPECT_TRUE(starts(lws_read_text("out"), "micro on"));
}

TEST_HARNESS_MAIN
