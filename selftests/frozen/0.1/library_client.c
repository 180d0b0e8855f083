// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A client of liblwscale 0.1 that makes every call. It must always pass as it is. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "userspace/lib/liblwscale.h"

static struct lwscale *lws;

static void describe(void)
{
	const struct lwscale_describe *lock;

	CHECK(!strcmp(lwscale_backend_name(0), "kernel"));
	CHECK(lwscale_get_info(lws)->abi >= LWSCALE_ABI);
	lock = lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, "lw-cas");
	CHECK(lock && !strcmp(lock->name, "lw-cas"));
	CHECK(lock->flags & LWSCALE_LOCK_LWLOCK);
	CHECK(lock == lwscale_get_entry(lws, LWSCALE_TABLE_LOCKS, 0, lock->index));
}

static uint64_t total(struct lwscale_result *result, const char *name, int mode)
{
	const struct lwscale_describe *counter =
		lwscale_find_entry(lws, LWSCALE_TABLE_COUNTERS, 0, name);
	const struct lwscale_record *record;
	uint64_t sum = 0;

	CHECK(counter);
	for (size_t i = 0; (record = lwscale_result_record(result, i)); i++)
		if (record->counter == counter->index && record->mode == mode)
			sum += record->value;
	return sum;
}

static int measure_begin(void *log)
{
	struct lwscale_region region;
	int err = lwscale_get_region(lws, 0, &region, sizeof(region));

	CHECK(err == -EPERM || (!err && region.bytes && region.name[0]));
	strcat(log, "(");
	return 0;
}

static int measure_end(void *log)
{
	strcat(log, ")");
	return 0;
}

static int worker_begin(void *log, uint32_t worker)
{
	strcat(log, "<");
	return 0;
}

static int worker_end(void *log, uint32_t worker)
{
	strcat(log, ">");
	return 0;
}

static void run(void)
{
	struct lwscale_arg writes = { "writes", 1000000 };
	struct lwscale_result *result;
	char log[16] = "";
	struct lwscale_spec spec = {
		.size = sizeof(spec),
		.scenario = "micro",
		.lock = "lw-cas",
		.args = &writes,
		.nr_args = 1,
		.workers = 1,
		.flags = LWSCALE_RUN_VERIFY,
		.warmup_ns = 1000000,
		.duration_ns = 20000000,
		.context = log,
		.measure_begin = measure_begin,
		.measure_end = measure_end,
		.worker_begin = worker_begin,
		.worker_end = worker_end,
	};

	CHECK(!lwscale_check(lws, &spec));
	CHECK(!lwscale_run(lws, &spec, &result));
	CHECK(!strcmp(log, "(<>)"));
	CHECK(total(result, "ops", LWSCALE_ALL) > 0);
	CHECK(total(result, "ops", LWSCALE_ALL) ==
	      total(result, "acquired", LWSCALE_EXCLUSIVE));
	lwscale_result_free(result);

	lwscale_stop(lws);
	spec.duration_ns = 60000000000;
	CHECK(lwscale_run(lws, &spec, &result) == -ECANCELED);
	spec.lock = "no-such-lock";
	CHECK(lwscale_check(lws, &spec) == -ENOENT);
	CHECK(strstr(lwscale_error(), "no-such-lock"));
}

static void lock_objects(void)
{
	int lock = lwscale_lock_create(lws, "lw-cas", 2);
	int a = lwscale_lock_attach(lock), b = lwscale_lock_attach(lock);
	struct lwscale_lock_state state;
	struct lwscale_result *result;
	uint64_t value = 0;

	CHECK(lock >= 0 && a >= 0 && b >= 0);
	CHECK(!lwscale_lock_acquire(a, LWSCALE_EXCLUSIVE, 0));
	CHECK(lwscale_lock_try(b, LWSCALE_SHARED) == -EBUSY);
	CHECK(lwscale_lock_acquire(b, LWSCALE_SHARED, 1) == -ETIMEDOUT);
	CHECK(!lwscale_lock_update_var(a, 7));
	CHECK(lwscale_lock_wait_var(b, &value, 0) == 1 && value == 7);
	CHECK(!lwscale_lock_release_and_clear(a, 9));
	CHECK(!lwscale_lock_acquire_or_wait(b, LWSCALE_SHARED, 0));
	CHECK(!lwscale_lock_state(lock, &state, sizeof(state)));
	CHECK(state.shared == 1 && !state.exclusive && state.variable == 9);
	CHECK(!lwscale_lock_release(b));
	CHECK(!lwscale_lock_results(lock, &result));
	CHECK(total(result, "acquired", LWSCALE_EXCLUSIVE) == 1);
	lwscale_result_free(result);
}

static void simulate(void)
{
	struct lwscale_spec spec = {
		.size = sizeof(spec),
		.scenario = "micro",
		.lock = "lw-xadd",
		.workers = 4,
		.duration_ns = 50000,
	};
	struct lwscale_result *result;
	struct lwscale_line line;
	struct lwscale *sim;

	CHECK(lwscale_machine_name(0) && !lwscale_get_machine(lws));
	CHECK(!lwscale_open("sim", &sim));
	CHECK(!lwscale_set_machine(sim, "power7-64"));
	CHECK(!strcmp(lwscale_get_machine(sim)->name, "power7-64"));
	CHECK(lwscale_get_machine(sim)->threads == 4);
	CHECK(!lwscale_run(sim, &spec, &result));
	CHECK(!lwscale_get_line(sim, 0, &line, sizeof(line)));
	CHECK(!strcmp(line.name, "lock[0]") && line.wait_ns > line.transfers);
	lwscale_result_free(result);
	lwscale_close(sim);
}

int main(void)
{
	const char *backend = getenv("LWSCALE_TEST_BACKEND") ?: "native";

	CHECK(!lwscale_open(backend, &lws));
	TEST(describe());
	TEST(run());
	TEST(simulate());
	if (!strcmp(backend, "kernel"))
		TEST(lock_objects());
	lwscale_close(lws);
	printf("1..%d\n", tests);
	return 0;
}
