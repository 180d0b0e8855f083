// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* liblwscale's promises, on the back end under test. */
#include <kselftest_harness.h>
#include <sched.h>

#include "lib/runs.h"
#include "userspace/lib/liblwscale.h"

FIXTURE(library)
{
	struct lwscale *lws;
	struct lwscale_spec spec;
	struct lwscale_result *result;
};

FIXTURE_SETUP(library)
{
	ASSERT_EQ(0, backend_open(&self->lws));
	self->spec = micro_spec(2, 5 * MS);
}

FIXTURE_TEARDOWN(library)
{
	lwscale_result_free(self->result);
	lwscale_close(self->lws);
}

TEST_F(library, every_worker_reports)
{
	const struct lwscale_record *record;
	const struct lwscale_describe *ops;
	unsigned int workers = 0;

	ops = lwscale_find_entry(self->lws, LWSCALE_TABLE_COUNTERS, 0, "ops");
	ASSERT_NE(NULL, ops);
	ASSERT_EQ(0, lwscale_run(self->lws, &self->spec, &self->result));
	for (size_t i = 0; (record = lwscale_result_record(self->result, i));
	     i++)
		if (record->counter == ops->index)
			workers |= 1U << record->worker;
	EXPECT_EQ(3, workers);
}

TEST_F(library, the_callers_priority_is_put_back)
{
	int niceness = nice(1), policy = sched_getscheduler(0);

	ASSERT_EQ(0, lwscale_run(self->lws, &self->spec, &self->result));
	EXPECT_EQ(policy, sched_getscheduler(0));
	EXPECT_EQ(niceness, nice(0));
}

TEST_F(library, the_spec_can_grow)
{
	struct {
		struct lwscale_spec spec;
		uint64_t future;
	} longer = { self->spec };

	longer.spec.size = sizeof(longer);
	EXPECT_EQ(0, lwscale_check(self->lws, &longer.spec));
	longer.future = 1;
	EXPECT_EQ(-E2BIG, lwscale_check(self->lws, &longer.spec));
	self->spec.size = 0;
	EXPECT_EQ(-EINVAL, lwscale_check(self->lws, &self->spec));
}

TEST_F(library, failures_have_messages)
{
	struct lwscale *other;

	EXPECT_EQ(-EINVAL, lwscale_open("abacus", &other));
	EXPECT_NE(NULL, strstr(lwscale_error(), "abacus"));
	self->spec.lock = "padlock";
	EXPECT_EQ(-ENOENT, lwscale_run(self->lws, &self->spec, &self->result));
	EXPECT_EQ(NULL, self->result);
	EXPECT_NE(NULL, strstr(lwscale_error(), "padlock"));
	self->spec.lock = "a-name-that-is-longer-than-any-lock-may-have";
	EXPECT_EQ(-ENOENT, lwscale_check(self->lws, &self->spec));
	self->spec.lock = "lw-cas";
	self->spec.mem_policy = LWSCALE_MEM_BIND;
	self->spec.mem_node = 999;
	EXPECT_EQ(-EINVAL, lwscale_check(self->lws, &self->spec));
	EXPECT_NE(NULL, strstr(lwscale_error(), "node 999"));
}

static void stop(void *lws)
{
	lwscale_stop(lws);
}

TEST_F(library, a_stop_cancels_one_run)
{
	struct lwscale_spec endless = self->spec;

	endless.duration_ns = HOUR;
	lwscale_stop(self->lws);
	EXPECT_EQ(-ECANCELED, lwscale_run(self->lws, &endless, &self->result));

	endless.tick = stop;
	endless.context = self->lws;
	EXPECT_EQ(-ECANCELED, lwscale_run(self->lws, &endless, &self->result));
	EXPECT_EQ(0, lwscale_run(self->lws, &self->spec, &self->result));
}

TEST_HARNESS_MAIN
