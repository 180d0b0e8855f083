// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Loading and unloading: over and over, and while others reach for it. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <stdatomic.h>
#include <sys/ioctl.h>

#include "lib/guest.h"
#include "lib/leaks.h"
#include "lib/runs.h"

#define CYCLES 100
#define RACES 20
#define TOTAL "/sys/kernel/lwscale/locks/lw-cas/contended"

FIXTURE(reload){};

FIXTURE_SETUP(reload)
{
	if (!in_guest())
		SKIP(return, NEEDS_GUEST);
}

FIXTURE_TEARDOWN(reload)
{
	if (in_guest() && !have_device())
		EXPECT_EQ(0, module_load());
}

static unsigned int count_locks(struct device *device)
{
	struct lwscale_describe kind = { .table = LWSCALE_TABLE_LOCKS };

	while (!device_command(device, LWSCALE_IOC_DESCRIBE, &kind))
		kind.index++;
	return kind.index;
}

/* Each cycle runs another lock, and leaves its run for the close to free. */
static void cycle(struct __test_metadata *_metadata, unsigned int number)
{
	struct lwscale_describe kind = { .table = LWSCALE_TABLE_LOCKS };
	struct lwscale_create request = plain_run(1, MS);
	struct lwscale_lock_create object = { "lw-split" };
	unsigned int nr_locks;
	struct device device;
	int lock, holder;

	ASSERT_EQ(0, module_load());
	ASSERT_EQ(0, device_open(&device));
	nr_locks = count_locks(&device);
	ASSERT_LT(0, nr_locks);
	kind.index = number % nr_locks;
	ASSERT_EQ(0, device_command(&device, LWSCALE_IOC_DESCRIBE, &kind));
	memcpy(request.lock, kind.name, sizeof(request.lock));
	ASSERT_EQ(0, device_command(&device, LWSCALE_IOC_CREATE, &request));
	ASSERT_EQ(0, device_work(&device, 0, LWSCALE_PHASE_MEASURE));

	lock = device_command(&device, LWSCALE_IOC_LOCK_CREATE, &object);
	ASSERT_LE(0, lock);
	holder = lwscale_lock_attach(lock);
	ASSERT_EQ(0, lwscale_lock_try(holder, LWSCALE_EXCLUSIVE));
	device_close(&device);
	close(lock);
	ASSERT_EQ(-EWOULDBLOCK, module_unload());
	close(holder);

	ASSERT_EQ(0, module_unload());
	ASSERT_FALSE(have_device());
	ASSERT_NE(0, access("/sys/kernel/lwscale", F_OK));
}

/* What RCU has yet to free would look like a leak, so give that a chance. */
static long long growth(const char *caches, long long before)
{
	long long grown = slab_objects(caches) - before;

	for (int i = 0; i < 50 && grown >= CYCLES / 2; i++) {
		usleep(200000);
		grown = slab_objects(caches) - before;
	}
	printf("# %s*: %+lld objects\n", caches, grown);
	return grown;
}

TEST_F_TIMEOUT(reload, a_hundred_cycles_leak_nothing, 900)
{
	long long areas, charged, nodes;

	ASSERT_EQ(0, module_unload());
	cycle(_metadata, 0);
	kmemleak_clear();
	areas = mapped_areas();
	charged = slab_objects("kmalloc-cg-");
	nodes = slab_objects("kernfs_node_cache");
	printf("# at first: %lld areas, %lld charged objects, %lld nodes\n",
	       areas, charged, nodes);
	/* A cache that cannot be read would never seem to grow. */
	EXPECT_LT(0, charged);
	EXPECT_LT(0, nodes);

	for (unsigned int i = 0; i < CYCLES; i++)
		cycle(_metadata, i);

	/* The rest of the kernel uses these caches too, but not once a cycle. */
	EXPECT_EQ(areas, mapped_areas());
	EXPECT_GT(CYCLES / 2, growth("kmalloc-cg-", charged));
	EXPECT_GT(CYCLES / 2, growth("kernfs_node_cache", nodes));
	EXPECT_TRUE(kmemleak_is_clean());
}

struct racer {
	pthread_t id;
	/* Returns a negative number and sets errno, if it fails. */
	int (*use)(int fd);
	const char *path;
	atomic_uint served;
	atomic_int surprise;
	atomic_bool stop;
};

static int ask_info(int fd)
{
	struct lwscale_info info;

	/* The open file pins the module, so nothing may go wrong now. */
	if (!ioctl(fd, LWSCALE_IOC_INFO, &info) && info.abi == LWSCALE_ABI)
		return 0;
	errno = EPROTO;
	return -1;
}

static int read_total(int fd)
{
	char text[32];

	for (int i = 0; i < 20; i++)
		if (pread(fd, text, sizeof(text), 0) < 0)
			return -1;
	return 0;
}

static void *race(void *arg)
{
	struct racer *racer = arg;

	for (unsigned int i = 0; !racer->stop; i++) {
		int fd = open(racer->path, O_RDONLY | O_CLOEXEC);

		if (fd >= 0 && !racer->use(fd))
			racer->served++;
		else if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
			racer->surprise = errno;
		if (fd >= 0)
			close(fd);
		/* Leave gaps, in which the module has no user. */
		if (i % 4 == 0)
			usleep(200);
	}
	return NULL;
}

static void unload_against(struct __test_metadata *_metadata,
			   struct racer *racer)
{
	ASSERT_EQ(0, pthread_create(&racer->id, NULL, race, racer));
	for (int i = 0; i < RACES; i++) {
		unsigned int served = racer->served;
		int err;

		while (racer->served == served && !racer->surprise)
			usleep(100);
		do
			err = module_unload();
		while (err == -EWOULDBLOCK);
		ASSERT_EQ(0, err);
		ASSERT_EQ(0, module_load());
	}
	racer->stop = true;
	pthread_join(racer->id, NULL);
	EXPECT_EQ(0, (int)racer->surprise);
}

TEST_F_TIMEOUT(reload, unloading_races_an_open, 300)
{
	static struct racer racer = { .use = ask_info, .path = "/dev/lwscale" };

	unload_against(_metadata, &racer);
}

TEST_F_TIMEOUT(reload, unloading_races_a_sysfs_read, 300)
{
	static struct racer racer = { .use = read_total, .path = TOTAL };

	unload_against(_metadata, &racer);
}

TEST_F(reload, a_sysfs_file_may_stay_open)
{
	int fd = open(TOTAL, O_RDONLY | O_CLOEXEC);

	ASSERT_EQ(0, read_total(fd));
	ASSERT_EQ(0, module_unload());
	EXPECT_EQ(-1, read_total(fd));
	EXPECT_EQ(ENODEV, errno);
	ASSERT_EQ(0, module_load());
	EXPECT_EQ(-1, read_total(fd));
	close(fd);
}

TEST_HARNESS_MAIN
