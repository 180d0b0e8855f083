// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Ratios, their intervals and verdicts, against known answers. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/command.h"
#include "userspace/cli/result/result.h"

#define MOST 40
#define TRIALS 4000
/* Three standard errors below the level, over that many trials. */
#define LEAST_COVERED (0.94 * TRIALS)

static bool near(double a, double b)
{
	return fabs(a - b) < 1e-3;
}

static double uniform(uint64_t *seed)
{
	return ((double)(random_next(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(uniform(seed)));

	return radius * cos(2 * M_PI * uniform(seed));
}

static double flat(uint64_t *seed)
{
	return 2 * uniform(seed) - 1;
}

/* One run in ten is far out. */
static double heavy_tailed(uint64_t *seed)
{
	double scale = uniform(seed) < 0.1 ? 10 : 1;

	return scale * normal(seed);
}

static void draw(double *samples, size_t count, double median, double scatter,
		 double (*noise)(uint64_t *seed), uint64_t *seed)
{
	for (size_t i = 0; i < count; i++)
		samples[i] = median * exp(scatter * noise(seed));
}

TEST(few_repeats_get_students_interval)
{
	const double of[] = { 2, 2 * M_E, 2 / M_E }, over[] = { 1, 1, 1 };
	struct estimate ratio = ratio_paired(of, over, 3);

	EXPECT_TRUE(near(2, ratio.median));
	EXPECT_TRUE(near(4.303 / sqrt(3), log(ratio.high / 2)));
	EXPECT_TRUE(near(4.303 / sqrt(3), log(2 / ratio.low)));
	EXPECT_TRUE(ratio.confidence == RATIO_LEVEL);
	EXPECT_EQ(VERDICT_TOO_FEW, ratio_verdict(ratio_paired(of, over, 2), 0));
	EXPECT_EQ(VERDICT_TOO_FEW,
		  ratio_verdict(ratio_unpaired(of, 3, over, 2), 0));
}

TEST(more_get_order_statistics)
{
	const double of[] = { 9, 1, 8, 2, 7, 3, 6, 4, 5 };
	const double over[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1 };
	struct estimate paired = ratio_paired(of, over, 9),
			inverse = ratio_unpaired(over, 9, of, 9);

	EXPECT_TRUE(paired.low == 2 && paired.median == 5 && paired.high == 8);
	EXPECT_TRUE(near(1 / 8.0, inverse.low) && near(1 / 2.0, inverse.high));
}

TEST(zero_is_a_count_and_no_divisor)
{
	const double none[] = { 0, 0, 0 }, some[] = { 1, 2, 3 };

	EXPECT_EQ(VERDICT_SLOWER,
		  ratio_verdict(ratio_paired(none, some, 3), 0));
	EXPECT_TRUE(isnan(ratio_paired(some, none, 3).median));
}

TEST(intervals_cover_however_unequal_the_scatter)
{
	static const size_t counts[][2] = { { 3, 3 },  { 4, 4 },  { 5, 5 },
					    { 3, 20 }, { 20, 5 }, { 9, 9 },
					    { 40, 40 } };
	static __typeof__(&normal) const noises[] = { normal, heavy_tailed };
	static const double scatters[] = { 0.002, 0.02, 0.2 };
	uint64_t seed = 1;

	for (size_t n = 0;
	     n < ARRAY_SIZE(noises) * ARRAY_SIZE(scatters) * ARRAY_SIZE(counts);
	     n++) {
		const size_t *count = counts[n / 6];
		int unpaired = 0, paired = 0;

		for (int i = 0; i < TRIALS; i++) {
			double a[MOST], b[MOST];
			struct estimate ratio;

			draw(a, MOST, 1.5, scatters[n % 3], noises[n / 3 % 2],
			     &seed);
			draw(b, MOST, 1, 0.02, noises[n / 3 % 2], &seed);
			ratio = ratio_unpaired(a, count[0], b, count[1]);
			unpaired += ratio.low <= 1.5 && ratio.high >= 1.5;
			ratio = ratio_paired(a, b, count[0]);
			paired += ratio.low <= 1.5 && ratio.high >= 1.5;
		}
		EXPECT_GE(unpaired, LEAST_COVERED)
		TH_LOG("case %zu", n);
		EXPECT_GE(paired, LEAST_COVERED)
		TH_LOG("case %zu", n);
	}
}

TEST(finds_a_gap_and_invents_none)
{
	int invented = 0, found = 0;
	uint64_t seed = 2;

	for (int i = 0; i < TRIALS; i++) {
		double a[5], like[5], worse[5];

		draw(a, 5, 1, 0.1, flat, &seed);
		draw(like, 5, 1, 0.1, flat, &seed);
		draw(worse, 5, 0.7, 0.1, flat, &seed);
		invented += ratio_verdict(ratio_unpaired(like, 5, a, 5), 0) <=
			    VERDICT_SLOWER;
		found += ratio_verdict(ratio_unpaired(worse, 5, a, 5),
				       LEAST_EFFECT) == VERDICT_SLOWER;
	}
	EXPECT_LE(invented, TRIALS / 20);
	EXPECT_GE(found, TRIALS * 9 / 10);
}

TEST(verdicts_follow_the_whole_interval)
{
	static const struct {
		struct estimate ratio;
		enum verdict verdict;
	} cases[] = {
		{ { 1.2, 1.11, 1.3, 0.97 }, VERDICT_FASTER },
		{ { 1.2, 1.09, 1.3, 0.97 }, VERDICT_UNCLEAR },
		{ { 0.8, 0.7, 0.905, 0.97 }, VERDICT_SLOWER },
		{ { 1.05, 1.02, 1.09, 0.97 }, VERDICT_SAME },
		{ { 9, 8, 10, 0.9 }, VERDICT_TOO_FEW },
		{ { 9, NAN, NAN, NAN }, VERDICT_TOO_FEW },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_EQ(cases[i].verdict, ratio_verdict(cases[i].ratio, 0.1));
}

#define SIM \
	"lwscale run --backend sim --workers 4 --hold 1us --think 1us --duration 5ms "

TEST(run_study_and_compare_agree)
{
	struct command command;
	json_t *run, *compared, *study;

	command_enter_scratch();
	command_run(
		&command,
		"printf '[study]\nbackend=sim\nworkers=4\nhold=1us\nthink=1us\nduration=5ms\nrepeat=3\n"
		"lock=lw-cas\nbaseline=tas-spin\n[check a]\nclaim=a\nover.lock=baseline\nexpect=above 1\n' >a.ini");
	command_run(&command,
		    SIM "--lock lw-cas --baseline tas-spin -o a.json");
	run = json_load_file("a.json", 0, NULL);
	compared = command_json(
		"lwscale compare a.json --lock tas-spin=lw-cas --format json");
	study = command_json("lwscale study a.ini --format json");
	command_leave_scratch();

	EXPECT_STREQ("faster", json_string_at(run, "results.0.verdict"));
	EXPECT_STREQ("faster",
		     json_string_at(compared, "comparisons.0.verdict"));
	EXPECT_STREQ("shows", json_string_at(study, "study.checks.0.verdict"));
	EXPECT_TRUE(json_equal(json_at(run, "results.0.ratio"),
			       json_at(compared, "comparisons.0.ratio")));
	EXPECT_TRUE(json_equal(json_at(run, "results.0.ratio"),
			       json_at(study, "study.checks.0.ratio")));
}

TEST(a_broken_lock_gets_no_verdict)
{
	struct command command;

	command_enter_scratch();
	EXPECT_EQ(3,
		  command_run(
			  &command, SIM
			  "--lock none --baseline lw-cas --writes 50 --verify "
			  "--isolation preempt -o a.json"));
	EXPECT_STREQ("unclear",
		     json_string_at(json_load_file("a.json", 0, NULL),
				    "results.0.verdict"));
	EXPECT_EQ(
		1,
		command_run(
			&command,
			"lwscale compare a.json --lock lw-cas=none --fail-on-regression"));
	EXPECT_NE(NULL, strstr(command.out, "unclear  violations"));
	command_run(
		&command,
		"printf '[study]\nbackend=sim\nworkers=4\nwrites=50\nverify=on\nduration=100us\n"
		"lock=none\nbaseline=lw-cas\n[check a]\nclaim=a\nover.lock=baseline\nexpect=above 1.2\n' >a.ini");
	EXPECT_EQ(3, command_run(&command, "lwscale study a.ini"));
	EXPECT_NE(NULL, strstr(command.out, "[unclear]"));
	command_leave_scratch();
}

TEST_HARNESS_MAIN
