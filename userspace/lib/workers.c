// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A run's threads, and the calling thread's watch over them. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "userspace/lib/internal.h"
#include "userspace/lib/priority.h"

#define STACK_SIZE (256 * 1024UL)

/* Seldom, since each tick takes a CPU from some worker for a moment. */
#define TICK_MS 250

struct team {
	struct lwscale *lws;
	const struct lwscale_spec *spec;
	/*
	 * Shut while threads are being started, so that a slow start does not
	 * count against the time that workers have to meet.
	 */
	sem_t gate;
	atomic_uint running;
	atomic_int err; /* the first; whoever sets it may write @failed */
	struct lwscale_work failed;
};

struct worker {
	struct team *team;
	uint32_t index;
	pthread_t thread;
};

/* Ends the run. Returns true if @err is the first reason to. */
static bool abandon(struct team *team, int err)
{
	struct lwscale_stop stop = {};
	int none = 0;

	if (!atomic_compare_exchange_strong(&team->err, &none, err))
		return false;
	lws_command(team->lws, LWSCALE_IOC_STOP, &stop);
	return true;
}

static void work(struct worker *worker, enum lwscale_phase phase)
{
	struct lwscale_work args = { .worker = worker->index, .phase = phase };
	struct team *team = worker->team;
	int err;

	if (atomic_load(&team->err))
		return;
	err = lws_command(team->lws, LWSCALE_IOC_WORK, &args);
	if (err && abandon(team, err))
		team->failed = args;
}

static void *worker_main(void *arg)
{
	struct worker *worker = arg;
	struct team *team = worker->team;

	/*
	 * Each lets in two more. If the calling thread woke them all, the
	 * scheduler would make it wait its turn for seconds, deaf to Ctrl-C.
	 */
	while (sem_wait(&team->gate))
		;
	sem_post(&team->gate);
	sem_post(&team->gate);

	if (team->spec->warmup_ns)
		work(worker, LWSCALE_PHASE_WARMUP);
	work(worker, LWSCALE_PHASE_MEASURE);

	if (atomic_fetch_sub(&team->running, 1) == 1)
		lws_wake(team->lws);
	return NULL;
}

/* A plain cpu_set_t ends at CPU 1023. */
static int pin(pthread_attr_t *attr, uint32_t cpu)
{
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *set = calloc(1, size);
	int err;

	if (!set)
		return -ENOMEM;
	CPU_SET_S(cpu, size, set);
	err = -pthread_attr_setaffinity_np(attr, size, set);
	free(set);
	return err;
}

static int start_worker(struct worker *worker)
{
	const struct lwscale_spec *spec = worker->team->spec;
	uint32_t cpu = spec->cpus ? spec->cpus[worker->index] : LWSCALE_CPU_ANY;
	pthread_attr_t attr;
	int err = 0;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	if (cpu != LWSCALE_CPU_ANY)
		err = pin(&attr, cpu);
	if (!err)
		err = -pthread_create(&worker->thread, &attr, worker_main,
				      worker);
	pthread_attr_destroy(&attr);

	if (err == -EINVAL)
		return lws_fail(
			-ENXIO,
			"cannot pin a worker to CPU %u: it is offline, or outside this process's cpuset",
			cpu);
	if (err)
		return lws_fail(
			err,
			"cannot start worker %u of %u: %s; use fewer workers, or raise the limits on threads and memory (ulimit -u, ulimit -v, pids.max)",
			worker->index + 1, spec->workers, strerror(-err));
	return 0;
}

static void heed_stop(struct team *team)
{
	if (atomic_exchange(&team->lws->stop, false))
		abandon(team, -ECANCELED);
}

/* Starts all workers or abandons the run, and counts those started. */
static int start_workers(struct team *team, struct worker *workers,
			 uint32_t *started)
{
	sigset_t all, saved;
	int err = 0;

	sigfillset(&all);
	for (*started = 0; *started < team->spec->workers; ++*started) {
		struct worker *worker = &workers[*started];

		heed_stop(team);
		if (atomic_load(&team->err))
			break;

		worker->team = team;
		worker->index = *started;
		/* Unblock between threads, to let Ctrl-C into a long start. */
		pthread_sigmask(SIG_SETMASK, &all, &saved);
		err = start_worker(worker);
		pthread_sigmask(SIG_SETMASK, &saved, NULL);
		if (err) {
			abandon(team, err);
			break;
		}
	}
	atomic_store(&team->running, *started);
	return err;
}

static void watch(struct team *team)
{
	struct pollfd wake = { .fd = team->lws->wake_fd, .events = POLLIN };
	const struct lwscale_spec *spec = team->spec;
	eventfd_t count;

	while (atomic_load(&team->running)) {
		if (poll(&wake, 1, spec->tick ? TICK_MS : -1))
			eventfd_read(wake.fd, &count);
		else if (spec->tick)
			spec->tick(spec->context);
		heed_stop(team);
	}
}

static int explain(const struct team *team)
{
	int err = atomic_load(&team->err);

	if (team->failed.error[0])
		return lws_fail(err, "%s", team->failed.error);
	if (err == -ECANCELED)
		return lws_fail(err, "the run was stopped");
	return err ? lws_fail_errno(err, "run a worker") : 0;
}

int lws_run_workers(struct lwscale *lws, const struct lwscale_spec *spec)
{
	struct worker *workers = calloc(spec->workers, sizeof(*workers));
	struct team team = { .lws = lws, .spec = spec };
	struct lws_priority priority;
	uint32_t started;
	int err;

	if (!workers)
		return lws_fail_errno(-ENOMEM, "allocate the workers");
	sem_init(&team.gate, 0, 0);
	err = start_workers(&team, workers, &started);
	/* No sooner, or the workers would inherit it. */
	lws_priority_raise(&priority);
	sem_post(&team.gate);
	watch(&team);
	lws_priority_restore(&priority);

	for (uint32_t i = 0; i < started; i++)
		pthread_join(workers[i].thread, NULL);
	sem_destroy(&team.gate);
	free(workers);
	return err ? err : explain(&team);
}
