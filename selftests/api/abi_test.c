// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What each command accepts, and the exact error for what it does not. */
#include <kselftest_harness.h>
#include <assert.h>

#include "lib/command.h"
#include "lib/device.h"
#include "lib/runs.h"

#define COMMAND(name, arg) \
	device_command(&self->device, LWSCALE_IOC_##name, arg)

/* The same on 32 and 64 bits, and never smaller than this. */
static_assert(sizeof(struct lwscale_info) == 64, "info");
static_assert(sizeof(struct lwscale_describe) == 400, "describe");
static_assert(sizeof(struct lwscale_band) == 16, "band");
static_assert(sizeof(struct lwscale_setting) == 56, "setting");
static_assert(sizeof(struct lwscale_create) == 400, "create");
static_assert(sizeof(struct lwscale_work) == 272, "work");
static_assert(sizeof(struct lwscale_record) == 40, "record");
static_assert(sizeof(struct lwscale_results) == 24, "results");

static const unsigned int commands[] = {
	LWSCALE_IOC_INFO,    LWSCALE_IOC_DESCRIBE, LWSCALE_IOC_CREATE,
	LWSCALE_IOC_WORK,    LWSCALE_IOC_STOP,	   LWSCALE_IOC_RESULTS,
	LWSCALE_IOC_DESTROY, LWSCALE_IOC_REGION,
};

FIXTURE(abi)
{
	struct device device;
	struct lwscale_create create;
	struct lwscale_setting settings[2];
};

FIXTURE_SETUP(abi)
{
	ASSERT_EQ(0, device_open(&self->device));
	self->create = plain_run(1, MS);
	self->create.settings = (uintptr_t)self->settings;
}

FIXTURE_TEARDOWN(abi)
{
	device_close(&self->device);
}

TEST_F(abi, unknown_commands)
{
	char arg[512] = {};

	EXPECT_EQ(-ENOTTY, device_command(&self->device,
					  _IO(LWSCALE_IOC_TYPE, 200), arg));
	EXPECT_EQ(-ENOTTY,
		  device_command(&self->device,
				 _IOR(0xD8, 0, struct lwscale_info), arg));
	EXPECT_EQ(-ENOTTY,
		  device_command(&self->device,
				 _IOW(LWSCALE_IOC_TYPE, 0, struct lwscale_info),
				 arg));
}

TEST_F(abi, bad_pointers_and_sizes)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		unsigned int cmd = commands[i], size = _IOC_SIZE(cmd);
		char arg[512] = {};

		EXPECT_EQ(-EFAULT, device_command(&self->device, cmd, NULL));
		EXPECT_EQ(-EINVAL, device_command(&self->device,
						  SIZED(cmd, size - 4), arg));
		arg[size + 7] = 1;
		EXPECT_EQ(cmd == LWSCALE_IOC_INFO ? 0 : -E2BIG,
			  device_command(&self->device, SIZED(cmd, size + 8),
					 arg));
	}
}

TEST_F(abi, a_longer_struct_gets_a_zero_tail)
{
	struct {
		struct lwscale_info info;
		uint64_t future;
	} longer;

	memset(&longer, 0xa5, sizeof(longer));
	ASSERT_EQ(0, device_command(&self->device,
				    SIZED(LWSCALE_IOC_INFO, sizeof(longer)),
				    &longer));
	EXPECT_EQ(0, longer.future);
	EXPECT_STREQ(LWSCALE_VERSION, longer.info.version);
	EXPECT_EQ(LWSCALE_ABI, longer.info.abi);
	EXPECT_EQ(4096, longer.info.max_workers);
	EXPECT_EQ(HOUR, longer.info.max_duration_ns);
	EXPECT_EQ(command_on_kernel() ? 15 : 1, longer.info.isolations);
}

TEST_F(abi, every_table_is_named_and_ends)
{
	struct lwscale_describe entry,
		spinning = { .table = LWSCALE_TABLE_LOCKS };

	while (!COMMAND(DESCRIBE, &spinning) &&
	       strcmp(spinning.name, "lw-cas+spin") != 0)
		spinning.index++;
	for (uint32_t table = 0; table <= LWSCALE_TABLE_TUNABLES; table++) {
		uint32_t index = 0;

		for (;; index++) {
			memset(&entry, 0xa5, sizeof(entry));
			entry.table = table;
			entry.index = index;
			entry.scenario = table == LWSCALE_TABLE_TUNABLES ?
						 spinning.index :
						 0;
			if (COMMAND(DESCRIBE, &entry))
				break;
			EXPECT_NE(0, entry.name[0]);
			EXPECT_NE(0, entry.help[0]);
			/* Neither was cut to fit. */
			EXPECT_EQ(0, entry.name[LWSCALE_NAME_LEN - 2]);
			EXPECT_EQ(0, entry.help[LWSCALE_HELP_LEN - 2]);
			EXPECT_LE(entry.min, entry.initial);
			EXPECT_LE(entry.initial, entry.max);
		}
		EXPECT_LT(0, index);
		EXPECT_EQ(-ENOENT, COMMAND(DESCRIBE, &entry));
		entry.index = 0;
		entry.scenario = 1000;
		EXPECT_EQ(table >= LWSCALE_TABLE_PARAMS ? -ENOENT : -EINVAL,
			  COMMAND(DESCRIBE, &entry));
	}
	entry = (struct lwscale_describe){ .table = 99 };
	EXPECT_EQ(-EINVAL, COMMAND(DESCRIBE, &entry));
}

