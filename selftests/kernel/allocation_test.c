// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each allocation of a call fails in turn. The call must leave nothing behind. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "lib/guest.h"
#include "lib/leaks.h"
#include "lib/runs.h"
#include "lib/traces.h"

#define FAILSLAB "/sys/kernel/debug/failslab/"
#define FAIL_PAGE "/sys/kernel/debug/fail_page_alloc/"
#define INITCALL_DEBUG "/sys/module/kernel/parameters/initcall_debug"
#define READ_AND_CLEAR_LOG 4
#define NEVER 1000000
#define LOAD_HEAD 20
#define LOAD_STRIDE 29
#define LOAD_TAIL 100

FIXTURE(failing)
{
	struct device device;
	struct lwscale *lws;
	struct lwscale_create create;
	struct lwscale_lock_create object;
	int fail_nth, lock;
	long long areas;
};

typedef FIXTURE_DATA(failing) state;

FIXTURE_SETUP(failing)
{
	if (!in_guest())
		SKIP(return, NEEDS_GUEST);
	/* Unless it is quiet, each failure logs a call trace. */
	if (write_text(FAILSLAB "verbose", "0") ||
	    write_text(FAIL_PAGE "verbose", "0"))
		SKIP(return,
			   "needs CONFIG_FAILSLAB and CONFIG_FAIL_PAGE_ALLOC");
	ASSERT_EQ(0, write_text(FAILSLAB "ignore-gfp-wait", "N"));
	ASSERT_EQ(0, write_text(FAIL_PAGE "ignore-gfp-wait", "N"));
	ASSERT_EQ(0, write_text(FAIL_PAGE "min-order", "0"));
	self->fail_nth = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC);
	ASSERT_LE(0, self->fail_nth);
	self->areas = mapped_areas();
}

FIXTURE_TEARDOWN(failing)
{
	if (self->fail_nth <= 0)
		return;
	write_text(INITCALL_DEBUG, "N");
	write_text(FAILSLAB "ignore-gfp-wait", "Y");
	write_text(FAIL_PAGE "ignore-gfp-wait", "Y");
	if (!have_device())
		EXPECT_EQ(0, module_load());
	EXPECT_EQ(self->areas, mapped_areas());
}

static void arm(const state *self, long nth)
{
	char text[32];
	int length = snprintf(text, sizeof(text), "%ld", nth);

	if (pwrite(self->fail_nth, text, length, 0) != length)
		abort();
}

/* Returns how many allocations were still to go: 0 if one has failed. */
static long disarm(const state *self)
{
	char text[32] = "";

	if (pread(self->fail_nth, text, sizeof(text) - 1, 0) < 0)
		abort();
	arm(self, 0);
	return strtol(text, NULL, 10);
}

/* @call gives a descriptor or 0, or a negative errno. Returns its failures. */
static int fail_each(struct __test_metadata *_metadata, state *self,
		     int (*call)(state *self),
		     void (*undo)(state *self, int fd))
{
	long long users = read_number("/sys/module/lwscale/refcnt");
	int result, failures = 0;
	long left = 0;

	for (long nth = 1; !left; nth++) {
		arm(self, nth);
		result = call(self);
		left = disarm(self);
		/* The kernel can do without some, or has another way. */
		if (result >= 0) {
			undo(self, result);
			continue;
		}
		ASSERT_EQ(-ENOMEM, result)
		TH_LOG("allocation %ld: %s", nth, self->create.error);
		ASSERT_EQ(0, left);
		failures++;
	}
	EXPECT_EQ(users, read_number("/sys/module/lwscale/refcnt"));
	EXPECT_LT(0, failures);
	return failures;
}

static void close_it(state *self, int fd)
{
	close(fd);
}

