// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The exact errors of the lock objects' ioctls, their caps and their charges. */
#include <assert.h>
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "lib/guest.h"
#include "lib/objects.h"
#include "lib/runs.h"

#define MAX_HOLDERS 4096
#define MAX_PLACES 65536
#define MIN_PLACES 16
#define GROUP "/sys/fs/cgroup/objects"

/* The same on 32 and 64 bits, and never smaller than this. */
static_assert(sizeof(struct lwscale_lock_create) == 40, "lock_create");
static_assert(sizeof(struct lwscale_attach) == 8, "attach");
static_assert(sizeof(struct lwscale_lock_state) == 32, "lock_state");
static_assert(sizeof(struct lwscale_acquire) == 16, "acquire");
static_assert(sizeof(struct lwscale_release) == 16, "release");
static_assert(sizeof(struct lwscale_wait_var) == 24, "wait_var");
static_assert(sizeof(struct lwscale_update_var) == 16, "update_var");

enum descriptor {
	DEVICE,
	LOCK,
	HOLDER,
	NR_DESCRIPTORS
};

/* Each with a valid argument, in an order in which they all succeed. */
static const struct {
	enum descriptor on;
	unsigned int cmd;
	union argument {
		struct lwscale_lock_create create;
		struct lwscale_results results;
		struct lwscale_acquire acquire;
		char bytes[64];
	} arg;
} commands[] = {
	{ DEVICE, LWSCALE_IOC_LOCK_CREATE, { .create = { "lw-cas" } } },
	{ LOCK, LWSCALE_IOC_ATTACH },
	{ LOCK, LWSCALE_IOC_LOCK_STATE },
	{ LOCK, LWSCALE_IOC_RESULTS, { .results = { .record_size = 40 } } },
	{ HOLDER, LWSCALE_IOC_WAIT_VAR },
	{ HOLDER, LWSCALE_IOC_ACQUIRE, { .acquire = { LWSCALE_EXCLUSIVE } } },
	{ HOLDER, LWSCALE_IOC_UPDATE_VAR },
	{ HOLDER, LWSCALE_IOC_RELEASE },
};

static int command(int fd, unsigned int cmd, void *arg)
{
	int result = ioctl(fd, cmd, arg);

	return result < 0 ? -errno : result;
}

#define COMMAND(on, NAME, name, ...)               \
	command(self->fds[on], LWSCALE_IOC_##NAME, \
		&(struct lwscale_##name){ __VA_ARGS__ })
#define CREATE(...) COMMAND(DEVICE, LOCK_CREATE, lock_create, __VA_ARGS__)

FIXTURE(errors)
{
	int fds[NR_DESCRIPTORS];
};

FIXTURE_SETUP(errors)
{
	if (!have_device())
		SKIP(return, "needs /dev/lwscale");
	self->fds[DEVICE] = open("/dev/lwscale", O_RDWR | O_CLOEXEC);
	self->fds[LOCK] = CREATE("lw-cas");
	self->fds[HOLDER] = lwscale_lock_attach(self->fds[LOCK]);
	ASSERT_LE(0, self->fds[HOLDER]);
}

FIXTURE_TEARDOWN(errors)
{
}

TEST_F(errors, bad_pointers_and_sizes)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		unsigned int cmd = commands[i].cmd, size = _IOC_SIZE(cmd);
		union argument arg = commands[i].arg;
		int fd = self->fds[commands[i].on];

		EXPECT_EQ(-EFAULT, command(fd, cmd, NULL));
		EXPECT_EQ(-EINVAL, command(fd, SIZED(cmd, 0), &arg));
		EXPECT_EQ(-EINVAL, command(fd, SIZED(cmd, size - 1), &arg));
		arg.bytes[size + 7] = 1;
		if (cmd != LWSCALE_IOC_LOCK_STATE) {
			EXPECT_EQ(-E2BIG,
				  command(fd, SIZED(cmd, size + 8), &arg));
			arg.bytes[size + 7] = 0;
		}
		EXPECT_LE(0, command(fd, SIZED(cmd, size + 8), &arg));
		EXPECT_EQ(0, arg.bytes[size + 7]);
	}
}

