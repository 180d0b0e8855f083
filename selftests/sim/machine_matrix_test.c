// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading latency matrices, and finding a machine's shape in them. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/machines.h"
#include "userspace/cli/base/base.h"

#define MAX_CPUS 512

/* Each CPU's core, cluster and socket. */
static unsigned int unit[MAX_CPUS][OTHER_SOCKET], cpus;
static const double costs[NR_DISTANCES] = { 8, 35, 90, 220 };

static void add_cpus(unsigned int count, unsigned int threads,
		     unsigned int cores, unsigned int clusters)
{
	for (unsigned int first = cpus, i = 0; i < count; i++, cpus++) {
		unit[cpus][SAME_CORE] = first + i / threads;
		unit[cpus][SAME_CLUSTER] = first + i / threads / cores;
		unit[cpus][SAME_SOCKET] =
			first + i / threads / cores / clusters;
	}
}

static double exact(unsigned int a, unsigned int b)
{
	unsigned int distance = 0;

	while (distance < OTHER_SOCKET &&
	       unit[a][distance] != unit[b][distance])
		distance++;
	return costs[distance];
}

/* Numbers the CPUs at random. */
static const char *measure(double (*latency)(unsigned int, unsigned int))
{
	unsigned int order[MAX_CPUS] = {};
	FILE *file = must(fopen("m.csv", "w"));

	for (unsigned int i = 0; i < cpus; i++) {
		unsigned int j = lrand48() % (i + 1);

		order[i] = order[j];
		order[j] = i;
	}
	for (unsigned int i = 0; i < cpus; i++) {
		for (unsigned int j = 0; j < cpus; j++) {
			if (j < i)
				fprintf(file, "%.2f",
					latency(order[i], order[j]));
			fputc(j + 1 < cpus ? ',' : '\n', file);
		}
	}
	fclose(file);
	return load("m.csv");
}

TEST_F(files, medians_and_what_comes_from_the_default_machine)
{
	struct machine_model base;

	ASSERT_EQ(0, lws_machine_load("xeon-4s-64", NULL, &base));
	EXPECT_STARTS("1x1x2x2 8.5 32 32 ",
		      load_text("m.csv", ",,,\n30,,,\n8,31,,\n33,9,99,\n"));
	EXPECT_STREQ("m.csv", model.shape.name);
	EXPECT_TRUE(model.transfer[OTHER_SOCKET] ==
		    base.transfer[OTHER_SOCKET]);
	EXPECT_TRUE(model.memory == 100);
	EXPECT_TRUE(model.atomic == base.atomic && model.slice == base.slice);
}

/* Off by up to 10%, and one in a hundred of the longer ones is disturbed. */
static double noisy(unsigned int a, unsigned int b)
{
	double ns = exact(a, b);

	if (cpus > 16 && ns > costs[SAME_CLUSTER] && drand48() < 0.01)
		return 5 * ns;
	return ns * (0.9 + 0.2 * drand48());
}

static unsigned int online_cpus(void)
{
	unsigned int count = 0;

	for (uint32_t cpu = 0; cpu < machine_cpus(&model.shape); cpu++)
		count += !model.offline[cpu];
	return count;
}

static enum distance model_distance(uint32_t a, uint32_t b)
{
	enum distance d = SAME_CORE;

	for (; (a /= machine_count(&model.shape, d)) !=
	       (b /= machine_count(&model.shape, d));
	     d++)
		;
	return d;
}

/* Whether as many of the model's pairs have each cost as the machine's do. */
static bool pairs_cost_what_was_measured(void)
{
	int pairs[NR_DISTANCES] = {};

	for (int d = 0; d < NR_DISTANCES; d++) {
		for (uint32_t a = 0; a < cpus; a++)
			for (uint32_t b = 0; b < a; b++)
				pairs[d] += exact(a, b) == costs[d];
		for (uint32_t a = 0; a < machine_cpus(&model.shape); a++)
			for (uint32_t b = 0; b < a; b++)
				pairs[d] -=
					!model.offline[a] &&
					!model.offline[b] &&
					fabs(model.transfer[model_distance(a,
									   b)] /
						     costs[d] -
					     1) < 0.11;
	}
	return online_cpus() == cpus &&
	       !memcmp(pairs, (int[NR_DISTANCES]){}, sizeof(pairs));
}

