// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Permissions, accounting, signals and unloading. */
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/command.h"
#include "lib/guest.h"
#include "lib/runs.h"

#define NOBODY 65534

FIXTURE(safety)
{
	struct device device;
	uint32_t cpus[2];
};

FIXTURE_SETUP(safety)
{
	if (!have_device() || geteuid() || !two_cpus(self->cpus))
		SKIP(return, "needs /dev/lwscale, root and two CPUs");
	ASSERT_EQ(0, device_open(&self->device));
}

FIXTURE_TEARDOWN(safety)
{
	if (self->device.backend)
		device_close(&self->device);
}

TEST_F(safety, the_device_is_roots_alone)
{
	struct stat status;

	ASSERT_EQ(0, stat("/dev/lwscale", &status));
	EXPECT_EQ(S_IFCHR | 0600, status.st_mode);
	EXPECT_EQ(0, status.st_uid);
}

TEST_F(safety, isolation_needs_cap_sys_nice)
{
	struct lwscale_setting hold = { "hold", 2 * MS };
	struct lwscale_create request = plain_run(1, MS);
	struct device *device = &self->device;

	request.cpus = (uintptr_t)self->cpus;
	request.isolation = LWSCALE_ISOLATION_COOPERATIVE;
	ASSERT_TRUE(pin_to(self->cpus[0]));
	ASSERT_EQ(0, device_command(device, LWSCALE_IOC_CREATE, &request));
	ASSERT_EQ(0, seteuid(NOBODY));
	EXPECT_EQ(-EPERM, device_work(device, 0, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(-EPERM, device_command(device, LWSCALE_IOC_REGION,
					 &(struct lwscale_region){}));
	ASSERT_EQ(0, device_destroy(device, 0));

	for (; request.isolation <= LWSCALE_ISOLATION_IRQ;
	     request.isolation++) {
		EXPECT_EQ(-EPERM,
			  device_command(device, LWSCALE_IOC_CREATE, &request));
		EXPECT_NE(NULL, strstr(request.error, "CAP_SYS_NICE"));
	}

	/* A long hold of the kernel's spinlock is isolation by another name. */
	request.isolation = LWSCALE_ISOLATION_NONE;
	request.settings = (uintptr_t)&hold;
	request.nr_settings = 1;
	strcpy(request.lock, "k-spinlock");
	EXPECT_EQ(-EPERM, device_command(device, LWSCALE_IOC_CREATE, &request));
	strcpy(request.lock, "tas");
	EXPECT_EQ(0, device_command(device, LWSCALE_IOC_CREATE, &request));
	EXPECT_EQ(0, device_work(device, 0, LWSCALE_PHASE_MEASURE));
}

TEST_F(safety, a_request_that_cannot_be_answered_does_nothing)
{
	struct lwscale_create *request =
		mmap(NULL, sizeof(*request), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*request = plain_run(1, MS);
	ASSERT_EQ(0, mprotect(request, sizeof(*request), PROT_READ));
	EXPECT_EQ(-EFAULT,
		  device_command(&self->device, LWSCALE_IOC_CREATE, request));
	EXPECT_EQ(-ENOENT, device_stop(&self->device));
}

TEST_F(safety, rmmod_is_refused_while_the_device_is_open)
{
	EXPECT_EQ(-EWOULDBLOCK, module_unload());
}

TEST_F(safety, memory_is_charged_to_the_caller)
{
	struct command command;

	if (!getenv("LWSCALE_MODULE"))
		SKIP(return, "changes cgroups, so only in a guest");
	ASSERT_EQ(0, command_run(&command,
				 "sh -ec 'cd /sys/fs/cgroup; mkdir small; "
				 "echo +memory >cgroup.subtree_control; "
				 "echo 32M >small/memory.max'"));
#define IN_CGROUP(locks)                                                     \
	"sh -c 'echo $$ >/sys/fs/cgroup/small/cgroup.procs; exec " QUICK_RUN \
	"--lock-count " locks "'"
	EXPECT_TRUE(command_refused(IN_CGROUP("500000"), 1, "out of memory"));
	EXPECT_EQ(0, command_run(&command, IN_CGROUP("5000")));
	EXPECT_EQ(0, rmdir("/sys/fs/cgroup/small"));
}

/* One worker holds and the other waits, for an hour. */
static void contend(const uint32_t *cpus, const char *lock,
		    unsigned int isolation)
{
	struct thread threads[2];
	struct device device;

	if (device_open(&device) ||
	    create_contention(&device, lock, isolation, cpus, 2))
		_exit(1);
	for (int i = 0; i < 2; i++)
		thread_start(&threads[i], &device, i, cpus[i]);
	thread_finish(&threads[0]);
	_exit(2);
}

TEST_F(safety, sigkill_ends_any_run)
{
	static const char *const locks[] = {
		"tas", "lw-tas", "lw-xadd", "lw-scale", "k-rwlock", "k-mutex"
	};

	/* Each under all four isolations, but k-mutex not in windows. */
	for (size_t i = 0; i < 4 * ARRAY_SIZE(locks) - 2; i++) {
		const char *lock = locks[i / 4];
		long long before = sysfs_total(lock, "acquired_exclusive");
		int status;
		pid_t child;

		/* It sleeps there, and isolation_test expects the refusal. */
		if (kernel_is_rt() && !strcmp(lock, "k-rwlock") &&
		    i % 4 >= LWSCALE_ISOLATION_PREEMPT)
			continue;
		child = fork();
		ASSERT_LE(0, child);
		if (!child)
			contend(self->cpus, lock, i % 4);
		while (sysfs_total(lock, "acquired_exclusive") == before)
			ASSERT_EQ(0, waitpid(child, &status, WNOHANG));
		kill(child, SIGKILL);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		EXPECT_TRUE(WIFSIGNALED(status));
	}
}

TEST_HARNESS_MAIN
