// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * micro in a server. The engine is the usual one, its workers are backends, and
 * its lock is whatever LWLockAcquire() gives.
 */
#include "userspace/postgres/layer.h"

#include "engine/run.h"

static struct run *run;

int server_acquire(void *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	LWLockAcquire(lock, mode == LWSCALE_SHARED ? LW_SHARED : LW_EXCLUSIVE);
	return 0;
}

void server_release(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		    int token)
{
	LWLockRelease(lock);
}

static int server_init(void *lock, const struct lock_domain *domain)
{
	LWLockInitialize(lock, LWLOCK_CLASSES - 1);
	return 0;
}

const struct lock_kind server_kind = {
	.name = "server",
	.flags = KIND_RW,
	.size = sizeof(LWLock),
	.init = server_init,
};

void micro_create(struct server_control *control,
		  const struct lock_tunables *tunables)
{
	struct lwscale_create request = control->request;
	int err;

	snprintf(request.lock, sizeof(request.lock), "%s", server_kind.name);
	request.settings = (uintptr_t)control->settings;
	request.cpus = (uintptr_t)control->cpus;
	for (u32 i = 0; i < request.nr_settings; i++)
		if (control->settings[i].data_size)
			control->settings[i].data = (uintptr_t)control->bands;

	/* Backends inherit what the run never changes, and share the rest. */
	run = layer_map(sizeof(*run));
	err = run_read_request(run, &request) ?: run_check_limits(run);
	run->setup.tunables = *tunables;
	if (!err)
		err = run_build(run);
	if (err)
		elog(FATAL, "lwscale: %s",
		     *run->setup.error ? run->setup.error : strerror(-err));
}

void micro_fail(void)
{
	char error[LWSCALE_ERROR_LEN] = "";

	run_failure(run, error);
	elog(FATAL, "lwscale: %s", error);
}

/* Only workers take these locks, and they take no others, so they wait as the run's threads. */
void micro_work(u32 index)
{
	struct worker *worker = run_worker(run, index);
	int err;

	run->slots[index].phases_begun = NR_PHASES;
	layer.me = &worker->lock_ctx;
	layer.stats = worker->stats;
	layer.counts_acquisitions = 0;
	err = run_work(run, index, LWSCALE_PHASE_MEASURE);
	layer_stop_counting();
	if (err)
		micro_fail();
}

void micro_results(struct lwscale_results *results)
{
	run_results(run, results);
}