TEST_F(files, a_random_shape_is_recovered_or_called_a_guess)
{
	for (int seed = 0; seed < 200; seed++) {
		unsigned int counts[NR_DISTANCES];
		char shape[64];
		bool ambiguous;

		srand48(seed);
		counts[SAME_CORE] = 1 << lrand48() % 3;
		counts[SAME_CLUSTER] = 2 + lrand48() % 7;
		counts[SAME_SOCKET] = 1 + lrand48() % 3;
		counts[OTHER_SOCKET] = 1 + lrand48() % 4;
		ambiguous = (counts[SAME_SOCKET] > 1) !=
			    (counts[OTHER_SOCKET] > 1);
		cpus = 0;
		add_cpus(counts[0] * counts[1] * counts[2] * counts[3],
			 counts[0], counts[1], counts[2]);
		snprintf(shape, sizeof(shape), "%ux%ux%ux%u ", counts[3],
			 counts[2], counts[1], counts[0]);
		measure(noisy);
		EXPECT_TRUE(pairs_cost_what_was_measured());
		EXPECT_EQ(ambiguous, !!strstr(model.caveat, "is a guess"));

		/* The correction that the caveat asks for keeps every cost. */
		EXPECT_STARTS(
			shape,
			ambiguous ?
				load_text(
					"m.ini",
					"[machine]\nbase = m.csv\nsockets = %u\nclusters = %u",
					counts[3], counts[2]) :
				load("m.csv"))
		TH_LOG("seed %d", seed);
		EXPECT_TRUE(pairs_cost_what_was_measured());
		EXPECT_STREQ("", model.caveat);
	}
}

TEST_F(files, any_cpus_may_be_masked_out)
{
	for (int seed = 0; seed < 100; seed++) {
		srand48(seed);
		cpus = 0;
		add_cpus(64, 2, 4, 2 + 2 * (seed % 2));
		for (int masked = 1 + seed % 3; masked; masked--)
			memcpy(unit[lrand48() % cpus], unit[cpus - 1],
			       sizeof(*unit)),
				cpus--;
		EXPECT_STARTS(seed % 2 ? "2x4x4x2 " : "4x2x4x2 ",
			      measure(noisy));
		EXPECT_TRUE(pairs_cost_what_was_measured())
		TH_LOG("seed %d", seed);
	}
}

static double groups_at[2];

static double two_tiers(unsigned int a, unsigned int b)
{
	double ns = exact(a, b);

	return ns == costs[SAME_CORE] ? ns :
					groups_at[ns > costs[SAME_CLUSTER]];
}

