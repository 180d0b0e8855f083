// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The hooks around the measured time, and what the command sees by them. */
#include <kselftest_harness.h>
#include <sched.h>
#include <stdatomic.h>

#include "lib/command.h"
#include "lib/runs.h"
#include "userspace/cli/base/base.h"
#include "userspace/lib/liblwscale.h"

#define WORKERS 3

FIXTURE(hooks)
{
	struct lwscale *lws;
	struct lwscale_spec spec;
	struct lwscale_result *result;
	char order[16];
	atomic_uint calls;
	char failing;
	pid_t threads[WORKERS];
	unsigned int regions;
};

static int note(void *context, char hook)
{
	FIXTURE_DATA(hooks) *self = context;

	self->order[self->calls++] = hook;
	return hook == self->failing ? -EDOM : 0;
}

static int measure_begin(void *context)
{
	FIXTURE_DATA(hooks) *self = context;
	struct lwscale_region region;

	while (!lwscale_get_region(self->lws, self->regions, &region,
				   sizeof(region)))
		self->regions++;
	return note(context, '[');
}

static int measure_end(void *context)
{
	return note(context, ']');
}

static int worker_begin(void *context, uint32_t worker)
{
	FIXTURE_DATA(hooks) *self = context;

	self->threads[worker] = gettid();
	return note(context, '(');
}

static int worker_end(void *context, uint32_t worker)
{
	FIXTURE_DATA(hooks) *self = context;

	return note(context, self->threads[worker] == gettid() ? ')' : '?');
}

FIXTURE_SETUP(hooks)
{
	ASSERT_EQ(0, backend_open(&self->lws));
	self->spec = micro_spec(WORKERS, 2 * MS);
	self->spec.warmup_ns = 2 * MS;
	self->spec.context = self;
	self->spec.measure_begin = measure_begin;
	self->spec.measure_end = measure_end;
	self->spec.worker_begin = worker_begin;
	self->spec.worker_end = worker_end;
}

FIXTURE_TEARDOWN(hooks)
{
	lwscale_result_free(self->result);
	lwscale_close(self->lws);
}

TEST_F(hooks, nest_around_the_measure_phase)
{
	ASSERT_EQ(0, lwscale_run(self->lws, &self->spec, &self->result));
	EXPECT_STREQ("[((()))]", self->order);
	EXPECT_LT(0, self->regions);
	EXPECT_NE(gettid(), self->threads[0]);
}

TEST_F(hooks, a_failed_begin_has_no_end)
{
	self->failing = '[';
	EXPECT_EQ(-EDOM, lwscale_run(self->lws, &self->spec, &self->result));
	EXPECT_STREQ("[", self->order);
}

TEST_F(hooks, a_workers_failure_ends_the_run)
{
	self->failing = '(';
	EXPECT_EQ(-EDOM, lwscale_run(self->lws, &self->spec, &self->result));
	EXPECT_EQ(NULL, strchr(self->order, ')'));
	EXPECT_EQ(']', self->order[self->calls - 1]);
}

TEST_F(hooks, an_older_spec_has_none)
{
	self->spec.size = offsetof(struct lwscale_spec, measure_begin);
	EXPECT_EQ(0, lwscale_run(self->lws, &self->spec, &self->result));
	EXPECT_STREQ("", self->order);
}

/* These events make the kernel patch no code of their own. */
TEST(events_are_counted_or_explained)
{
	json_t *result = command_json(
		QUICK_RUN
		"--format json --repeat 2 --events cycles,nothing:such");
	json_t *point = json_at(result, "results.0");

	ASSERT_NE(NULL, point);
	EXPECT_TRUE(json_is_null(
		json_object_get(json_at(point, "events"), "nothing:such")));
	EXPECT_TRUE(json_number_at(point, "events.cycles.count") > 0 ||
		    json_at(point, "events_unavailable.cycles"));
}