static int open_device(state *self)
{
	int fd = open("/dev/lwscale", O_RDWR | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

TEST_F(failing, open)
{
	/* A first look-up of the path would allocate in other file systems. */
	close(open_device(self));
	printf("# %d failures\n",
	       fail_each(_metadata, self, open_device, close_it));
}

static int create_run(state *self)
{
	return device_command(&self->device, LWSCALE_IOC_CREATE, &self->create);
}

/* A run that was accepted must be whole, whatever failed on the way. */
static void use_run(state *self, int unused)
{
	if (device_work(&self->device, 0, LWSCALE_PHASE_MEASURE) ||
	    device_destroy(&self->device, 0))
		abort();
}

static void fail_each_of_run(struct __test_metadata *_metadata, state *self)
{
	struct device other;

	printf("# %s on %s: %d failures\n", self->create.scenario,
	       self->create.lock,
	       fail_each(_metadata, self, create_run, use_run));
	/* No failure may have kept the device. */
	ASSERT_EQ(0, device_open(&other));
	EXPECT_TRUE(device_runs(&other));
	device_close(&other);
}

TEST_F_TIMEOUT(failing, create_of_each_scenario, 600)
{
	/* Small, since each page is an allocation. */
	static const struct lwscale_band band = { 1ULL << 40, 1U << 30 };
	struct lwscale_data trace = trace_of("shared", "w500 X0 R0 ;");
	const struct lwscale_setting small[] = {
		{ "trace", 1, (uintptr_t)trace.bytes, trace.size },
		{ "pages", 64 },
		{ "buffers", 64 },
		{ "partitions", 2 },
		{ "scale", 1 },
		{ "shared-buffers", 1 << 20 },
		{ "zipf", 1000000, (uintptr_t)&band, sizeof(band) },
	};
	struct lwscale_setting settings[ARRAY_SIZE(small)];
	const struct lwscale_describe *scenario;

	ASSERT_EQ(0, lwscale_open("kernel", &self->lws));
	ASSERT_EQ(0, device_open(&self->device));
	for (unsigned int i = 0;
	     (scenario = lwscale_get_entry(self->lws, LWSCALE_TABLE_SCENARIOS,
					   0, i));
	     i++) {
		self->create = plain_run(1, 100 * US);
		self->create.settings = (uintptr_t)settings;
		memcpy(self->create.scenario, scenario->name, LWSCALE_NAME_LEN);
		for (size_t j = 0; j < ARRAY_SIZE(small); j++)
			if (lwscale_find_entry(self->lws, LWSCALE_TABLE_PARAMS,
					       i, small[j].name))
				settings[self->create.nr_settings++] = small[j];
		fail_each_of_run(_metadata, self);
	}
	device_close(&self->device);
	lwscale_close(self->lws);
}

/* Some of the kernel's own locks allocate as they are set up. */
TEST_F_TIMEOUT(failing, create_with_each_rival, 600)
{
	struct lwscale_setting count = { "lock-count", 3 };
	struct lwscale_describe kind = {};

	ASSERT_EQ(0, device_open(&self->device));
	for (; !device_command(&self->device, LWSCALE_IOC_DESCRIBE, &kind);
	     kind.index++) {
		if (!(kind.flags & LWSCALE_LOCK_RIVAL))
			continue;
		self->create = plain_run(1, 100 * US);
		self->create.settings = (uintptr_t)&count;
		self->create.nr_settings = 1;
		memcpy(self->create.lock, kind.name, LWSCALE_NAME_LEN);
		fail_each_of_run(_metadata, self);
	}
	device_close(&self->device);
}

static int create_lock(state *self)
{
	return device_command(&self->device, LWSCALE_IOC_LOCK_CREATE,
			      &self->object);
}

static int attach(state *self)
{
	return lwscale_lock_attach(self->lock);
}

/* A lock keeps a holder's memory for the next, so each try needs a new one. */
static void renew_lock(state *self, int holder)
{
	close(holder);
	close(self->lock);
	self->lock = create_lock(self);
}

TEST_F_TIMEOUT(failing, lock_create_and_attach, 300)
{
	ASSERT_EQ(0, device_open(&self->device));
	self->object = (struct lwscale_lock_create){ "lw-split" };
	printf("# LOCK_CREATE: %d failures\n",
	       fail_each(_metadata, self, create_lock, close_it));

	/* A failure that kept the only place would make the next try EUSERS. */
	self->object.max_holders = 1;
	self->lock = create_lock(self);
	printf("# ATTACH: %d failures\n",
	       fail_each(_metadata, self, attach, renew_lock));
	close(self->lock);
	device_close(&self->device);
}

static bool init_was_called(void)
{
	static char log[1 << 16];
	int size = klogctl(READ_AND_CLEAR_LOG, log, sizeof(log));

	return size > 0 && memmem(log, size, "calling  ", strlen("calling  "));
}

/* The guest's shared file system does not survive a failed allocation. */
static void load_from_memory(void)
{
	int file = open(getenv("LWSCALE_MODULE") ?: "", O_RDONLY | O_CLOEXEC);
	int copy = memfd_create("lwscale.ko", MFD_CLOEXEC);
	char path[32];

	if (file < 0 || copy < 0)
		abort();
	while (sendfile(copy, file, NULL, 1 << 30) > 0)
		;
	close(file);
	/* The loader refuses a file that is open for writing. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	file = open(path, O_RDONLY | O_CLOEXEC);
	close(copy);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	setenv("LWSCALE_MODULE", path, 1);
}

/* Returns whether the load got as far as the module's init function. */
static bool fail_load_at(struct __test_metadata *_metadata, state *self,
			 long nth, int *failures)
{
	int err;

	arm(self, nth);
	err = module_load();
	disarm(self);
	ASSERT_EQ(err ? -ENOMEM : 0, err ?: module_unload())
	TH_LOG("allocation %ld", nth);
	*failures += !!err;
	ASSERT_FALSE(have_device());
	ASSERT_NE(0, access("/sys/kernel/lwscale", F_OK));
	return init_was_called();
}

/*
 * The loader warns if its own first allocations fail, so this goes backwards
 * from the last. A load takes a second here, and most of its allocations are one
 * loop over the locks' directories. So it fails each allocation at either end,
 * a whole directory included, and strides through the rest.
 */
TEST_F_TIMEOUT(failing, load, 900)
{
	int failures = 0, err;
	long last, nth;

	ASSERT_EQ(0, write_text(FAIL_PAGE "ignore-gfp-wait", "Y"));
	ASSERT_EQ(0, write_text(INITCALL_DEBUG, "Y"));
	load_from_memory();
	/* The first load also fills caches. */
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, module_unload());
		arm(self, NEVER);
		err = module_load();
		last = NEVER - disarm(self);
		ASSERT_EQ(0, err);
	}
	ASSERT_EQ(0, module_unload());
	/* A kernel with tracepoints decides at boot whether it can log that. */
	if (!init_was_called())
		SKIP(return, "needs --append initcall_debug");

	for (nth = last; fail_load_at(_metadata, self, nth, &failures);)
		nth -= nth > last - LOAD_TAIL ? 1 : LOAD_STRIDE;
	for (long i = 1; i < LOAD_STRIDE + LOAD_HEAD; i++)
		fail_load_at(_metadata, self, nth + i, &failures);
	printf("# %d failures in %ld allocations\n", failures, last - nth);
	EXPECT_LT(LOAD_HEAD, failures);
}

TEST_F_TIMEOUT(failing, none_of_those_leaked, 300)
{
	EXPECT_TRUE(kmemleak_is_clean());
}

TEST_HARNESS_MAIN
