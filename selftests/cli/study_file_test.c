// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading study files, and the rule for verdicts. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/command.h"
#include "userspace/cli/study/study.h"

/* The value of @key in [study], or the error; good until the next call. */
static char *read_key(const char *data, size_t size, const char *key)
{
	struct ini_file file;
	static char *text;

	free(text);
	if (study_file_parse(&file, "f", data, size))
		text = strdup(lwscale_error());
	else
		text = strdup(section_get(lws_ini_section(&file, "study", ""),
					  key, "absent"));
	lws_ini_free(&file);
	return text;
}

#define READ(literal, key) read_key(literal, sizeof(literal) - 1, key)

TEST(files_as_people_save_them)
{
	EXPECT_STREQ("on", READ("[study]\npad = On", "pad"));
	EXPECT_STREQ("1 us",
		     READ("\xef\xbb\xbf[Study]\r\nHOLD = 1 us\r\n", "hold"));
	EXPECT_STREQ("2", READ("[ study ] # c\ra=1\r\t--Lock_Count : 2 ; c",
			       "lock-count"));
	EXPECT_STREQ("1 us",
		     READ("[study]\nhold = \"1\xc2\xa0us\" # c\n", "hold"));
	EXPECT_STREQ("1\xc2\xb5s",
		     READ("[study]\nhold = 1\xc2\xb5s\n", "hold"));
	EXPECT_STREQ("try #2; go",
		     READ("[study]\ntitle = try #2; \\\n  go\n", "title"));
}

TEST(a_backslash_continues_a_value_and_not_a_comment)
{
	EXPECT_STREQ("a b = c", READ("[study]\ntitle = a \\\n b = c", "title"));
	EXPECT_STREQ("a ; b = c",
		     READ("[study]\ntitle = 'a ; \\\n b = c'", "title"));
	EXPECT_STREQ("a", READ("[study]\ntitle = a ; b \\\n c", "title"));
	EXPECT_STREQ("2", READ("[study]\na = 1 ; see C:\\\nb = 2", "b"));
}

TEST(long_lines_and_the_size_limit)
{
	char *text =
		xasprintf("#%0*d\n[study]\ntitle = %0*d\n", 9000, 0, 90000, 0);
	struct command command;

	EXPECT_EQ(90000, strlen(read_key(text, strlen(text), "title")));
	command_enter_scratch();
	command_run(&command, "printf '[study]\n%1048568s' '' >a.ini");
	EXPECT_EQ(0, command_run(&command, "lwscale study a.ini --show"));
	command_run(&command, "echo >>a.ini");
	EXPECT_TRUE(command_refused("lwscale study a.ini --show", 2,
				    "a.ini has over 1 MiB"));
	command_leave_scratch();
}

TEST(another_encoding_gets_its_line_and_the_remedy)
{
	static const char wide[] = "\xff\xfe[\0s\0t\0u\0d\0y\0]\0\n\0";

	EXPECT_NE(
		NULL,
		strstr(READ("[study]\r\n\rhold = 1\xb5s\n", "hold"),
		       "f:3: this is not UTF-8; convert it with 'iconv -f WINDOWS-1252"));
	EXPECT_NE(NULL, strstr(READ(wide, "a"), "f:1: this is not UTF-8"));
	EXPECT_NE(NULL, strstr(READ(wide, "a"), "-f UTF-16"));
	EXPECT_NE(NULL, strstr(READ("[study]\ntitle = \xed\xa0\x80", "a"),
			       "f:2: this is not UTF-8"));
	EXPECT_NE(NULL, strstr(READ("[study]\ntitle = \xf4\x90\x80\x80", "a"),
			       "f:2: this is not UTF-8"));
}

TEST(mistakes_have_a_line)
{
	static const char *const cases[][2] = {
		{ "", "f:1: there is no [study]" },
		{ "a = 1", "f:1: 'a' is in no section" },
		{ "[study]\r\n\r\nwords", "f:3: expected KEY = VALUE" },
		{ "[study]\na = 1, \\\n 2\nA = 3",
		  "f:4: 'a' was already set on line 2" },
		{ "[study]\na = ; none", "f:2: 'a' needs a value" },
		{ "[study\n", "f:1: expected a heading" },
		{ "[study]\n[swep a]", "f:2: unknown section" },
		{ "[study]\n[sweep a]\n[Sweep A]",
		  "f:3: line 2 has a section" },
		{ "[study]\n[quick a]", "f:2: there is no [sweep a]" },
		{ "[study]\n\033[2J", "f:2: this is not text" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *error = read_key(cases[i][0], strlen(cases[i][0]), "");

		EXPECT_EQ(error, strstr(error, cases[i][1]))
		TH_LOG("%s", error);
	}
}

static const char *judge(const char *expect, double low, double high,
			 double confidence, unsigned int cpus,
			 const char *doubt)
{
	struct contrast contrast = { { (low + high) / 2, low, high,
				       confidence } };
	struct expectation expected = { .cpus = 8 };

	if (!expectation_parse(&expected, expect))
		return "refused";
	if (doubt)
		names_add(&contrast.doubts, doubt);
	return finding_of(&expected, &contrast, cpus).word;
}

TEST(verdicts)
{
	const char *alike = "Between 0.9x  and 1.1x";

	EXPECT_STREQ("shows", judge("above 1.2", 1.3, 1.5, 0.96, 8, NULL));
	EXPECT_STREQ("does not show",
		     judge("above 1.2", 1, 1.1, 0.96, 8, NULL));
	EXPECT_STREQ("inconclusive", judge("above 1.2", 1, 1.3, 0.96, 8, NULL));
	EXPECT_STREQ("shows", judge("below 0.8", 0, 0.7, 0.96, 8, NULL));
	EXPECT_STREQ("shows", judge(alike, 0.95, 1.05, 0.96, 8, NULL));
	EXPECT_STREQ("inconclusive", judge(alike, 0.5, 2, 0.96, 8, NULL));
	EXPECT_STREQ("does not show", judge(alike, 1.2, 2, 0.96, 8, NULL));
	EXPECT_STREQ("too small to tell", judge(alike, 1, 1, 0.96, 7, NULL));
	EXPECT_STREQ("inconclusive", judge(alike, 1, 1, 0.96, 8, "emulated"));
	EXPECT_STREQ("inconclusive", judge(alike, 1, 1, 0.875, 8, NULL));
	EXPECT_STREQ("inconclusive", judge(alike, NAN, NAN, NAN, 8, NULL));
	EXPECT_STREQ("unclear", judge(alike, 1, 1, 0.96, 8, "unsettled"));
	EXPECT_STREQ("unclear", judge(alike, 1, 1, 0.96, 7, "violations"));
	EXPECT_STREQ("does not show",
		     judge("above 1", 1.001, 1.01, 0.96, 8, NULL));
	EXPECT_STREQ("does not show",
		     judge("below 0.98", 0.96, 0.97, 0.96, 8, NULL));
	EXPECT_STREQ("shows", judge("above 0.9", 0.95, 1.01, 0.96, 8, NULL));
	EXPECT_STREQ("refused", judge("between 2 and 1", 1, 1, 1, 8, NULL));
	EXPECT_STREQ("refused", judge("above 1,2", 1, 1, 1, 8, NULL));
}

TEST_HARNESS_MAIN
