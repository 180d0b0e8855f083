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

/* Where the workers wait until the calling thread lets them go on. */
enum barrier {
	/* So that a slow start does not use up the time that they have to meet. */
	BARRIER_START,
	BARRIER_MEASURE,
	/* So that the exit of threads is not taken for measured time. */
	BARRIER_EXIT,
	NR_BARRIERS,
};

struct team {
	struct lwscale *lws;
	const struct lwscale_spec *spec;
	sem_t barriers[NR_BARRIERS];
	uint32_t started;
	atomic_uint running; /* those that have yet to reach the next barrier */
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

/* Returns whether the hook that gave @err succeeded. */
static bool heed_hook(struct team *team, int err)
{
	if (err && abandon(team, err < 0 ? err : -EINVAL))
		strcpy(team->failed.error, "one of the caller's hooks failed");
	return !err;
}

static void measure(struct worker *worker)
{
	struct team *team = worker->team;
	const struct lwscale_spec *spec = team->spec;

	if (atomic_load(&team->err))
		return;
	if (spec->worker_begin &&
	    !heed_hook(team, spec->worker_begin(spec->context, worker->index)))
		return;
	work(worker, LWSCALE_PHASE_MEASURE);
	if (spec->worker_end)
		heed_hook(team, spec->worker_end(spec->context, worker->index));
}

static void pass(sem_t *barrier)
{
	/*
	 * Each lets in two more. If the calling thread woke them all, the
	 * scheduler would make it wait its turn for seconds, deaf to Ctrl-C.
	 */
	while (sem_wait(barrier))
		;
	sem_post(barrier);
	sem_post(barrier);
}

static void arrive(struct team *team)
{
	if (atomic_fetch_sub(&team->running, 1) == 1)
		lws_wake(team->lws);
}

static void *worker_main(void *arg)
{
	struct worker *worker = arg;
	struct team *team = worker->team;

	pass(&team->barriers[BARRIER_START]);
	if (team->spec->warmup_ns && !lws_is_continuous(team->spec))
		work(worker, LWSCALE_PHASE_WARMUP);
	arrive(team);

	pass(&team->barriers[BARRIER_MEASURE]);
	measure(worker);
	arrive(team);

	pass(&team->barriers[BARRIER_EXIT]);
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
	/* A model has CPUs of its own. */
	if (cpu != LWSCALE_CPU_ANY && !lwscale_get_machine(worker->team->lws))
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
static int start_workers(struct team *team, struct worker *workers)
{
	sigset_t all, saved;
	int err = 0;

	sigfillset(&all);
	for (; team->started < team->spec->workers; team->started++) {
		struct worker *worker = &workers[team->started];

		heed_stop(team);
		if (atomic_load(&team->err))
			break;

		worker->team = team;
		worker->index = team->started;
		/* Unblock between threads, to let Ctrl-C into a long start. */
		pthread_sigmask(SIG_SETMASK, &all, &saved);
		err = start_worker(worker);
		pthread_sigmask(SIG_SETMASK, &saved, NULL);
		if (err) {
			abandon(team, err);
			break;
		}
	}
	return err;
}

/* Opens @barrier, and returns when all workers have reached the next. */
static void watch(struct team *team, enum barrier barrier)
{
	struct pollfd wake = { .fd = team->lws->wake_fd, .events = POLLIN };
	const struct lwscale_spec *spec = team->spec;
	eventfd_t count;

	atomic_store(&team->running, team->started);
	sem_post(&team->barriers[barrier]);
	while (atomic_load(&team->running)) {
		if (poll(&wake, 1, spec->tick ? TICK_MS : -1))
			eventfd_read(wake.fd, &count);
		else if (spec->tick)
			spec->tick(spec->context);
		heed_stop(team);
	}
}

static void conduct(struct team *team)
{
	const struct lwscale_spec *spec = team->spec;
	bool begun;

	watch(team, BARRIER_START);
	begun = !atomic_load(&team->err);
	if (begun && spec->measure_begin)
		begun = heed_hook(team, spec->measure_begin(spec->context));
	heed_stop(team);
	watch(team, BARRIER_MEASURE);
	if (begun && spec->measure_end)
		heed_hook(team, spec->measure_end(spec->context));
	sem_post(&team->barriers[BARRIER_EXIT]);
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
	int err;

	if (!workers)
		return lws_fail_errno(-ENOMEM, "allocate the workers");
	for (int barrier = 0; barrier < NR_BARRIERS; barrier++)
		sem_init(&team.barriers[barrier], 0, 0);
	err = start_workers(&team, workers);
	/* No sooner, or the workers would inherit it. */
	lws_priority_raise(&priority);
	conduct(&team);
	lws_priority_restore(&priority);

	for (uint32_t i = 0; i < team.started; i++)
		pthread_join(workers[i].thread, NULL);
	for (int barrier = 0; barrier < NR_BARRIERS; barrier++)
		sem_destroy(&team.barriers[barrier]);
	free(workers);
	return err ? err : explain(&team);
}