TEST_F(errors, wrong_descriptors)
{
	char room[512] = {};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		unsigned int cmd = commands[i].cmd;
		union argument arg = commands[i].arg;
		int own = self->fds[commands[i].on];

		for (int on = 0; on < NR_DESCRIPTORS; on++) {
			/* There it asks about a run. */
			bool known = on == DEVICE && cmd == LWSCALE_IOC_RESULTS;

			if (on == commands[i].on)
				continue;
			EXPECT_EQ(known ? -ENOENT : -ENOTTY,
				  command(self->fds[on], cmd, &arg));
		}
		EXPECT_EQ(-ENOTTY, command(own, cmd ^ IOC_OUT, &arg));
		EXPECT_EQ(-ENOTTY,
			  command(own, cmd ^ 1 << _IOC_TYPESHIFT, &arg));
	}
	EXPECT_EQ(-ENOTTY, command(self->fds[LOCK], LWSCALE_IOC_INFO, room));
	EXPECT_EQ(-ENOTTY, command(self->fds[HOLDER], LWSCALE_IOC_INFO, room));
}

TEST_F(errors, lock_create)
{
	struct lwscale_lock_create endless = {};

	memset(endless.lock, 'x', sizeof(endless.lock));
	EXPECT_EQ(-EINVAL, command(self->fds[DEVICE], LWSCALE_IOC_LOCK_CREATE,
				   &endless));
	EXPECT_EQ(-EINVAL, CREATE("tas", .flags = 1));
	EXPECT_EQ(-EINVAL, CREATE("tas", .max_holders = MAX_HOLDERS + 1));
	EXPECT_EQ(-EINVAL, CREATE("tas", .max_holders = UINT32_MAX));
	EXPECT_EQ(-ENOENT, CREATE("lw-nothing"));
	EXPECT_EQ(-EOPNOTSUPP, CREATE("k-mutex"));
	EXPECT_EQ(-EOPNOTSUPP, CREATE("none"));

	EXPECT_EQ(64, state_of(self->fds[LOCK]).max_holders);
	EXPECT_EQ(FD_CLOEXEC, fcntl(self->fds[LOCK], F_GETFD));
	EXPECT_EQ(FD_CLOEXEC, fcntl(self->fds[HOLDER], F_GETFD));
}

TEST_F(errors, signals_do_not_fail_lock_create)
{
	struct itimerval often = { { 0, 3000 }, { 0, 3000 } };

	catch_signal(SIGALRM);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &often, NULL));
	for (int i = 0; i < 200; i++) {
		int lock = CREATE("tas", .max_holders = 1024);

		ASSERT_LE(0, lock);
		close(lock);
	}
}

TEST_F(errors, flags_and_padding)
{
	EXPECT_EQ(-EINVAL, COMMAND(LOCK, ATTACH, attach, .flags = 1));
	EXPECT_EQ(-EINVAL, COMMAND(LOCK, ATTACH, attach, .pad = 1));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, ACQUIRE, acquire, .mode = 2));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, ACQUIRE, acquire, .flags = 4));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, ACQUIRE, acquire,
				   .flags = LWSCALE_ACQUIRE_TRY |
					    LWSCALE_ACQUIRE_OR_WAIT));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, WAIT_VAR, wait_var, .flags = 1));

	ASSERT_EQ(0, lwscale_lock_try(self->fds[HOLDER], LWSCALE_EXCLUSIVE));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, RELEASE, release, .flags = 2));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, RELEASE, release, .pad = 1));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, RELEASE, release, .value = 1));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, UPDATE_VAR, update_var, .flags = 1,
				   .value = 1));
	EXPECT_EQ(-EINVAL, COMMAND(HOLDER, UPDATE_VAR, update_var, .pad = 1,
				   .value = 1));

	EXPECT_EQ(1, state_of(self->fds[LOCK]).attached);
	EXPECT_EQ(1, state_of(self->fds[LOCK]).exclusive);
	EXPECT_EQ(0, state_of(self->fds[LOCK]).variable);
}

TEST_F(errors, results)
{
	EXPECT_EQ(-EINVAL, COMMAND(LOCK, RESULTS, results, 64, 40));
	EXPECT_EQ(-EINVAL, COMMAND(LOCK, RESULTS, results, 0, 39));
	EXPECT_EQ(-ENODATA, COMMAND(LOCK, RESULTS, results, 1, 40));
	EXPECT_EQ(-EFAULT,
		  COMMAND(LOCK, RESULTS, results, 0, 40, .capacity = 1));
}

