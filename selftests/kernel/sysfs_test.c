// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The totals in /sys rise by exactly what each run reports. */
#include <kselftest_harness.h>

#include "lib/runs.h"

static const struct {
	const char *file, *counter;
	unsigned int mode;
} totals[] = {
	{ "acquired_shared", "acquired", LWSCALE_SHARED },
	{ "acquired_exclusive", "acquired", LWSCALE_EXCLUSIVE },
	{ "contended", "contended", LWSCALE_ALL },
	{ "spins", "spins", LWSCALE_ALL },
	{ "sleeps", "sleeps", LWSCALE_ALL },
	{ "wakeups", "wakeups", LWSCALE_ALL },
	{ "wait_ns", "wait_ns", LWSCALE_ALL },
	{ "release_wait_ns", "release_wait_ns", LWSCALE_ALL },
	{ "futile_wakeups", "futile_wakeups", LWSCALE_ALL },
	{ "overtakes", "overtakes", LWSCALE_ALL },
	{ "handovers", "handovers", LWSCALE_ALL },
	{ "reader_batches", "reader_batches", LWSCALE_ALL },
	{ "batched_readers", "batched_readers", LWSCALE_ALL },
	{ "cas_retries", "cas_retries", LWSCALE_ALL },
	{ "backouts", "backouts", LWSCALE_ALL },
	{ "claims", "claims", LWSCALE_ALL },
	{ "spreads", "spreads", LWSCALE_ALL },
	{ "gathers", "gathers", LWSCALE_ALL },
};

static void check_rise(struct __test_metadata *_metadata, struct trial *trial)
{
	long long before[ARRAY_SIZE(totals)], reported;
	const char *lock = trial->spec.lock;
	long long longest = sysfs_total(lock, "max_wait_ns");

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		before[i] = sysfs_total(lock, totals[i].file);
		ASSERT_LE(0, before[i]);
	}
	ASSERT_EQ(0, trial_run(trial));
	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		reported = trial_mode_total(trial, totals[i].counter,
					    totals[i].mode);
		EXPECT_EQ(reported == ABSENT ? 0 : reported,
			  sysfs_total(lock, totals[i].file) - before[i])
		TH_LOG("%s/%s", lock, totals[i].file);
	}
	for (unsigned int i = 0; i < 4; i++) {
		reported = trial_sum(trial, "max_wait_ns",
				     (struct filter){ i / 2, NULL, i % 2 });
		longest = reported > longest ? reported : longest;
	}
	EXPECT_EQ(longest, sysfs_total(lock, "max_wait_ns"));
}

TEST(totals_match_the_results_and_leave_out_the_warm_up)
{
	const struct lwscale_describe *lock;
	struct trial trial;

	if (!have_device())
		SKIP(return, "needs /dev/lwscale");
	ASSERT_EQ(0, trial_open(&trial));
	trial_set(&trial, "writes", 20 * PERCENT);
	trial.spec.warmup_ns = 5 * MS;
	for (unsigned int i = 0; (lock = trial_lock(&trial, i)); i++) {
		trial.spec.lock = lock->name;
		if (!lock_is_distorted(lock))
			check_rise(_metadata, &trial);
	}

	/* Long enough to be published in several parts. */
	trial.spec.lock = "lw-xadd";
	trial.spec.duration_ns = 350 * MS;
	check_rise(_metadata, &trial);
	EXPECT_LT(0, trial_total(&trial, "acquired"));
	trial_close(&trial);
}

TEST_HARNESS_MAIN
