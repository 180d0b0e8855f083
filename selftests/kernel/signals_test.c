// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A signal to one worker ends the run for all, wherever it finds that worker.
 * Each worker is a process, so that even SIGKILL and SIGSTOP reach only one.
 */
#include <kselftest_harness.h>
#include <sched.h>

#include "lib/guest.h"
#include "lib/runs.h"

static const int signals[] = { SIGINT, SIGKILL, SIGSTOP };
static const char *const locks[] = { "tas", "lw-cas", "lw-scale", "k-rwlock" };
/* CPU 0 is the sender's, so that it can run while a window is open. */
static const uint32_t cpus[] = { 1, 2 };

FIXTURE(signalled)
{
	struct device device;
	enum lwscale_isolation isolation;
	pid_t pids[2];
	unsigned int workers;
};

FIXTURE_VARIANT(signalled)
{
	enum lwscale_isolation isolation;
};

FIXTURE_VARIANT_ADD(signalled, none){ LWSCALE_ISOLATION_NONE };
FIXTURE_VARIANT_ADD(signalled, cooperative){ LWSCALE_ISOLATION_COOPERATIVE };
FIXTURE_VARIANT_ADD(signalled, preempt){ LWSCALE_ISOLATION_PREEMPT };
FIXTURE_VARIANT_ADD(signalled, irq){ LWSCALE_ISOLATION_IRQ };

FIXTURE_SETUP(signalled)
{
	if (!in_guest() || online_cpus() < 3)
		SKIP(return, NEEDS_GUEST " --cpus 3");
	self->isolation = variant->isolation;
	ASSERT_TRUE(pin_to(0));
	ASSERT_EQ(0, device_open(&self->device));
}

FIXTURE_TEARDOWN(signalled)
{
	if (self->device.backend)
		device_close(&self->device);
}

static void start(struct __test_metadata *_metadata,
		  FIXTURE_DATA(signalled) * self, const char *lock,
		  unsigned int workers)
{
	long long before = sysfs_total(lock, "acquired_exclusive");

	ASSERT_EQ(0, create_contention(&self->device, lock, self->isolation,
				       cpus, workers));
	self->workers = workers;
	for (unsigned int i = 0; i < workers; i++)
		self->pids[i] = worker_start(&self->device, i, cpus[i]);
	await_progress(lock, before);
}

/* The others must leave even while the victim stays stopped. */
static void check_end(struct __test_metadata *_metadata,
		      FIXTURE_DATA(signalled) * self, unsigned int victim,
		      int signal)
{
	pid_t pid = self->pids[victim];
	int status;

	if (signal == SIGSTOP) {
		ASSERT_EQ(pid, waitpid(pid, &status, WUNTRACED));
		ASSERT_TRUE(WIFSTOPPED(status));
	} else {
		EXPECT_EQ(signal == SIGKILL ? SIGKILL : -EINTR,
			  worker_finish(pid));
	}
	for (unsigned int i = 0; i < self->workers; i++)
		if (i != victim)
			EXPECT_EQ(-EINTR, worker_finish(self->pids[i]));
	EXPECT_EQ(-EINTR, device_work(&self->device, 0, LWSCALE_PHASE_MEASURE));
	ASSERT_EQ(0, device_destroy(&self->device, 0));
	ASSERT_TRUE(device_runs(&self->device));
	if (signal == SIGSTOP) {
		kill(pid, SIGCONT);
		EXPECT_EQ(-EINTR, worker_finish(pid));
	}
}

static bool is_asleep(pid_t pid)
{
	char text[256];
	FILE *stream;
	bool asleep;

	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	stream = fopen(text, "re");
	if (!stream)
		return false;
	asleep = fgets(text, sizeof(text), stream) && strstr(text, ") S ");
	fclose(stream);
	return asleep;
}

TEST_F(signalled, at_the_start_barrier)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		ASSERT_EQ(0, create_contention(&self->device, "lw-cas",
					       self->isolation, cpus, 2));
		self->workers = 1;
		self->pids[0] = worker_start(&self->device, 0, cpus[0]);
		device_await_worker(&self->device, 0);
		while (!is_asleep(self->pids[0]))
			usleep(1000);
		kill(self->pids[0], signals[i]);
		check_end(_metadata, self, 0, signals[i]);
	}
}

/* A worker on its own does next to nothing but hold. */
TEST_F(signalled, while_holding)
{
	for (size_t i = 0; i < ARRAY_SIZE(locks) * ARRAY_SIZE(signals); i++) {
		int signal = signals[i % ARRAY_SIZE(signals)];

		start(_metadata, self, locks[i / ARRAY_SIZE(signals)], 1);
		kill(self->pids[0], signal);
		check_end(_metadata, self, 0, signal);
	}
}

/* One of two waits at any time. We cannot choose which, so each has a turn. */
TEST_F(signalled, while_waiting_or_waited_for)
{
	for (size_t i = 0; i < ARRAY_SIZE(locks) * ARRAY_SIZE(signals); i++) {
		int signal = signals[i % ARRAY_SIZE(signals)];

		for (unsigned int victim = 0; victim < 2; victim++) {
			start(_metadata, self, locks[i / ARRAY_SIZE(signals)],
			      2);
			kill(self->pids[victim], signal);
			check_end(_metadata, self, victim, signal);
		}
	}
}

/*
 * While the sender has the victim's CPU, the victim cannot be in a window.
 * Without windows, this finds it wherever the isolation lets it be preempted.
 */
TEST_F(signalled, between_windows)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		start(_metadata, self, "lw-cas", 2);
		ASSERT_TRUE(pin_to(cpus[1]));
		kill(self->pids[1], signals[i]);
		ASSERT_TRUE(pin_to(0));
		check_end(_metadata, self, 1, signals[i]);
	}
}

TEST_HARNESS_MAIN