TEST_F(errors, a_wait_that_cannot_be_answered_does_not_begin)
{
	void *zeros = mmap(NULL, sizeof(struct lwscale_wait_var), PROT_READ,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_EQ(0, lwscale_lock_try(lwscale_lock_attach(self->fds[LOCK]),
				      LWSCALE_EXCLUSIVE));
	EXPECT_EQ(-EFAULT,
		  command(self->fds[HOLDER], LWSCALE_IOC_WAIT_VAR, zeros));
}

TEST_F(errors, a_lock_has_only_so_many_holders)
{
	int lock = CREATE("lw-cas", .max_holders = 2);
	int first = lwscale_lock_attach(lock);

	ASSERT_LE(0, lwscale_lock_attach(lock));
	EXPECT_EQ(-EUSERS, lwscale_lock_attach(lock));
	/* A holder that has ended takes no room, even while it is open. */
	close(dup(first));
	EXPECT_LE(0, lwscale_lock_attach(lock));
	EXPECT_EQ(-EUSERS, lwscale_lock_attach(lock));
}

TEST_F(errors, all_locks_together_have_only_so_many)
{
	int small, holder;

	if (!getenv("LWSCALE_MODULE"))
		SKIP(return, "needs the module to itself, so only in a guest");
	close(self->fds[HOLDER]);
	close(self->fds[LOCK]);
	for (int i = 1; i < MAX_PLACES / MAX_HOLDERS; i++)
		ASSERT_LE(0, CREATE("tas", .max_holders = MAX_HOLDERS));
	ASSERT_LE(0, CREATE("tas", .max_holders = MAX_HOLDERS - MIN_PLACES));
	EXPECT_EQ(-ENOSPC, CREATE("tas", .max_holders = MIN_PLACES + 1));
	small = CREATE("tas", .max_holders = 1);
	holder = lwscale_lock_attach(small);
	ASSERT_LE(0, holder);
	EXPECT_EQ(-ENOSPC, CREATE("tas", .max_holders = 1));
	close(small);
	EXPECT_EQ(-ENOSPC, CREATE("tas", .max_holders = 1));
	close(holder);
	EXPECT_LE(0, CREATE("tas", .max_holders = MIN_PLACES));
}

TEST_F(errors, running_out_of_descriptors_leaks_nothing)
{
	struct rlimit limit;

	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = 0;
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &limit));
	for (int i = 0; i <= MAX_PLACES / MAX_HOLDERS; i++)
		ASSERT_EQ(-EMFILE, CREATE("tas", .max_holders = MAX_HOLDERS));
	EXPECT_EQ(-EMFILE, lwscale_lock_attach(self->fds[LOCK]));
	EXPECT_EQ(1, state_of(self->fds[LOCK]).attached);
}

TEST_F(errors, locks_and_holders_are_charged_to_the_caller)
{
	long long before;
	int lock;

	if (!getenv("LWSCALE_MODULE"))
		SKIP(return, "changes cgroups, so only in a guest");
	ASSERT_EQ(0, write_text("/sys/fs/cgroup/cgroup.subtree_control",
				"+memory"));
	ASSERT_EQ(0, mkdir(GROUP, 0755));
	ASSERT_EQ(0, write_text(GROUP "/cgroup.procs", "0"));

	/* Its domain alone takes 1 MiB. Each failure gives its places back. */
	ASSERT_EQ(0, write_text(GROUP "/memory.max", "448K"));
	for (int i = 0; i <= MAX_PLACES / MAX_HOLDERS; i++)
		ASSERT_EQ(-ENOMEM, CREATE("tas", .max_holders = MAX_HOLDERS));
	ASSERT_EQ(0, write_text(GROUP "/memory.max", "max"));
	lock = CREATE("tas", .max_holders = MAX_HOLDERS);

	/* Each holder's histograms take more than 8 KiB. */
	before = read_number(GROUP "/memory.current");
	for (int i = 0; i < 256; i++)
		ASSERT_LE(0, lwscale_lock_attach(lock));
	EXPECT_LT(before + 256 * 8192LL, read_number(GROUP "/memory.current"));

	EXPECT_EQ(0, write_text("/sys/fs/cgroup/cgroup.procs", "0"));
	EXPECT_EQ(0, rmdir(GROUP));
}

TEST_F(errors, rmmod_is_refused_while_a_lock_or_a_holder_is_open)
{
	int copy;

	if (!getenv("LWSCALE_MODULE"))
		SKIP(return, "tries to unload the module, so only in a guest");
	close(self->fds[DEVICE]);
	close(self->fds[HOLDER]);
	ASSERT_EQ(-EWOULDBLOCK, module_unload());

	self->fds[HOLDER] = lwscale_lock_attach(self->fds[LOCK]);
	close(self->fds[LOCK]);
	ASSERT_EQ(-EWOULDBLOCK, module_unload());

	copy = dup(self->fds[HOLDER]);
	close(self->fds[HOLDER]);
	ASSERT_EQ(-EWOULDBLOCK, module_unload());
	close(copy);
	EXPECT_EQ(0, read_number("/sys/module/lwscale/refcnt"));
}

TEST_HARNESS_MAIN
