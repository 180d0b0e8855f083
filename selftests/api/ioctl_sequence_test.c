// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Several threads send random, mostly valid requests to descriptors that they
 * share, replace and close. LWSCALE_SEED chooses each thread's requests, though
 * not how they interleave. LWSCALE_FULL=1 makes the sequence long.
 */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <stdatomic.h>
#include <sys/ioctl.h>

#include "lib/guest.h"
#include "lib/objects.h"
#include "lib/requests.h"
#include "lib/runs.h"

#define THREADS 4
#define QUICK_IOCTLS 3000
#define FULL_IOCTLS 100000
/* If a command has not succeeded by the end, go on for up to this many. */
#define EXTRA_IOCTLS 50000
#define MAX_RUN_BYTES (4 << 20)
#define PATIENCE_US 20000

enum kind {
	DEVICE,
	LOCK,
	HOLDER,
	NR_KINDS
};

#define COMMAND(name, kind, weight)                     \
	{                                               \
#name, LWSCALE_IOC_##name, kind, weight \
	}

static const struct entry {
	const char *name;
	unsigned int cmd;
	enum kind kind;
	unsigned int weight;
} entries[] = {
	COMMAND(INFO, DEVICE, 1),	 COMMAND(DESCRIBE, DEVICE, 3),
	COMMAND(CREATE, DEVICE, 12),	 COMMAND(WORK, DEVICE, 16),
	COMMAND(STOP, DEVICE, 1),	 COMMAND(RESULTS, DEVICE, 6),
	COMMAND(DESTROY, DEVICE, 5),	 COMMAND(REGION, DEVICE, 2),
	COMMAND(LOCK_CREATE, DEVICE, 1), COMMAND(ATTACH, LOCK, 5),
	COMMAND(LOCK_STATE, LOCK, 2),	 COMMAND(RESULTS, LOCK, 2),
	COMMAND(ACQUIRE, HOLDER, 18),	 COMMAND(RELEASE, HOLDER, 14),
	COMMAND(WAIT_VAR, HOLDER, 6),	 COMMAND(UPDATE_VAR, HOLDER, 6),
};

static const unsigned int nr_slots[NR_KINDS] = { 2, 2, THREADS };
static atomic_int slots[NR_KINDS][THREADS];
static atomic_uint tried[ARRAY_SIZE(entries)], succeeded[ARRAY_SIZE(entries)];
static atomic_uint sent, undocumented, running;
static unsigned int goal;

struct sender {
	pthread_t id;
	struct source source;
	atomic_uint calls;
	unsigned int calls_seen;
};

static bool is_documented(int err)
{
	static const int errors[] = {
		E2BIG,	    EAGAIN, EALREADY,  EBUSY,  ECANCELED,
		EDEADLK,    EFAULT, EINTR,     EINVAL, ENODATA,
		ENOENT,	    ENOMEM, ENOTTY,    ENXIO,  EOPNOTSUPP,
		EOWNERDEAD, EPERM,  ETIMEDOUT, EUSERS,
	};

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (errors[i] == err)
			return true;
	return false;
}

static void replace(enum kind kind, unsigned int slot, int fd)
{
	int old = atomic_exchange(&slots[kind][slot], fd);

	if (old >= 0)
		close(old);
}

static int open_device(void)
{
	return open("/dev/lwscale", O_RDWR | O_CLOEXEC);
}

static size_t any_command(struct source *source)
{
	unsigned int total = 0, pick;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(entries); i++)
		total += entries[i].weight;
	pick = source_below(source, total);
	for (i = 0; i < ARRAY_SIZE(entries) - 1 && pick >= entries[i].weight;
	     i++)
		pick -= entries[i].weight;
	return i;
}

/* Most go to the first device or lock, so that the threads meet there. */
static unsigned int any_slot(struct source *source, enum kind kind)
{
	if (kind != HOLDER && !source_one_in(source, 8))
		return 0;
	return source_below(source, nr_slots[kind]);
}

/* A run that is not known to be small is only checked, and never built. */
static void bound_memory(int fd, unsigned int cmd,
			 struct lwscale_create *request)
{
	__u32 flags = request->flags;

	request->flags |= LWSCALE_CREATE_CHECK_ONLY;
	if (!ioctl(fd, cmd, request) && request->memory <= MAX_RUN_BYTES)
		request->flags = flags;
}

