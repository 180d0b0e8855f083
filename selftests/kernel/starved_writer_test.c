// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A minute in which readers keep a writer out must not alarm any watchdog. */
#include <kselftest_harness.h>

#include "lib/guest.h"
#include "lib/runs.h"

#define WORKERS 4
#define TAINT_WARN (1 << 9)
#define TAINT_SOFTLOCKUP (1 << 14)

FIXTURE(starved)
{
	struct trial trial;
};

FIXTURE_VARIANT(starved)
{
	enum lwscale_isolation isolation;
};

FIXTURE_VARIANT_ADD(starved, none){ LWSCALE_ISOLATION_NONE };
FIXTURE_VARIANT_ADD(starved, cooperative){ LWSCALE_ISOLATION_COOPERATIVE };
FIXTURE_VARIANT_ADD(starved, preempt){ LWSCALE_ISOLATION_PREEMPT };
FIXTURE_VARIANT_ADD(starved, irq){ LWSCALE_ISOLATION_IRQ };

FIXTURE_SETUP(starved)
{
	if (!in_guest() || online_cpus() < WORKERS)
		SKIP(return, NEEDS_GUEST " --cpus 4");
	ASSERT_EQ(0, trial_open(&self->trial));
	/* If there is such a detector, its default would outlast the run. */
	write_text("/proc/sys/kernel/hung_task_timeout_secs", "20");
}

FIXTURE_TEARDOWN(starved)
{
	write_text("/proc/sys/kernel/hung_task_timeout_secs", "120");
	trial_close(&self->trial);
}

/* Time between windows is not measured, so the minute is the wall clock's. */
static void *stop_after_a_minute(void *lws)
{
	sleep(60);
	lwscale_stop(lws);
	return NULL;
}

TEST_F(starved, writer_alarms_no_watchdog)
{
	static const uint32_t cpus[WORKERS] = { 0, 1, 2, 3 };
	long long reads = sysfs_total("lw-cas", "acquired_shared");
	long long writes = sysfs_total("lw-cas", "acquired_exclusive");
	long long contended = sysfs_total("lw-cas", "contended");
	struct trial *trial = &self->trial;
	pthread_t timer;

	trial->spec.workers = WORKERS;
	trial->spec.cpus = cpus;
	trial->spec.isolation = variant->isolation;
	trial->spec.duration_ns = HOUR;
	trial->spec.window_ns =
		variant->isolation == LWSCALE_ISOLATION_IRQ ? 7 * MS : 90 * MS;
	trial_set(trial, "writers", 1);
	trial_set(trial, "hold", 500 * US);
	ASSERT_EQ(0, pthread_create(&timer, NULL, stop_after_a_minute,
				    trial->lws));
	ASSERT_EQ(-ECANCELED,
		  lwscale_run(trial->lws, &trial->spec, &trial->result));
	pthread_join(timer, NULL);

	reads = sysfs_total("lw-cas", "acquired_shared") - reads;
	writes = sysfs_total("lw-cas", "acquired_exclusive") - writes;
	TH_LOG("%lld reads, %lld writes", reads, writes);
	EXPECT_GT(sysfs_total("lw-cas", "contended"), contended);
	/* The end of each window lets the writer in, however few reads it had. */
	if (variant->isolation < LWSCALE_ISOLATION_PREEMPT)
		EXPECT_GT(reads, (WORKERS - 1) * writes);
	/* The runner reads the log for the alarms that leave no taint. */
	EXPECT_EQ(0, read_number("/proc/sys/kernel/tainted") &
			     (TAINT_WARN | TAINT_SOFTLOCKUP));
}

TEST_HARNESS_MAIN