TEST(events_add_up_over_repeats)
{
	json_t *point =
		json_at(command_json(
				QUICK_RUN
				"--format json --repeat 2 --events task-clock"),
			"results.0");

	ASSERT_NE(NULL, point);
	if (kernel_is_uml())
		SKIP(return, NOT_IN_UML "has no perf");
	if (!command_on_kernel() &&
	    json_at(point, "events_unavailable.task-clock"))
		SKIP(return, "this process may not use perf");
	EXPECT_TRUE(json_number_at(point, "events.task-clock.count") > 0);
	EXPECT_TRUE(json_number_at(point, "events.task-clock.count") ==
		    json_number_at(point, "runs.0.events.task-clock.count") +
			    json_number_at(point,
					   "runs.1.events.task-clock.count"));
}

TEST(addresses_are_listed)
{
	json_t *result = command_json(QUICK_RUN "--format json --addresses");
	json_t *region = json_at(result, "results.0.runs.0.regions.0");

	ASSERT_NE(NULL, region);
	EXPECT_NE(0, strtoull(json_string_at(region, "address"), NULL, 16));
	EXPECT_TRUE(json_number_at(region, "bytes") > 0);
}

TEST(the_layout_follows_the_version)
{
	json_t *regions =
		json_at(command_json(
				QUICK_RUN
				"buffers --format json --addresses "
				"--content-lock separate --lock-padding 32"),
			"results.0.runs.0.regions");
	size_t i, found = 0;
	json_t *region;

	json_array_foreach(regions, i, region) {
		const char *name = json_string_at(region, "name");

		if (strcmp(name, "mapping") == 0 ||
		    strcmp(name, "content") == 0)
			found += json_number_at(region, "stride") == 32;
	}
	EXPECT_EQ(2, found);
}

/* The test shares its one CPU with some busy loops. */
FIXTURE(busy)
{
	struct command loops[3];
	const char *run;
};

FIXTURE_SETUP(busy)
{
	int cpu = sched_getcpu();

	ASSERT_TRUE(pin_to(cpu));
	for (size_t i = 0; i < ARRAY_SIZE(self->loops); i++)
		command_start(&self->loops[i], "sh -c 'while :; do :; done'");
	self->run = xasprintf(RUN "--isolation none --cpus %d", cpu);
}

FIXTURE_TEARDOWN(busy)
{
	for (size_t i = 0; i < ARRAY_SIZE(self->loops); i++) {
		kill(self->loops[i].pid, SIGKILL);
		command_finish(&self->loops[i]);
	}
}

TEST_F(busy, loops_disturb_a_run)
{
	struct command run, broken;

	command_run(&run,
		    xasprintf("%s --duration 300ms --repeat 1", self->run));
	command_run(&broken,
		    xasprintf("%s --duration 300ms --repeat 1 --workers 2 "
			      "--lock none --verify --writes 100 --hold 100us",
			      self->run));
	ASSERT_EQ(0, run.status);
	EXPECT_NE(NULL, strstr(run.out, "DISTURBED"));
	EXPECT_NE(NULL, strstr(run.out, "Marked load"));
	EXPECT_EQ(3, broken.status);
	EXPECT_EQ(NULL, strstr(broken.out, "done again"));
	/* Once, since it has one repeat. An emulated timing is not worth that. */
	EXPECT_EQ(!strstr(run.out, "emulated"),
		  !!strstr(run.out, "done again: 1."));
}

TEST_F(busy, a_long_sweep_still_reaches_its_second_point)
{
	struct command sweep;
	json_t *point;

	command_start(&sweep,
		      xasprintf("%s --workers 1,3 --duration 100ms --warmup 0 "
				"--repeat 9999 --format json",
				self->run));
	ASSERT_TRUE(command_await_workers(&sweep, 3));
	kill(sweep.pid, SIGINT);
	EXPECT_EQ(1, command_finish(&sweep));

	point = json_at(json_loads(sweep.out, 0, NULL), "results.0");
	EXPECT_TRUE(json_number_at(point, "repeats") >= 1);
	EXPECT_TRUE(json_number_at(point, "redone") <=
		    json_number_at(point, "repeats") + 10);
}

TEST_HARNESS_MAIN
