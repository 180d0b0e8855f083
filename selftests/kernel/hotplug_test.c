// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A CPU that is offline before a run, or goes offline during one. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "lib/guest.h"
#include "lib/runs.h"

#define ONLINE "/sys/devices/system/cpu/cpu1/online"

static const uint32_t cpus[] = { 0, 1 };

FIXTURE(hotplug)
{
	struct device device;
};

FIXTURE_VARIANT(hotplug)
{
	enum lwscale_isolation isolation;
};

FIXTURE_VARIANT_ADD(hotplug, none){ LWSCALE_ISOLATION_NONE };
FIXTURE_VARIANT_ADD(hotplug, cooperative){ LWSCALE_ISOLATION_COOPERATIVE };
FIXTURE_VARIANT_ADD(hotplug, preempt){ LWSCALE_ISOLATION_PREEMPT };
FIXTURE_VARIANT_ADD(hotplug, irq){ LWSCALE_ISOLATION_IRQ };

FIXTURE_SETUP(hotplug)
{
	if (!in_guest())
		SKIP(return, NEEDS_GUEST);
	if (read_number(ONLINE) != 1)
		SKIP(return, "needs a second CPU that can go offline");
	ASSERT_EQ(0, device_open(&self->device));
}

FIXTURE_TEARDOWN(hotplug)
{
	if (!self->device.backend)
		return;
	device_close(&self->device);
	EXPECT_EQ(0, write_text(ONLINE, "1"));
}

TEST_F(hotplug, offline_before_a_run)
{
	static const char *const names[] = { "none", "cooperative", "preempt",
					     "irq" };
	struct device *device = &self->device;
	struct command command;
	char line[256];
	pid_t pids[2];

	ASSERT_EQ(0, create_contention(device, "lw-cas", variant->isolation,
				       cpus, 2));
	ASSERT_EQ(0, write_text(ONLINE, "0"));

	/* This run was made while the CPU was still there. */
	pids[0] = worker_start(device, 0, 0);
	pids[1] = worker_start(device, 1, LWSCALE_CPU_ANY);
	EXPECT_EQ(-ENXIO, worker_finish(pids[0]));
	EXPECT_EQ(-ENXIO, worker_finish(pids[1]));
	ASSERT_EQ(0, device_destroy(device, 0));

	EXPECT_EQ(-ENXIO, create_contention(device, "lw-cas",
					    variant->isolation, cpus, 2));

	/* The tool chooses among the CPUs that are left. */
	snprintf(line, sizeof(line), QUICK_RUN "--isolation %s",
		 names[variant->isolation]);
	EXPECT_EQ(0, command_run(&command, line))
	TH_LOG("%s", command.err);
}

TEST_F(hotplug, going_offline_ends_a_pinned_run)
{
	static const char *const locks[] = { "tas", "lw-cas", "lw-scale",
					     "k-spinlock" };
	struct device *device = &self->device;
	pid_t pids[2];

	for (size_t i = 0; i < ARRAY_SIZE(locks); i++) {
		long long before = sysfs_total(locks[i], "acquired_exclusive");

		ASSERT_EQ(0, create_contention(device, locks[i],
					       variant->isolation, cpus, 2));
		for (int worker = 0; worker < 2; worker++)
			pids[worker] =
				worker_start(device, worker, cpus[worker]);
		await_progress(locks[i], before);
		ASSERT_EQ(0, write_text(ONLINE, "0"));
		EXPECT_EQ(-ENXIO, worker_finish(pids[0]));
		EXPECT_EQ(-ENXIO, worker_finish(pids[1]));
		ASSERT_EQ(0, device_destroy(device, 0));
		ASSERT_EQ(0, write_text(ONLINE, "1"));
	}
	EXPECT_TRUE(device_runs(device));
}

/* Under preempt and irq it must be pinned, so there it keeps to CPU 0. */
TEST_F(hotplug, a_run_that_does_not_need_the_cpu_goes_on)
{
	bool pinned = variant->isolation >= LWSCALE_ISOLATION_PREEMPT;
	long long before = sysfs_total("lw-cas", "acquired_exclusive");
	unsigned int workers = pinned ? 1 : 2;
	struct device *device = &self->device;
	pid_t pids[2];

	ASSERT_EQ(0, create_contention(device, "lw-cas", variant->isolation,
				       pinned ? cpus : NULL, workers));
	for (unsigned int i = 0; i < workers; i++)
		pids[i] = worker_start(device, i, pinned ? 0 : LWSCALE_CPU_ANY);
	await_progress("lw-cas", before);
	ASSERT_EQ(0, write_text(ONLINE, "0"));
	await_progress("lw-cas", sysfs_total("lw-cas", "acquired_exclusive"));
	ASSERT_EQ(0, write_text(ONLINE, "1"));
	ASSERT_EQ(0, device_stop(device));
	for (unsigned int i = 0; i < workers; i++)
		EXPECT_EQ(-ECANCELED, worker_finish(pids[i]));
}

TEST_HARNESS_MAIN
