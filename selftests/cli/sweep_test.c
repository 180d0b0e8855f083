// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where workers go on machines that we do not have, and the order of runs. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "userspace/cli/sweep/sweep.h"

static char *place(const char *topology, const char *cpus,
		   enum placement placement, unsigned int workers)
{
	struct names words = {};
	struct machine machine = {};
	uint32_t *placed;

	setenv("HWLOC_SYNTHETIC", topology, 1);
	machine_survey(&machine, cpus);
	placed = machine_place(&machine, placement, workers);
	for (unsigned int i = 0; i < workers; i++)
		names_add(&words, xasprintf("%u", placed[i]));
	free(placed);
	machine_free(&machine);
	return names_join(&words, " ");
}

TEST(placements)
{
	/* Numbered as x86 does: CPU N and CPU N + 4 share a core. */
	const char *x86 = "pack:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)";

	EXPECT_STREQ("0 4 1 5 2 6 3 7",
		     place(x86, "0-7", PLACEMENT_COMPACT, 8));
	EXPECT_STREQ("0 1 2 3 4 5 6 7", place(x86, "0-7", PLACEMENT_CORES, 8));
	EXPECT_STREQ("0 2 1 3 4 6 5 7", place(x86, "0-7", PLACEMENT_SPREAD, 8));
	/* CPU 4 has its core to itself here. */
	EXPECT_STREQ("4 2 1 5 4 2", place(x86, "1-2,4,5", PLACEMENT_SPREAD, 6));
	EXPECT_STREQ("0 1 2", place("pu:3", "0-2", PLACEMENT_SPREAD, 3));
}

TEST(more_than_1024_cpus)
{
	struct machine machine = {};

	setenv("HWLOC_SYNTHETIC", "pack:8 core:128 pu:4", 1);
	machine_survey(&machine, "0-4095");
	ASSERT_EQ(4096, machine.nr_cpus);
	for (enum placement p = 0; p < NR_PLACEMENTS; p++) {
		bool seen[4096] = {};

		for (int i = 0; i < 4096; i++) {
			ASSERT_FALSE(seen[machine.order[p][i]]);
			seen[machine.order[p][i]] = true;
		}
	}
	for (int i = 0; i < 4096; i++)
		ASSERT_EQ(i % 8,
			  machine_socket(&machine,
					 machine.order[PLACEMENT_SPREAD][i]));
}

static void plan(struct sweep *sweep, const char *line)
{
	static const struct option_spec specs[] = {
		{ "backend", "" },  { "lock", "" },
		{ "baseline", "" }, { "workers", "" },
		{ "cpus", "" },	    { "placement", "" },
		{ "repeat", "" },   {}
	};
	struct names words = names_split(line, ' ');
	struct options options;

	options_parse(&options, specs, words.count, words.words);
	plan_sweep(sweep, &options, backend_choose(&options, "kernel"), NULL);
}

TEST(locks_alternate_and_odd_repeats_go_backwards)
{
	static const char *const order[] = {
		"--lock tas --workers 1",
		"--lock lw-cas --workers 1",
		"--lock tas --workers 2",
		"--lock lw-cas --workers 2",
	};
	struct sweep sweep;

	plan(&sweep,
	     "run --backend native --lock tas,lw-cas,tas --workers 1,2");
	ASSERT_EQ(4, sweep.nr_points);
	for (int repeat = 0; repeat < 3; repeat++) {
		for (int at = 0; at < 4; at++)
			EXPECT_STREQ(order[repeat == 1 ? 3 - at : at],
				     point_label(&sweep,
						 sweep_point_at(&sweep, repeat,
								at)));
		EXPECT_NE(sweep_seed(&sweep, repeat),
			  sweep_seed(&sweep, repeat + 1));
	}
}

/* A repeat of half a second, in which two workers did @a and @b operations. */
static void invent_repeat(struct point *point, uint64_t a, uint64_t b)
{
	static const struct lwscale_describe ops = { .name = "ops" };
	static const struct lwscale_describe elapsed = { .name = "elapsed_ns" };
	struct lwscale_record record = { .value = a + b };
	struct repeat *repeat;

	if (!point->repeats)
		point->repeats = xcalloc(3, sizeof(*repeat));
	repeat = &point->repeats[point->nr_repeats++];
	repeat->worker_ops = xcalloc(2, sizeof(uint64_t));
	repeat->worker_ops[0] = a;
	repeat->worker_ops[1] = b;
	tally_add(&repeat->tally, &ops, &record);
	record.value = 500000000;
	tally_add(&repeat->tally, &elapsed, &record);
}

TEST(figures_from_known_counts)
{
	struct sweep sweep;
	json_t *point;

	setenv("HWLOC_SYNTHETIC", "pack:2 core:1 pu:1", 1);
	plan(&sweep,
	     "run --backend native --baseline tas --repeat 3 --cpus 0-1");
	sweep.points[0].baseline = &sweep.points[1];
	invent_repeat(&sweep.points[0], 100, 300);
	invent_repeat(&sweep.points[1], 50, 50);
	invent_repeat(&sweep.points[0], 75, 25);
	invent_repeat(&sweep.points[1], 100, 100);
	invent_repeat(&sweep.points[0], 150, 150);
	point = json_at(result_json(&sweep, json_object()), "results.0");

	EXPECT_TRUE(json_number_at(point, "ops_per_sec.median") == 600);
	EXPECT_TRUE(json_number_at(point, "ops_per_sec.low") == 200);
	EXPECT_TRUE(json_number_at(point, "ops_per_sec.high") == 800);
	/* Paired, and without the repeat that the baseline lacks. */
	EXPECT_TRUE(json_number_at(point, "ratio.low") == 0.5);
	EXPECT_TRUE(json_number_at(point, "ratio.high") == 4);
	EXPECT_TRUE(json_number_at(point, "min_share") == 0.5);
	EXPECT_TRUE(json_number_at(point, "sockets.0.ops_per_sec.median") ==
		    200);
	EXPECT_TRUE(json_number_at(point, "sockets.1.ops_per_sec.median") ==
		    300);
	EXPECT_TRUE(json_is_null(json_at(point, "wait_ns.shared.p50")));
}

TEST_HARNESS_MAIN
