// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What -o does to files, and what appears on a terminal. */
#include <glob.h>
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "lib/command.h"
#include "userspace/cli/util.h"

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
	EXPECT_TRUE(starts(read_text("a.json"), "{"));
	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-oa.CSV"));
	EXPECT_TRUE(starts(read_text("a.CSV"), "backend,timing,"));
	EXPECT_EQ(0, command_run(&self->command,
				 QUICK_RUN "--output=a.json --format=table"));
	EXPECT_TRUE(starts(read_text("a.json"), "micro on"));
}

TEST_F(scratch, links_and_permissions_survive)
{
	struct stat file;

	ASSERT_EQ(0, chmod("old", 0640) || mkdir("d", 0700));
	ASSERT_EQ(0, symlink("../old", "d/link") || symlink("new", "dangling"));
	ASSERT_EQ(0, symlink("loop", "loop"));

	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-o d/link"));
	EXPECT_TRUE(starts(read_text("old"), "micro on"));
	ASSERT_EQ(0, stat("old", &file));
	EXPECT_EQ(0640, file.st_mode & 0777);
	EXPECT_EQ(0, command_run(&self->command, QUICK_RUN "-o dangling"));
	EXPECT_TRUE(starts(read_text("new"), "micro on"));
	EXPECT_TRUE(command_refused(QUICK_RUN "-o loop", 2, "symbolic links"));
}

TEST_F(scratch, streams_are_written_in_place)
{
	EXPECT_EQ(0, command_run(&self->command,
				 QUICK_RUN "-o /dev/stdout >>old"));
	EXPECT_TRUE(starts(read_text("old"), "good\nmicro on"));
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
	EXPECT_STREQ("good", read_text("old"));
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
		EXPECT_STREQ("good", read_text("old"));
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
	EXPECT_TRUE(starts(read_text("out"), "micro on"));
}

TEST_HARNESS_MAIN
