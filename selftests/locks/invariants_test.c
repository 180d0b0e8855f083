// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Verification can fail: take one class's lock away, and it must notice. */
#include <stdint.h>
#include <stdlib.h>

#include "engine/run.h"
#include "scenarios/table.h"

#undef ARRAY_SIZE
#include <kselftest_harness.h>

#define WORKERS 4

static const struct lwscale_setting crowded[] = {
	{ "writes", PPM / 2 }, { "scale", 1 }, { "shared-buffers", 16 << 13 },
	{ "think", 0 },	       { "io", 0 },    { "pin", 0 },
};

static struct run *plan(const struct lwscale_setting *settings, u32 count,
			u32 workers)
{
	struct lwscale_create request = {
		.scenario = "pgbench",
		.lock = "lw-cas",
		.flags = LWSCALE_CREATE_VERIFY,
		.workers = workers,
		.settings = (uintptr_t)settings,
		.nr_settings = count,
		.setting_size = sizeof(*settings),
		.duration_ns = 20 * NSEC_PER_MSEC,
	};
	struct run *run = host_alloc(sizeof(*run));

	if (run_read_request(run, &request))
		abort();
	return run;
}

static struct run *current;

static void *work(void *index)
{
	run_work(current, (uintptr_t)index, LWSCALE_PHASE_MEASURE);
	return NULL;
}

static u64 violations_without(const char *name)
{
	pthread_t threads[WORKERS];
	u64 violations = 0;

	current = plan(crowded, ARRAY_SIZE(crowded), WORKERS);
	if (run_build(current))
		abort();
	for (u32 i = 0; i < current->setup.nr_classes; i++)
		if (!strcmp(current->setup.scenario->classes[i].name, name))
			current->setup.classes[i]->id = LOCK_none;
	for (uintptr_t i = 0; i < current->setup.workers; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	for (u32 i = 0; i < current->setup.workers; i++) {
		pthread_join(threads[i], NULL);
		violations += run_worker(current, i)->violations;
	}
	run_free(current);
	return violations;
}

TEST(each_class_is_missed)
{
	static const char *const names[] = { "procarray", "mapping", "content",
					     "pin" };

	EXPECT_EQ(0, violations_without(""));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int tries = 0;

		while (tries < 200 && !violations_without(names[i]))
			tries++;
		EXPECT_GT(200, tries) TH_LOG("%s", names[i]);
	}
}

static u64 memory_at(u64 factor)
{
	const struct lwscale_setting settings[] = {
		{ "scale", 3000 * factor },
		{ "shared-buffers", (8ULL << 30) * factor },
	};
	struct run *run = plan(settings, ARRAY_SIZE(settings), 2);
	u64 bytes = run_memory(run);

	run_free(run);
	return bytes;
}

TEST(a_million_buffers_take_under_256_mib)
{
	EXPECT_GT(256 << 20, memory_at(1));
	EXPECT_LT(memory_at(1) * 95 / 10, memory_at(10));
	EXPECT_GT(memory_at(1) * 105 / 10, memory_at(10));
}

TEST(every_descent_stays_on_its_levels)
{
	struct setup setup = { .scenario = &buffers_scenario };
	struct random random;

	random_seed(&random, 1, 0);
	for (int round = 0; round < 20000; round++) {
		u32 pages = MIN_PAGES +
			    (random_below(&random, MAX_PAGES - MIN_PAGES) >>
			     random_below(&random, 30));
		struct table table = {};
		u32 last;

		ASSERT_EQ(0, table_plan(&table, &setup, pages));
		last = table.heap.items - 1;
		ASSERT_TRUE(table.levels == 3 || table.levels == 4);
		ASSERT_EQ(1, table.first[1]);
		ASSERT_EQ(pages - 1, table.first[table.levels] + last);
		for (u32 i = 0; i < table.levels; i++)
			ASSERT_LT(table.first[i] + last / table.span[i],
				  table.first[i + 1]);
	}
}

TEST_HARNESS_MAIN
