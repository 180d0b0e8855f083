// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Offered load on real threads, where only counts can be asserted. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/runs.h"

#define MOST_RATE 100000000000ULL

FIXTURE(rate)
{
	struct trial trial;
};

FIXTURE_SETUP(rate)
{
	ASSERT_EQ(0, trial_open(&self->trial));
	self->trial.spec.warmup_ns = 0;
}

FIXTURE_TEARDOWN(rate)
{
	trial_close(&self->trial);
}

/* However slow the machine: what fell due was either done, or is in the backlog. */
static bool accounts_for_all(const struct trial *trial, double expected)
{
	long long due =
		trial_total(trial, "ops") + trial_total(trial, "backlog");

	printf("# %lld fell due, of about %g\n", due, expected);
	return due == trial_total(trial, "latency_histogram") &&
	       due <= expected + 6 * sqrt(expected) && due > 0;
}

TEST_F(rate, every_operation_that_falls_due_has_a_latency)
{
	static const char *const scenarios[] = { "micro", "snapshot" };
	struct trial *trial = &self->trial;

	trial->spec.duration_ns = 200 * MS;
	trial_set(trial, "rate", 10000);
	for (int i = 0; i < 4; i++) {
		trial->spec.scenario = scenarios[i % 2];
		/* These share CPUs, and so sleep until an operation is due. */
		if (i == 2)
			trial_unpin(trial, 2 * sysconf(_SC_NPROCESSORS_ONLN));
		ASSERT_EQ(0, trial_run(trial));
		EXPECT_TRUE(accounts_for_all(trial, 2000));
	}
}

TEST_F(rate, the_schedule_goes_on_from_window_to_window)
{
	struct trial *trial = &self->trial;

	if (lwscale_get_info(trial->lws)->isolations &
	    1U << LWSCALE_ISOLATION_PREEMPT) {
		trial->spec.isolation = LWSCALE_ISOLATION_PREEMPT;
		trial->spec.window_ns = MS;
	}
	/* The mean gap is ten windows long. */
	trial->spec.workers = 1;
	trial->spec.duration_ns = 300 * MS;
	trial_set(trial, "rate", 100);
	ASSERT_EQ(0, trial_run(trial));
	EXPECT_TRUE(accounts_for_all(trial, 30));
}

TEST_F(rate, the_greatest_leaves_a_backlog_and_ends)
{
	struct trial *trial = &self->trial;

	trial_set(trial, "rate", MOST_RATE);
	ASSERT_TRUE(trial_run_until(trial, "ops"));
	EXPECT_GT(trial_total(trial, "backlog"), trial_total(trial, "ops"));
	EXPECT_TRUE(accounts_for_all(trial, 1e9));
	trial_set(trial, "rate", MOST_RATE + 1);
	EXPECT_EQ(-EINVAL, trial_run(trial));
}

TEST_F(rate, the_least_does_not_hold_up_the_end)
{
	struct trial *trial = &self->trial;

	trial_set(trial, "rate", 1);
	trial_unpin(trial, 64);
	ASSERT_EQ(0, trial_run(trial));
	EXPECT_LE(trial_total(trial, "ops"), 1);
}

TEST_F(rate, without_one_latency_is_sampled)
{
	struct trial *trial = &self->trial;

	/* Of empty operations the 2049th is the first, which a slow guest never reaches. */
	trial_set(trial, "think", 1000);
	ASSERT_TRUE(trial_run_until(trial, "latency_histogram"));
	EXPECT_LT(trial_total(trial, "latency_histogram"),
		  trial_total(trial, "ops"));
	EXPECT_EQ(ABSENT, trial_total(trial, "backlog"));
}

TEST_HARNESS_MAIN