/* Makes one change to a good request, and expects an error that says why. */
#define REFUSED(change, err, words)                     \
	do {                                            \
		struct lwscale_create r = self->create; \
		change;                                 \
		EXPECT_EQ(-(err), COMMAND(CREATE, &r)); \
		EXPECT_NE(NULL, strstr(r.error, words)) \
		TH_LOG("the message: %s", r.error);     \
	} while (0)

TEST_F(abi, create_checks_each_field)
{
	uint32_t absent_cpu = 100000;

	REFUSED(r.flags = 1U << 31, EINVAL, "flags");
	REFUSED(r.pad = 1, EINVAL, "padding");
	REFUSED(r.isolation = 4, EINVAL, "isolation");
	REFUSED(r.workers = 0, EINVAL, "4096");
	REFUSED(r.workers = 4097, EINVAL, "4096");
	REFUSED(r.duration_ns = 0, EINVAL, "duration");
	REFUSED(r.duration_ns = HOUR + 1, EINVAL, "hour");
	REFUSED(r.warmup_ns = HOUR + 1, EINVAL, "hour");
	REFUSED(strcpy(r.lock, "lw-cat"), ENOENT, "lw-cat");
	REFUSED(strcpy(r.scenario, "macro"), ENOENT, "macro");
	REFUSED(memset(r.lock, 'x', sizeof(r.lock)), EINVAL, "name");
	REFUSED(r.cpus = (uintptr_t)&absent_cpu, ENXIO, "CPU 100000");
	REFUSED(r.nr_settings = 65, EINVAL, "64");
	REFUSED((r.nr_settings = 1, r.setting_size = 8), EINVAL, "size");
	REFUSED((r.nr_settings = 1, r.settings = 0), EFAULT, "pointer");
	if (command_on_kernel())
		REFUSED(r.cpus = 8, EFAULT, "pointer");
	else
		REFUSED(r.isolation = 1, EOPNOTSUPP, "kernel");

	/* None of them left anything behind. */
	EXPECT_EQ(0, COMMAND(CREATE, &self->create));
}

#define SET(...) (self->settings[0] = (struct lwscale_setting){ __VA_ARGS__ })

TEST_F(abi, create_checks_each_setting)
{
	struct lwscale_band band = { .weight = 1, .ranks = 1 };
	uintptr_t bands = (uintptr_t)&band;

	self->create.nr_settings = 1;
	REFUSED(SET("holds"), ENOENT, "holds");
	REFUSED(SET("hold", 1000 * MS + 1), EINVAL, "hold");
	REFUSED(SET("lock-count", 0), EINVAL, "lock-count");
	REFUSED(SET("writes", 100 * PERCENT + 1), EINVAL, "writes");
	REFUSED(SET("hold", .pad = 1), EINVAL, "padding");
	REFUSED(SET("hold", .data = bands), EINVAL, "no data");
	REFUSED(SET("stall", LWSCALE_STALL(1000000001, 1)), EINVAL, "probab");
	REFUSED(SET("stall", LWSCALE_STALL(1, 1001 * MS)), EINVAL, "stall");
	REFUSED(SET("zipf", 1), EINVAL, "band");
	REFUSED(SET("zipf", 1, bands, 15), EINVAL, "band");
	REFUSED(SET("zipf", 1, 0, sizeof(band)), EFAULT, "pointer");
	REFUSED(SET("lock-count", 1 << 28), ENOMEM, "MiB");
	REFUSED((SET("hold", 1000 * MS), r.workers = 61), EINVAL, "60");

	self->create.nr_settings = 2;
	self->settings[1] = (struct lwscale_setting){ "lock-count", 2 };
	REFUSED(SET("lock-count", 1), EINVAL, "twice");
	REFUSED(SET("zipf", 1, bands, sizeof(band)), EINVAL, "cover 2");
	band = (struct lwscale_band){ .weight = 0, .ranks = 2 };
	REFUSED(SET("zipf", 1, bands, sizeof(band)), EINVAL, "weight");
	band.weight = 1ULL << 52;
	REFUSED(SET("zipf", 1, bands, sizeof(band)), EINVAL, "weight");
	band.weight--;
	EXPECT_EQ(0, COMMAND(CREATE, &self->create));
}

TEST_F(abi, a_worker_takes_at_most_64_kib)
{
	uint64_t one;

	self->create.flags = LWSCALE_CREATE_CHECK_ONLY;
	ASSERT_EQ(0, COMMAND(CREATE, &self->create));
	one = self->create.memory;
	self->create.workers = 1001;
	self->create.duration_ns = HOUR;
	ASSERT_EQ(0, COMMAND(CREATE, &self->create));
	EXPECT_GT(self->create.memory, one);
	EXPECT_LE(self->create.memory - one, 1000 * 65536);
	EXPECT_EQ(-ENOENT, device_stop(&self->device));
}

