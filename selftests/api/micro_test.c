// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* micro does what each of its parameters says. */
#include <kselftest_harness.h>
#include <math.h>

#include "lib/runs.h"

FIXTURE(micro)
{
	struct trial trial;
};

FIXTURE_SETUP(micro)
{
	ASSERT_EQ(0, trial_open(&self->trial));
}

FIXTURE_TEARDOWN(micro)
{
	trial_close(&self->trial);
}

static long long acquired(const struct trial *trial, unsigned int worker,
			  unsigned int mode)
{
	return trial_sum(trial, "acquired",
			 (struct filter){ worker, "lock", mode });
}

/* In the bare loop, and in the full one. */
TEST_F(micro, writes_is_the_share_of_exclusive)
{
	static const int percents[] = { 0, 1, 50, 100 };
	struct trial *trial = &self->trial;

	trial->spec.workers = 1;
	for (int i = 0; i < 8; i++) {
		double p = percents[i % 4] / 100.0, ops, writes;

		trial_set(trial, "writes", percents[i % 4] * PERCENT);
		trial_set(trial, "lines", i / 4);
		ASSERT_TRUE(trial_run_until(trial, "ops"));
		ops = trial_total(trial, "ops");
		writes = acquired(trial, 0, LWSCALE_EXCLUSIVE);
		EXPECT_TRUE(fabs(writes - p * ops) <=
			    6 * sqrt(ops * p * (1 - p)))
		TH_LOG("%g of %g at %g", writes, ops, p);
	}
}

TEST_F(micro, writers_are_dedicated)
{
	struct trial *trial = &self->trial;

	trial_unpin(trial, 3);
	trial_set(trial, "writers", 2);
	trial_set(trial, "think-sleep", 100 * US);
	ASSERT_TRUE(trial_run_until(trial, "ops"));
	EXPECT_EQ(0, acquired(trial, 0, LWSCALE_SHARED));
	EXPECT_EQ(0, acquired(trial, 1, LWSCALE_SHARED));
	EXPECT_EQ(0, acquired(trial, 2, LWSCALE_EXCLUSIVE));

	trial_set(trial, "writers", 4);
	EXPECT_EQ(-EINVAL, lwscale_check(trial->lws, &trial->spec));
	trial_set(trial, "writers", 1);
	trial_set(trial, "writes", 1);
	EXPECT_EQ(-EINVAL, lwscale_check(trial->lws, &trial->spec));
}

TEST_F(micro, figures_not_taken_are_absent)
{
	struct trial *trial = &self->trial;

	ASSERT_TRUE(trial_run_until(trial, "ops"));
	EXPECT_EQ(ABSENT, trial_total(trial, "violations"));
	EXPECT_EQ(ABSENT, trial_total(trial, "windows"));
	EXPECT_EQ(ABSENT, trial_total(trial, "stalls"));
	EXPECT_EQ(ABSENT, trial_total(trial, "think_histogram"));
	EXPECT_EQ(ABSENT,
		  trial_mode_total(trial, "hold_histogram", LWSCALE_EXCLUSIVE));
	EXPECT_LT(0, trial_mode_total(trial, "hold_histogram", LWSCALE_SHARED));
}

TEST_F(micro, slow_operations_are_all_sampled)
{
	struct trial *trial = &self->trial;

	trial_set(trial, "hold", 20 * US);
	trial_set(trial, "think", 20 * US);
	trial_set(trial, "footprint", 65536);
	ASSERT_TRUE(trial_run_until(trial, "ops"));
	EXPECT_EQ(trial_total(trial, "ops"),
		  trial_total(trial, "hold_histogram"));
	EXPECT_EQ(trial_total(trial, "ops"),
		  trial_total(trial, "think_histogram"));
}

TEST_F(micro, locks_may_be_packed_but_not_overlap)
{
	struct trial *trial = &self->trial;

	trial->spec.flags = LWSCALE_RUN_VERIFY;
	trial_set(trial, "writes", 50 * PERCENT);
	trial_set(trial, "lock-count", 1000);
	trial_set(trial, "stride", 8);
	ASSERT_TRUE(trial_run_until(trial, "ops"));
	EXPECT_EQ(0, trial_total(trial, "violations"));

	trial->spec.lock = "lw-tas";
	EXPECT_EQ(-EINVAL, lwscale_check(trial->lws, &trial->spec));
	EXPECT_NE(NULL, strstr(lwscale_error(), "at least 16"));
	trial_set(trial, "stride", 17);
	EXPECT_EQ(-EINVAL, lwscale_check(trial->lws, &trial->spec));
}

TEST_HARNESS_MAIN