/* The latencies are those of an EPYC 7773X, two Xeon X5650 and a Ryzen 7950X. */
TEST_F(files, the_guess_suits_known_machines)
{
	static const struct {
		unsigned int groups;
		double within, between;
		const char *loaded;
	} machines[] = {
		{ 8, 26, 117, "1x8x4x2 8 26 117 117" },
		{ 2, 37, 74, "2x1x4x2 8 37 74 74" },
		{ 2, 16, 73, "1x2x4x2 8 16 73 73" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		cpus = 0;
		add_cpus(8 * machines[i].groups, 2, 4, 1);
		groups_at[0] = machines[i].within;
		groups_at[1] = machines[i].between;
		EXPECT_STREQ(machines[i].loaded, measure(two_tiers));
	}
}

/* With a clock that ticks every 5 ns, some threads look as far apart as the nearest cores. */
static double coarse(unsigned int a, unsigned int b)
{
	if (a / 2 == b / 2)
		return a % 8 < 4 ? 5 : 10.5;
	return a + b == 3 && a * b == 2 ? 10.5 : 15.5;
}

TEST_F(files, a_coarse_clock_loses_no_threads)
{
	cpus = 16;
	EXPECT_STARTS("1x1x8x2 ", measure(coarse));
	EXPECT_EQ(16, online_cpus());
}

static double by_way_of_home(unsigned int a, unsigned int b)
{
	double ns = exact(a, b);

	return ns == costs[SAME_SOCKET] && unit[a][SAME_SOCKET] ? 200 : ns;
}

TEST_F(files, only_the_home_socket_shows)
{
	add_cpus(96, 2, 4, 6);
	for (int seed = 0; seed < 10; seed++) {
		EXPECT_STREQ("2x6x4x2 8 35 90 220", measure(by_way_of_home));
		EXPECT_EQ(96, online_cpus());
	}
	EXPECT_NE(NULL, strstr(model.caveat, "Only one socket shows"));
	EXPECT_NE(NULL, strstr(model.caveat, "for 21% of the measured pairs"));
	load_text("m.ini", "[machine]\nbase = m.csv\nsockets = 2");
	EXPECT_STARTS("These costs are off", model.caveat);
}

static double one_core_disturbed(unsigned int a, unsigned int b)
{
	return a + b == 1 ? 50 : exact(a, b);
}

TEST_F(files, a_disturbed_pair_is_still_a_core)
{
	add_cpus(32, 2, 8, 1);
	EXPECT_STREQ("2x1x8x2 8 35 220 220", measure(one_core_disturbed));
}

static double one_cluster(unsigned int a, unsigned int b)
{
	return fmin(exact(a, b), costs[SAME_CLUSTER]);
}

TEST_F(files, only_some_cores_may_have_threads)
{
	add_cpus(12, 2, 6, 1);
	add_cpus(8, 1, 8, 1);
	EXPECT_STARTS("1x1x14x2 8 35 ", measure(one_cluster));
	EXPECT_EQ(20, online_cpus());
}

TEST_F(files, groups_may_be_uneven)
{
	add_cpus(14, 1, 8, 1);
	EXPECT_STARTS("2x1x8x1 ", measure(exact));
	EXPECT_TRUE(pairs_cost_what_was_measured());
}

static double five_tiers(unsigned int a, unsigned int b)
{
	static const double tiers[] = { 8, 30, 50, 150, 400 };

	return tiers[(int)log2(a ^ b)];
}

TEST_F(files, the_closest_tiers_merge_if_there_are_too_many)
{
	cpus = 32;
	EXPECT_STREQ("2x2x4x2 8 50 150 400", measure(five_tiers));
}

TEST_F(files, as_people_save_them)
{
	static const char *const forms[] = {
		"\xef\xbb\xbf,,,\r\n8.5,,,\r\n30,31,,\r\n33,34,8.5,\r\n\r\n,,,\r\n",
		"# note\n\"\",\"\",\"\",\"\"\n\"8,5\",,,\n 30 , 31 ns,,\n33,34,8.5,",
		"sep=;\n;;;\n8,500;;;\n30;31;;\n33;34;8,500;\n",
		"\t\t\t\r8.5\t\t\t\r30\t31\t\t\r33\t34\t85e-1\t\r",
		"8.5\n30,31\n33,34,8.5\n",
		"CPU: A; B\nNum cores: 4\n\n1) CAS latency\n\n,,,\n8.5,,,\n30,31,,\n33,34,8.5,\n",
		"\"Our server, idle\";;;\n;;;\n8,5;;;\n30;31;;\n33;34;8,5;\n",
		"8.5,,\n30,31,\n33,34,8.5\n",
		",,,,\n8.5,,,,\n30,31,,,\n33,34,8.5,,\n",
		"0,NaN,-,\n8.5,0,,\n30,31,0,\n33,34,8.5,0\n",
		",8,30,33\n9,,31,34\n30,31,,9\n33,34,8,\n",
		"1,8.5,30,33\n8.5,1,31,34\n30,31,1,8.5\n33,34,8.5,1\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		EXPECT_STARTS("1x1x2x2 8.5 32 32 ",
			      load_text("M.CSV", "%s", forms[i]));
}

#define PM "\xc2\xb1"
#define PRINTED                                                       \
	"CPU: A [4 threads]\nNum cores: 4\n\n1) CAS latency\n\n"      \
	"       0     1     2     5\n  0\n  1   8" PM "0\n  2  30" PM \
	"1  31" PM "0\n"
#define LAST_ROW "  5  33" PM "0  34" PM "12   9" PM "0\x20\n"

TEST_F(files, as_the_tool_prints_them)
{
	static const char *const forms[] = {
		PRINTED LAST_ROW,
		PRINTED LAST_ROW "\n  Min  latency: 8.0ns " PM
				 "0.0 cores: (1,0)\n\n2) Other\n 0\n 1 99" PM
				 "0\n",
		PRINTED "  5 \033[1;37m33\033[0m\033[2m" PM "0\033[0m 34" PM
			"1 9" PM "0\r\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		EXPECT_STARTS("1x1x2x2 8.5 32 ",
			      load_text("m.txt", "%s", forms[i]));
		EXPECT_STARTS("1x1x2x2 8.5 32 ",
			      load_text("m.csv", "%s", forms[i]));
	}
	EXPECT_STARTS("1x1x2x2 8.5 32 ", load_text("m.ini", "[machine]\n; 1" PM
							    "1\nbase = m.txt"));
	EXPECT_STARTS("m:9: the matrix is ragged: it ends after 3 rows",
		      load_text("m", PRINTED));
	EXPECT_STARTS("m:10: the matrix is ragged: this row should have 3",
		      load_text("m", PRINTED "  5  33" PM "0\n"));
	EXPECT_STARTS("m:10: column 2 has '34'",
		      load_text("m", PRINTED "  5  33" PM "0 34 9" PM "0\n"));
}