static void send_one(struct source *source)
{
	size_t index = any_command(source);
	const struct entry *entry = &entries[index];
	enum kind kind = source_one_in(source, 50) ?
				 source_below(source, NR_KINDS) :
				 entry->kind;
	int fd = slots[kind][any_slot(source, kind)];
	enum kind made = entry->cmd == LWSCALE_IOC_ATTACH ? HOLDER : LOCK;
	unsigned int slot = any_slot(source, made), cmd = entry->cmd;
	void *arg = source_one_in(source, 100) ? NULL : source->arg;
	int result;

	request_make(source, cmd);
	if (source_one_in(source, 5))
		cmd = request_mutate(source, cmd);
	if (entry->cmd == LWSCALE_IOC_CREATE)
		bound_memory(fd, cmd, source->arg);

	result = ioctl(fd, cmd, arg);
	/* There is no such descriptor yet, or another thread has closed it. */
	if (result < 0 && errno == EBADF)
		return;
	if (result < 0 && !is_documented(errno)) {
		printf("# %s gave errno %d\n", entry->name, errno);
		undocumented++;
	}
	sent++;
	tried[index]++;
	if (result > 0)
		replace(made, slot, result);
	if (entry->cmd == LWSCALE_IOC_CREATE &&
	    ((struct lwscale_create *)source->arg)->flags &
		    LWSCALE_CREATE_CHECK_ONLY)
		return;
	succeeded[index] += result >= 0;
}

static bool is_done(void)
{
	if (sent < goal)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		if (!succeeded[i])
			return sent >= goal + EXTRA_IOCTLS;
	return true;
}

static void *send_all(void *arg)
{
	struct sender *sender = arg;
	struct source *source = &sender->source;

	if (!pin_to(source->cpu))
		abort();
	while (!is_done()) {
		send_one(source);
		sender->calls++;
		/* The second often, or it would keep its turn from the first. */
		if (source_one_in(source, 30))
			replace(DEVICE, !source_one_in(source, 10),
				open_device());
	}
	running--;
	return NULL;
}

/* Any call that stays for long gets a signal, which bounds the time. */
static void supervise(struct sender *senders)
{
	while (running) {
		usleep(PATIENCE_US);
		for (int i = 0; i < THREADS; i++) {
			if (senders[i].calls == senders[i].calls_seen)
				pthread_kill(senders[i].id, SIGUSR1);
			senders[i].calls_seen = senders[i].calls;
		}
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(senders[i].id, NULL);
}

static uint64_t number_from(const char *variable)
{
	const char *text = getenv(variable);

	return text ? strtoull(text, NULL, 0) : 0;
}

FIXTURE(sequence)
{
	struct lwscale *lws;
	uint32_t cpus[2];
};

FIXTURE_SETUP(sequence)
{
	if (!in_guest() || !two_cpus(self->cpus))
		SKIP(return, NEEDS_GUEST " with two CPUs");
	ASSERT_EQ(0, lwscale_open("kernel", &self->lws));
}

FIXTURE_TEARDOWN(sequence)
{
	lwscale_close(self->lws);
}

TEST_F_TIMEOUT(sequence, reaches_every_command_and_leaves_nothing, 900)
{
	long long users = read_number("/sys/module/lwscale/refcnt");
	uint64_t seed = number_from("LWSCALE_SEED");
	static struct sender senders[THREADS];
	struct device device;

	goal = number_from("LWSCALE_FULL") ? FULL_IOCTLS : QUICK_IOCTLS;
	for (enum kind kind = 0; kind < NR_KINDS; kind++)
		for (unsigned int i = 0; i < nr_slots[kind]; i++)
			slots[kind][i] = kind == DEVICE ? open_device() : -1;
	catch_signal(SIGUSR1);
	running = THREADS;
	for (int i = 0; i < THREADS; i++) {
		source_init(&senders[i].source, self->lws,
			    seed * THREADS + i + 1, self->cpus,
			    self->cpus[i % 2]);
		ASSERT_EQ(0, pthread_create(&senders[i].id, NULL, send_all,
					    &senders[i]));
	}
	supervise(senders);

	printf("# seed %llu: %u ioctls\n", (unsigned long long)seed, sent);
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		printf("# %-11s %6u of %6u succeeded\n", entries[i].name,
		       succeeded[i], tried[i]);
		EXPECT_NE(0, (unsigned int)succeeded[i]);
	}
	EXPECT_EQ(0, (unsigned int)undocumented);

	for (enum kind kind = 0; kind < NR_KINDS; kind++)
		for (unsigned int i = 0; i < nr_slots[kind]; i++)
			replace(kind, i, -1);
	EXPECT_EQ(users, read_number("/sys/module/lwscale/refcnt"));
	ASSERT_EQ(0, device_open(&device));
	EXPECT_TRUE(device_runs(&device));
	device_close(&device);
}

TEST_HARNESS_MAIN
