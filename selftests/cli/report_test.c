// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale report, on real results and on edited copies of them. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/report/report.h"

#define SWEEP "lwscale run --backend native --duration 1ms --repeat 2 "
#define TWO_LOCKS SWEEP "--lock lw-cas,tas --workers 1,2 --writes 50 -o a.json"

static bool succeeds(const char *line)
{
	struct command command;

	if (command_run(&command, line))
		fprintf(stderr, "# %s: %s\n", line, command.err);
	return !command.status;
}

static char *output_of(const char *line)
{
	struct command command;

	command_run(&command, line);
	return command.out;
}

static size_t occurrences(const char *text, const char *word)
{
	size_t count = 0;

	for (; (text = strstr(text, word)); text++)
		count++;
	return count;
}

/* Copies a.json to b.json, with @changes made to it and to each point. */
static void edit(json_t *changes, json_t *point_changes)
{
	json_t *result = must(json_load_file("a.json", 0, NULL)), *point;
	size_t i;

	json_object_update_recursive(result, changes);
	json_array_foreach(json_at(result, "results"), i, point)
		json_object_update_recursive(point, point_changes);
	json_dump_file(result, "b.json", 0);
}

static struct report load(const char *list)
{
	struct names paths = names_split(list, ' ');
	struct report report;

	report_load(&report, &paths, &(struct axes){});
	return report;
}

FIXTURE(report){};

FIXTURE_SETUP(report)
{
	command_enter_scratch();
	ASSERT_TRUE(succeeds(TWO_LOCKS));
}

FIXTURE_TEARDOWN(report)
{
	command_leave_scratch();
}

TEST_F(report, page_is_self_contained)
{
	char *page;

	ASSERT_TRUE(succeeds("lwscale report a.json -o a.html"));
	page = output_of("cat a.html");
	EXPECT_NE(NULL, strstr(page, "alt=\"throughput: micro, writes 50"));
	EXPECT_NE(NULL, strstr(page, "alt=\"fairness"));
	EXPECT_NE(NULL, strstr(page, TWO_LOCKS));
	EXPECT_EQ(occurrences(page, " src="),
		  occurrences(page, " src=\"data:"));
	EXPECT_EQ(occurrences(page, "<caption>"),
		  occurrences(page, "<caption>measured"));
	EXPECT_EQ(NULL, strstr(page, "<script"));
	EXPECT_EQ(NULL, strstr(page, "://"));

	page = output_of(
		"sh -c \"grep -m1 -o 'base64,[^\\\"]*' a.html | cut -c8- | base64 -d\"");
	EXPECT_NE(NULL, strstr(page, "measured, backend native"));
	EXPECT_NE(NULL, strstr(page, "lw-cas"));
	EXPECT_NE(NULL, strstr(page, "</svg>"));
}

TEST_F(report, machines_go_side_by_side)
{
	struct report report;

	edit(json_pack("{s{ss}}", "environment", "cpu", "POWER8"),
	     json_pack("{ss, ss, ss}", "timing", "emulated", "backend",
		       "kernel", "isolation", "cooperative"));
	report = load("a.json b.json");
	ASSERT_EQ(1, report.all.nr_sections);
	ASSERT_EQ(2, report.all.sections[0].nr_panels);
	EXPECT_STREQ("measured", report.all.sections[0].panels[0].timing);
	EXPECT_STREQ("emulated", report.all.sections[0].panels[1].timing);
	EXPECT_NE(NULL, strstr(report.all.sections[0].panels[1].origin,
			       "b.json, isolation cooperative, POWER8"));
	EXPECT_NE(NULL, strstr(output_of("lwscale report b.json -o -"),
			       "nothing about real hardware"));
}