TEST_F(files, mistakes_have_a_line)
{
	static const char *const cases[][2] = {
		{ "", "1: there are no latencies" },
		{ ",,\n,,\n", "2: there are no latencies" },
		{ ",\na,", "2: column 1 has 'a', not a latency" },
		{ ",1,2\n1,,9\n2,9,", "1: these are CPU numbers" },
		{ ",,\n5,,\n5,-5,", "3: column 2 has '-5', not a latency" },
		{ ",,\n5,,\n#N/A,5,", "3: column 1 has '#N/A'" },
		{ ",\n\"1,234\",", "2: column 1 has '1,234'" },
		{ ",\n1e9,",
		  "2: column 1 has 1e9; a latency is in nanoseconds" },
		{ ",,\n5,,\n5,,", "3: the matrix is ragged: column 2 lacks" },
		{ ",,\n5,,\n0,5,", "3: the matrix is ragged: column 1 lacks" },
		{ ",,\n5,5,\n5,5,",
		  "2: the matrix is ragged: CPU 1's row should end at column 1" },
		{ ",,\n5,,\n5,5,,,",
		  "3: the matrix is ragged: this row has 5 cells" },
		{ ",,,\n5,,,\n5,5,,\n",
		  "3: the matrix is ragged: it ends after 3 rows" },
		{ ",5,5\n5,,5\n",
		  "2: the matrix is ragged: it ends after 2 rows" },
		{ ",5\n5,\n5,5", "3: the matrix is ragged: it has more rows" },
	};
	char commas[MACHINE_MAX_CPUS + 1] = {}, expected[128];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		snprintf(expected, sizeof(expected), "m.csv:%s", cases[i][1]);
		EXPECT_STARTS(expected, load_text("m.csv", "%s", cases[i][0]));
	}
	memset(commas, ',', MACHINE_MAX_CPUS);
	EXPECT_STARTS("m.csv:1: the matrix is too large",
		      load_text("m.csv", "%s", commas));
}

TEST_HARNESS_MAIN
