// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Every command, from a 32-bit x86 program. It has no C library, so building it
 * needs no 32-bit packages. It exits with the number of the check that failed.
 */
#include "layout.h"

/* The numbers of i386, whatever the headers here say. */
enum {
	SYS_EXIT = 1,
	SYS_OPEN = 5,
	SYS_IOCTL = 54
};

enum {
	OPEN_RDWR = 2,
	BAD_ADDRESS = 14
};

#define POINTER(object) ((__u64)(unsigned long)(object))

static long call(long number, long first, long second, long third)
{
	long result;

	asm volatile("int $0x80"
		     : "=a"(result)
		     : "a"(number), "b"(first), "c"(second), "d"(third)
		     : "memory");
	return result;
}

static long command(long fd, unsigned int cmd, void *arg)
{
	return call(SYS_IOCTL, fd, (long)cmd, (long)arg);
}

static void check(int passed)
{
	static int number;

	number++;
	if (!passed)
		call(SYS_EXIT, number, 0, 0);
}

static void check_results(long fd)
{
	static struct lwscale_record records[8];
	static struct lwscale_results results = {
		.record_size = sizeof(*records),
		.capacity = 8,
	};

	records[0].pad = 1;
	results.records = POINTER(records);
	check(!command(fd, LWSCALE_IOC_RESULTS, &results));
	check(results.count && !records[0].pad);
}

static void check_run(long device)
{
	static struct lwscale_band band = { .weight = 1, .ranks = 4 };
	static struct lwscale_setting settings[] = {
		{ .name = "zipf", .value = 1000000, .data_size = sizeof(band) },
		{ .name = "lock-count", .value = 4 },
	};
	static __u32 cpu = LWSCALE_CPU_ANY;
	static struct lwscale_create create = {
		.scenario = "micro",
		.lock = "lw-cas",
		.workers = 1,
		.nr_settings = 2,
		.setting_size = sizeof(*settings),
		.duration_ns = 1000000,
	};
	static struct lwscale_work work = { .phase = LWSCALE_PHASE_MEASURE };
	static struct lwscale_region region;
	static struct lwscale_stop stop;
	static struct lwscale_destroy destroy;

	settings[0].data = POINTER(&band);
	create.settings = POINTER(settings);
	/* All 64 bits of a pointer count. */
	create.cpus = POINTER(&cpu) | 1ULL << 32;
	check(command(device, LWSCALE_IOC_CREATE, &create) == -BAD_ADDRESS);
	create.cpus = POINTER(&cpu);
	check(!command(device, LWSCALE_IOC_CREATE, &create) && create.memory);
	check(!command(device, LWSCALE_IOC_WORK, &work));
	check_results(device);
	check(!command(device, LWSCALE_IOC_REGION, &region));
	check(region.address >> 32 != 0);
	check(!command(device, LWSCALE_IOC_STOP, &stop));
	check(!command(device, LWSCALE_IOC_DESTROY, &destroy));
}

static void check_object(long device)
{
	static struct lwscale_lock_create create = { .lock = "lw-cas" };
	static struct lwscale_attach attach;
	static struct lwscale_acquire acquire = { .mode = LWSCALE_EXCLUSIVE };
	static struct lwscale_update_var update = { .value = 0x123456789abc };
	static struct lwscale_wait_var wait;
	static struct lwscale_lock_state state;
	static struct lwscale_release release;
	long lock = command(device, LWSCALE_IOC_LOCK_CREATE, &create);
	long holder = command(lock, LWSCALE_IOC_ATTACH, &attach);
	long watcher = command(lock, LWSCALE_IOC_ATTACH, &attach);

	check(lock >= 0 && holder >= 0 && watcher >= 0);
	check(!command(holder, LWSCALE_IOC_ACQUIRE, &acquire));
	check(!command(holder, LWSCALE_IOC_UPDATE_VAR, &update));
	check(!command(watcher, LWSCALE_IOC_WAIT_VAR, &wait));
	check(wait.changed && wait.value == update.value);
	check(!command(lock, LWSCALE_IOC_LOCK_STATE, &state));
	check(state.exclusive == 1 && state.variable == update.value);
	check(!command(holder, LWSCALE_IOC_RELEASE, &release));
	check_results(lock);
}

/* The linker is told to start here. */
void client_main(void)
{
	static struct lwscale_info info;
	static struct lwscale_describe entry;
	long device = call(SYS_OPEN, (long)"/dev/lwscale", OPEN_RDWR, 0);

	check(device >= 0);
	check(!command(device, LWSCALE_IOC_INFO, &info));
	check(info.abi == LWSCALE_ABI && info.max_duration_ns >> 32);
	check(!command(device, LWSCALE_IOC_DESCRIBE, &entry) && entry.name[0]);
	check_run(device);
	check_object(device);
	call(SYS_EXIT, 0, 0, 0);
}
