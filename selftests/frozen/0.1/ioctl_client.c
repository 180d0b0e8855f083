// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A client of release 0.1 that makes every ioctl. It must always pass as it is. */
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "check.h"
#include "uapi/lwscale.h"

int device_open(void);
int device_ioctl(unsigned int cmd, void *arg);
void device_close(void);

#define DEVICE(name, arg) device_ioctl(LWSCALE_IOC_##name, arg)
#define ON(fd, name, arg) ioctl(fd, LWSCALE_IOC_##name, arg)

static struct lwscale_describe find(int table, int scenario, const char *name)
{
	for (unsigned int i = 0;; i++) {
		struct lwscale_describe entry = { table, i, scenario };

		CHECK(!DEVICE(DESCRIBE, &entry));
		if (!strcmp(entry.name, name))
			return entry;
	}
}

static void describe(void)
{
	int micro = find(LWSCALE_TABLE_SCENARIOS, 0, "micro").index;
	struct lwscale_describe entry;
	struct lwscale_info info;

	CHECK(!DEVICE(INFO, &info));
	CHECK(info.version[0] && info.abi >= LWSCALE_ABI);
	CHECK(info.isolations & 1U << LWSCALE_ISOLATION_NONE);
	CHECK(info.isolations & 1U << info.default_isolation);
	CHECK(info.max_workers >= 2 && info.max_duration_ns >= 1000000000);

	entry = find(LWSCALE_TABLE_LOCKS, 0, "lw-cas");
	CHECK((entry.flags & 0x7f) == (LWSCALE_LOCK_EXCLUDES |
				       LWSCALE_LOCK_SHARED | LWSCALE_LOCK_LWLOCK));
	entry = find(LWSCALE_TABLE_PARAMS, micro, "writes");
	CHECK(entry.type == LWSCALE_PARAM_PERCENT);
	CHECK(entry.min == 0 && entry.max == 1000000);
	CHECK(find(LWSCALE_TABLE_PARAMS, micro, "hold").type == LWSCALE_PARAM_NS);
	entry = find(LWSCALE_TABLE_COUNTERS, 0, "wait_histogram");
	CHECK(entry.type == LWSCALE_COUNTER_HISTOGRAM);
}

static uint64_t total(const struct lwscale_results *results, const char *name,
		      int mode)
{
	const struct lwscale_record *records = (void *)(uintptr_t)results->records;
	unsigned int counter = find(LWSCALE_TABLE_COUNTERS, 0, name).index;
	uint64_t sum = 0;

	CHECK(results->count <= results->capacity);
	for (unsigned int i = 0; i < results->count; i++)
		if (records[i].counter == counter && records[i].mode == mode)
			sum += records[i].value;
	return sum;
}

static void run(void)
{
	static struct lwscale_record records[8192];
	struct lwscale_setting writes = { "writes", 1000000 };
	struct lwscale_create create = {
		.scenario = "micro",
		.lock = "lw-cas",
		.flags = LWSCALE_CREATE_VERIFY,
		.workers = 1,
		.nr_settings = 1,
		.setting_size = sizeof(writes),
		.settings = (uintptr_t)&writes,
		.warmup_ns = 1000000,
		.duration_ns = 20000000,
	};
	struct lwscale_results results = { 0, sizeof(*records), 8192, 0,
					   (uintptr_t)records };
	struct lwscale_work work = { .phase = LWSCALE_PHASE_WARMUP };
	struct lwscale_destroy destroy = { LWSCALE_DESTROY_KEEP_TURN };
	struct lwscale_region region = {};
	struct lwscale_stop stop = {};
	int err;

	CHECK(!DEVICE(CREATE, &create) && create.memory);
	err = DEVICE(REGION, &region);
	CHECK(err == -EPERM || (!err && region.bytes && region.name[0]));
	CHECK(!DEVICE(WORK, &work));
	work.phase = LWSCALE_PHASE_MEASURE;
	CHECK(!DEVICE(WORK, &work));
	CHECK(!DEVICE(RESULTS, &results));
	CHECK(total(&results, "ops", LWSCALE_ALL) > 0);
	CHECK(total(&results, "ops", LWSCALE_ALL) ==
	      total(&results, "acquired", LWSCALE_EXCLUSIVE));
	CHECK(!total(&results, "acquired", LWSCALE_SHARED));
	CHECK(!DEVICE(DESTROY, &destroy));

	create.warmup_ns = 0;
	CHECK(!DEVICE(CREATE, &create));
	CHECK(!DEVICE(STOP, &stop));
	CHECK(DEVICE(WORK, &work) == -ECANCELED);
	destroy.flags = 0;
	CHECK(!DEVICE(DESTROY, &destroy));

	create.flags = LWSCALE_CREATE_CHECK_ONLY;
	CHECK(!DEVICE(CREATE, &create));
	CHECK(DEVICE(DESTROY, &destroy) == -ENOENT);
	strcpy(create.lock, "no-such-lock");
	CHECK(DEVICE(CREATE, &create) == -ENOENT && create.error[0]);
}

static void lock_objects(void)
{
	struct lwscale_lock_create create = { "lw-cas", 0, 2 };
	struct lwscale_acquire acquire = { LWSCALE_EXCLUSIVE, LWSCALE_ACQUIRE_TRY };
	struct lwscale_release release = { LWSCALE_RELEASE_CLEAR, 0, 9 };
	struct lwscale_update_var update = { .value = 7 };
	struct lwscale_wait_var wait = {};
	struct lwscale_attach attach = {};
	struct lwscale_lock_state state;
	int lock = DEVICE(LOCK_CREATE, &create);
	int a = ON(lock, ATTACH, &attach), b = ON(lock, ATTACH, &attach);

	CHECK(lock >= 0 && a >= 0 && b >= 0);
	CHECK(!ON(a, ACQUIRE, &acquire));
	CHECK(ON(b, ACQUIRE, &acquire) && errno == EBUSY);
	CHECK(!ON(a, UPDATE_VAR, &update));
	CHECK(!ON(b, WAIT_VAR, &wait) && wait.changed && wait.value == 7);
	CHECK(!ON(a, RELEASE, &release));
	CHECK(!ON(a, ACQUIRE, &acquire));
	CHECK(!ON(lock, LOCK_STATE, &state));
	CHECK(state.max_holders == 2 && state.attached == 2 && !state.shared);
	CHECK(state.exclusive == 1 && state.variable == 9);
	close(a);
	CHECK(!ON(lock, LOCK_STATE, &state));
	CHECK(state.flags & LWSCALE_STATE_OWNER_DIED);
	CHECK(ON(b, ACQUIRE, &acquire) && errno == EOWNERDEAD);
}

int main(void)
{
	int module = device_open();

	CHECK(module >= 0);
	TEST(describe());
	TEST(run());
	if (module)
		TEST(lock_objects());
	device_close();
	printf("1..%d\n", tests);
	return 0;
}