TEST_F(abi, work_keeps_to_the_order_of_phases)
{
	struct device *device = &self->device;

	EXPECT_EQ(-ENOENT, device_work(device, 0, LWSCALE_PHASE_MEASURE));
	self->create.warmup_ns = MS;
	ASSERT_EQ(0, COMMAND(CREATE, &self->create));
	EXPECT_EQ(-EINVAL, COMMAND(WORK, &(struct lwscale_work){ .flags = 1 }));
	EXPECT_EQ(-EINVAL, COMMAND(WORK, &(struct lwscale_work){ .pad = 1 }));
	EXPECT_EQ(-EINVAL, device_work(device, 1, LWSCALE_PHASE_WARMUP));
	EXPECT_EQ(-EINVAL, device_work(device, 0, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(0, device_work(device, 0, LWSCALE_PHASE_WARMUP));
	EXPECT_EQ(-EINVAL, device_work(device, 0, LWSCALE_PHASE_WARMUP));
	EXPECT_EQ(0, device_work(device, 0, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(-EINVAL, device_work(device, 0, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(-EINVAL, device_work(device, 0, 2));
}

TEST_F(abi, results_fit_the_room_given)
{
	struct {
		struct lwscale_record record;
		uint64_t future;
	} records[3];
	struct lwscale_results results = {
		.record_size = sizeof(records[0]),
		.capacity = 2,
		.records = (uintptr_t)records,
	};

	EXPECT_EQ(-ENOENT, COMMAND(RESULTS, &results));
	ASSERT_EQ(0, COMMAND(CREATE, &self->create));
	EXPECT_EQ(-ENODATA, COMMAND(RESULTS, &results));
	ASSERT_EQ(0, device_work(&self->device, 0, LWSCALE_PHASE_MEASURE));

	memset(records, 0xff, sizeof(records));
	ASSERT_EQ(0, COMMAND(RESULTS, &results));
	EXPECT_GT(results.count, 2);
	EXPECT_EQ(0, records[1].record.worker);
	EXPECT_EQ(0, records[1].record.pad);
	EXPECT_EQ(0, records[1].future);
	EXPECT_EQ(UINT32_MAX, records[2].record.worker);

	results.records = 0;
	results.capacity = 1;
	EXPECT_EQ(-EFAULT, COMMAND(RESULTS, &results));
	results.capacity = 0;
	EXPECT_EQ(0, COMMAND(RESULTS, &results));
	results.worker = 1;
	EXPECT_EQ(-EINVAL, COMMAND(RESULTS, &results));
	results.worker = 0;
	results.record_size = 39;
	EXPECT_EQ(-EINVAL, COMMAND(RESULTS, &results));
}

TEST_F(abi, regions_are_named_and_do_not_overlap)
{
	struct lwscale_region region = {};
	uint64_t start = 0, end = 1;

	EXPECT_EQ(-ENOENT, COMMAND(REGION, &region));
	strcpy(self->create.scenario, "buffers");
	ASSERT_EQ(0, COMMAND(CREATE, &self->create));
	for (; !COMMAND(REGION, &region); region.index++) {
		/* But a descriptor has both, 8 bytes apart. */
		if (!strcmp(region.name, "pin")) {
			EXPECT_EQ(64, region.stride);
			EXPECT_EQ(start + 8, region.address);
			EXPECT_EQ(end, region.address + region.bytes);
		} else {
			EXPECT_LE(end, region.address);
		}
		start = region.address;
		end = region.address + region.bytes;
		if (!strcmp(region.name, "mapping")) {
			EXPECT_EQ(128, region.stride);
			EXPECT_EQ(128 * 128, region.bytes);
		}
	}
	EXPECT_EQ(6, region.index);
	EXPECT_EQ(-ENOENT, COMMAND(REGION, &region));
}

TEST_F(abi, stop_and_destroy)
{
	EXPECT_EQ(-ENOENT, device_stop(&self->device));
	EXPECT_EQ(-ENOENT, device_destroy(&self->device, 0));
	ASSERT_EQ(0, COMMAND(CREATE, &self->create));
	EXPECT_EQ(-EINVAL, COMMAND(STOP, &(struct lwscale_stop){ .flags = 1 }));
	EXPECT_EQ(-EINVAL, COMMAND(STOP, &(struct lwscale_stop){ .pad = 1 }));
	EXPECT_EQ(-EINVAL, device_destroy(&self->device, 2));
	EXPECT_EQ(-EINVAL,
		  COMMAND(DESTROY, &(struct lwscale_destroy){ .pad = 1 }));
	EXPECT_EQ(0, device_stop(&self->device));
	EXPECT_EQ(-ECANCELED,
		  device_work(&self->device, 0, LWSCALE_PHASE_MEASURE));
	EXPECT_EQ(0, device_destroy(&self->device, 0));
	EXPECT_EQ(-ENOENT, device_destroy(&self->device, 0));
}

TEST_HARNESS_MAIN
