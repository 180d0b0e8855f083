// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Who owns the device, and how a run ends when its workers misbehave. */
#include <kselftest_harness.h>

#include "lib/device.h"
#include "lib/runs.h"

FIXTURE(session)
{
	struct device device, other;
};

FIXTURE_SETUP(session)
{
	ASSERT_EQ(0, device_open(&self->device));
	ASSERT_EQ(0, device_open(&self->other));
}

FIXTURE_TEARDOWN(session)
{
	device_close(&self->device);
	device_close(&self->other);
}

static int create(struct device *device, unsigned int workers, uint32_t flags)
{
	struct lwscale_create request = plain_run(workers, HOUR);

	request.flags = flags;
	return device_command(device, LWSCALE_IOC_CREATE, &request);
}

TEST_F(session, one_run_at_a_time)
{
	ASSERT_EQ(0, create(&self->device, 1, 0));
	EXPECT_EQ(-EBUSY, create(&self->device, 1, 0));
	EXPECT_EQ(-EBUSY, create(&self->other, 1, 0));
	EXPECT_EQ(0, create(&self->other, 1, LWSCALE_CREATE_CHECK_ONLY));
	EXPECT_EQ(-ENOENT, device_stop(&self->other));
	EXPECT_EQ(-ENOENT, device_destroy(&self->other, 0));

	ASSERT_EQ(0, device_destroy(&self->device, LWSCALE_DESTROY_KEEP_TURN));
	EXPECT_EQ(-EBUSY, create(&self->other, 1, 0));
	ASSERT_EQ(0, device_destroy(&self->device, 0));
	EXPECT_EQ(0, create(&self->other, 1, 0));
}

TEST_F(session, a_run_dies_with_its_file)
{
	ASSERT_EQ(0, create(&self->device, 1, 0));
	device_close(&self->device);
	EXPECT_EQ(0, create(&self->other, 1, 0));
	ASSERT_EQ(0, device_open(&self->device));
}

TEST_F(session, a_worker_inside_keeps_the_run_alive)
{
	struct lwscale_results results = {
		.record_size = sizeof(struct lwscale_record),
	};
	struct device *device = &self->device;
	struct thread thread;

	ASSERT_EQ(0, create(device, 1, 0));
	thread_start(&thread, device, 0, LWSCALE_CPU_ANY);
	device_await_worker(device, 0);
	EXPECT_EQ(-EBUSY, device_work(device, 0, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(-EBUSY, device_destroy(device, 0));
	EXPECT_EQ(-EBUSY,
		  device_command(device, LWSCALE_IOC_RESULTS, &results));
	EXPECT_EQ(0, device_stop(device));
	EXPECT_EQ(-ECANCELED, thread_finish(&thread));
	EXPECT_EQ(0, device_command(device, LWSCALE_IOC_RESULTS, &results));
	EXPECT_EQ(0, device_destroy(device, 0));
}

TEST_F(session, a_stop_reaches_those_who_wait_for_the_start)
{
	struct thread thread;

	ASSERT_EQ(0, create(&self->device, 2, 0));
	thread_start(&thread, &self->device, 0, LWSCALE_CPU_ANY);
	device_await_worker(&self->device, 0);
	EXPECT_EQ(0, device_stop(&self->device));
	EXPECT_EQ(-ECANCELED, thread_finish(&thread));
	EXPECT_NE(NULL, strstr(thread.work.error, "stopped"));
}

TEST_F(session, a_worker_that_never_arrives_fails_the_run)
{
	ASSERT_EQ(0, create(&self->device, 2, 0));
	EXPECT_EQ(-ETIMEDOUT,
		  device_work(&self->device, 0, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(-ETIMEDOUT,
		  device_work(&self->device, 1, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(0, device_destroy(&self->device, 0));
}

TEST_F(session, a_worker_off_its_cpu_fails_the_run)
{
	struct lwscale_create request = plain_run(2, HOUR);
	struct thread threads[2];
	uint32_t cpus[2];

	if (!two_cpus(cpus))
		SKIP(return, "needs two CPUs");
	request.cpus = (uintptr_t)cpus;
	ASSERT_EQ(0,
		  device_command(&self->device, LWSCALE_IOC_CREATE, &request));
	for (int i = 0; i < 2; i++)
		thread_start(&threads[i], &self->device, i, cpus[0]);
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(-ENXIO, thread_finish(&threads[i]));
		EXPECT_NE(NULL, strstr(threads[i].work.error, "worker 1 is"));
	}
}

TEST_HARNESS_MAIN