TEST_F(report, sweeps_are_laid_out)
{
	static const struct {
		const char *options, *x, *first_series;
		size_t sections, series;
	} cases[] = {
		{ "--lock tas,lw-cas --workers 2,1 --writes 0,1 --hold 0,1us",
		  "workers", "tas", 4, 2 },
		{ "--lock tas,lw-cas --workers 1 --writes 0,1 --hold 0,1us,2us",
		  "hold", "tas", 2, 2 },
		{ "--workers 1,2 --writes 0,1", "workers", "lw-cas, writes 0",
		  1, 2 },
		{ "--workers 1 --placement compact,spread", "placement",
		  "lw-cas", 1, 1 },
		{ "--lock tas,lw-cas --workers 1", "lock", "tas", 1, 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct report report;

		ASSERT_TRUE(succeeds(
			xasprintf(SWEEP "%s -o b.json", cases[i].options)));
		report = load("b.json");
		ASSERT_EQ(cases[i].sections, report.all.nr_sections);
		EXPECT_EQ(cases[i].sections, report.all.nr_panels);
		EXPECT_STREQ(cases[i].x, report.all.sections[0].x_name);
		EXPECT_EQ(cases[i].series,
			  report.all.sections[0].panels[0].nr_series);
		EXPECT_STREQ(cases[i].first_series,
			     report.all.sections[0].panels[0].series[0].name);
	}
	EXPECT_TRUE(succeeds("lwscale report b.json -o b.html"));
}

TEST_F(report, plots_are_capped)
{
	struct names paths = {};
	struct report report;

	for (int i = 0; i <= REPORT_MAX_PANELS; i++)
		names_add(&paths, "a.json");
	report_load(&report, &paths, &(struct axes){});
	ASSERT_EQ(REPORT_MAX_PANELS + 1, report.all.sections[0].nr_panels);
	EXPECT_TRUE(
		report.all.sections[0].panels[REPORT_MAX_PANELS - 1].plotted);
	EXPECT_FALSE(report.all.sections[0].panels[REPORT_MAX_PANELS].plotted);
}

TEST_F(report, studies_and_classes)
{
	char *page;

	edit(json_pack("{s{ss, ss, ss, ss, s[{ss, ss, ss}]}}", "study", "name",
		       "n", "title", "A <title>", "finding", "It scales",
		       "source", "A list", "checks", "claim", "Faster",
		       "verdict", "too small to tell", "detail", "2 CPUs"),
	     json_pack("{sf, s[{ss, sf, sf, sn, sf, sf}]}", "hit_ratio", 0.987,
		       "classes", "class", "mapping", "acquired_per_op", 4.0,
		       "contended_share", 0.5, "wait_share", "acquire_share",
		       0.123, "hold_share", 0.25));
	page = output_of("env LC_ALL=de_DE.UTF-8 lwscale report b.json -o -");
	EXPECT_NE(NULL, strstr(page, "A &#60;title&#62;"));
	EXPECT_NE(NULL, strstr(page, "too small to tell"));
	EXPECT_NE(NULL, strstr(page, "alt=\"classes"));
	EXPECT_NE(NULL, strstr(page, "98.70%"));
	EXPECT_NE(NULL, strstr(page, "<td>-</td><td>12.3%</td>"));
}

TEST_F(report, labels_stay_text)
{
	static const char label[] =
		"`touch x` @m a_b^c <b>&#x '\"\\ %s\n!touch y";
	char *text;

	edit(json_pack("{s{ss, ss}}", "environment", "cpu", label, "command",
		       label),
	     json_pack("{ss}", "scenario", label));
	ASSERT_TRUE(succeeds(
		"sed -i 's/\"tas\"/\"`touch z` 5%s\"/; s/\"workers\": 2/\"workers\": 1/' b.json"));
	text = output_of("lwscale report b.json -o - --plots plots");
	EXPECT_NE(NULL,
		  strstr(text, "&#60;b&#62;&#38;#x &#39;&#34;\\ %s !touch y"));
	EXPECT_EQ(NULL, strstr(text, "<b>&"));

	text = output_of("cat plots/throughput-1-1.svg");
	EXPECT_NE(NULL, strstr(text, "`touch x` @m a_b^c &lt;b"));
	EXPECT_NE(NULL, strstr(text, "'\"\\ %s !touch y"));
	EXPECT_NE(NULL, strstr(text, "`touch z` 5%s<"));
	EXPECT_EQ(NULL, strstr(text, "&#x"));
	EXPECT_STREQ("a.json\nb.json\nplots\n", output_of("ls"));
}

TEST(labels_are_cleaned)
{
	EXPECT_STREQ(" [0m \xef\xbf\xbd",
		     clean_text("\033[0m\xc2\x9b\xff", CLEAN_WHOLE));
	EXPECT_STREQ("1\xc2\xb5s", clean_text("1\xc2\xb5s", 3));
	EXPECT_STREQ("1\xc2\xb5\xe2\x80\xa6", clean_text("1\xc2\xb5sec", 3));
}

TEST_F(report, png)
{
	ASSERT_TRUE(
		succeeds("lwscale report a.json --plots . --plot-format png"));
	EXPECT_STREQ("\x89PNG", output_of("head -c4 throughput-1-1.png"));
}

TEST_F(report, without_gnuplot)
{
	const char *text;

	ASSERT_TRUE(succeeds(
		"sh -c 'ln -s \"$(command -v lwscale)\" .; echo old >a.html'"));
	EXPECT_TRUE(
		command_refused("env PATH=. lwscale report a.json -o a.html", 1,
				"install gnuplot-nox"));
	EXPECT_STREQ("old\n", output_of("cat a.html"));

	/* The run was real, so its marks are whatever the machine did to it. */
	edit(json_object(),
	     json_pack("{s[], s[{ss, ss, ss, s{s[iii] s[iii] s[iii]}}]}",
		       "disturbed", "histograms", "counter", "wait_histogram",
		       "class", "lock", "mode", "shared", "buckets", "low", 64,
		       96, 512, "high", 65, 97, 520, "count", 30, 10, 2));
	text = output_of("env PATH=. lwscale report b.json");
	EXPECT_NE(
		NULL,
		strstr(text,
		       "ops/s, measured\n  Waits, shared: 42 samples, p50 64ns, p99 520ns, max 520ns\n"
		       "      64ns .. 128ns           40 ########################################\n"
		       "           ...\n"
		       "     512ns .. 1.02us           2 ##\n"));

	edit(json_object(),
	     json_pack("{s[ss]}", "disturbed", "overlap", "drain"));
	text = output_of("env PATH=. lwscale report b.json");
	EXPECT_EQ(2, occurrences(text, ", measured, marked overlap, drain\n"));
}

TEST_F(report, bad_input)
{
	static const char *const cases[][2] = {
		{ "", "expected a result file" },
		{ "missing.json", "missing.json" },
		{ "a.json cut.json -o a.html", "cut.json: truncated" },
		{ "b.json", "b.json: format 99" },
		{ "a.json -o ./a.json", "would replace" },
		{ "a.json -o a.png", "--plots" },
		{ "a.json -o missing/a.html", "No such file" },
		{ "a.json --plots a.json", "cannot make the directory" },
		{ "a.json --plots p --plot-format gif", "plot-format" },
		{ "a.json --plot-format png", "needs --plots" },
		{ "a.json --plot p", "did you mean '--plots'" },
	};

	ASSERT_TRUE(succeeds("head -c 300 a.json >cut.json"));
	edit(json_pack("{si}", "format", 99), json_object());
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(command_refused(xasprintf("lwscale report %s",
						      cases[i][0]),
					    2, cases[i][1]));
	EXPECT_STREQ("a.json\nb.json\ncut.json\n", output_of("ls -A"));
}

TEST_HARNESS_MAIN
