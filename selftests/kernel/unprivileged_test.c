// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What an ordinary user gets, before and after root opens the device up. */
#include <fcntl.h>
#include <grp.h>
#include <kselftest_harness.h>
#include <sched.h>
#include <sys/stat.h>

#include "lib/guest.h"
#include "lib/runs.h"

#define NOBODY 65534

FIXTURE(user){};

FIXTURE_SETUP(user)
{
	if (!in_guest())
		SKIP(return, NEEDS_GUEST);
	ASSERT_EQ(0, setgroups(0, NULL));
	ASSERT_EQ(0, setgid(NOBODY));
}

FIXTURE_TEARDOWN(user)
{
	if (!getuid() && !seteuid(0) && in_guest())
		EXPECT_EQ(0, chmod("/dev/lwscale", 0600));
}

TEST_F(user, gets_nothing_by_default)
{
	struct device device;

	ASSERT_EQ(0, seteuid(NOBODY));
	EXPECT_EQ(-EACCES, device_open(&device));
	EXPECT_EQ(-EPERM, module_unload());
	EXPECT_EQ(-EACCES,
		  write_text("/sys/kernel/lwscale/locks/tas/contended", "0"));
	EXPECT_LE(0, sysfs_total("tas", "contended"));
}

static void check_no_isolation(struct __test_metadata *_metadata)
{
	struct lwscale_lock_create object = { "lw-cas" };
	struct lwscale_region region = {};
	static const uint32_t cpu;
	struct device device;
	int lock;

	ASSERT_EQ(0, device_open(&device));
	for (enum lwscale_isolation isolation = LWSCALE_ISOLATION_COOPERATIVE;
	     isolation <= LWSCALE_ISOLATION_IRQ; isolation++)
		EXPECT_EQ(-EPERM, create_contention(&device, "lw-cas",
						    isolation, &cpu, 1));
	EXPECT_EQ(-EPERM, create_contention(&device, "k-rwlock",
					    LWSCALE_ISOLATION_NONE, &cpu, 1));

	ASSERT_EQ(0, create_contention(&device, "lw-cas",
				       LWSCALE_ISOLATION_NONE, &cpu, 1));
	EXPECT_EQ(-EPERM, device_command(&device, LWSCALE_IOC_REGION, &region));
	EXPECT_EQ(0, region.address);
	ASSERT_EQ(0, device_destroy(&device, 0));
	EXPECT_TRUE(device_runs(&device));

	lock = device_command(&device, LWSCALE_IOC_LOCK_CREATE, &object);
	EXPECT_EQ(0, lwscale_lock_try(lwscale_lock_attach(lock),
				      LWSCALE_EXCLUSIVE));
	device_close(&device);
}

TEST_F(user, gets_no_isolation_once_let_in)
{
	ASSERT_EQ(0, chmod("/dev/lwscale", 0666));
	ASSERT_EQ(0, seteuid(NOBODY));
	check_no_isolation(_metadata);
}

/* As in a rootless container, whose capabilities are only its own. */
TEST_F(user, gets_none_in_a_user_namespace_either)
{
	int status;
	pid_t pid;

	ASSERT_EQ(0, chmod("/dev/lwscale", 0666));
	pid = fork();
	if (!pid) {
		/* The guest's command is in a chroot, which forbids them. */
		if (setns(open("/proc/self/ns/mnt", O_RDONLY), CLONE_NEWNS) ||
		    setuid(NOBODY) || unshare(CLONE_NEWUSER))
			_exit(KSFT_SKIP);
		check_no_isolation(_metadata);
		_exit(!__test_passed(_metadata));
	}
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	if (WIFEXITED(status) && WEXITSTATUS(status) == KSFT_SKIP)
		SKIP(return, "needs user namespaces");
	EXPECT_EQ(0, status);
}

TEST_HARNESS_MAIN
