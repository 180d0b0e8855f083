// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "userspace/cli/stress/stress.h"
#include "userspace/cli/sweep/sweep.h"
#include "userspace/lib/priority.h"

#define POLL_NS (50 * NS_PER_MS)
#define TICK_NS (250 * NS_PER_MS)
#define MAX_KILL_GAP_NS (2 * NS_PER_MS)
#define HANG_NS (5 * NS_PER_SEC)
#define TIME_SLICE_NS (10 * NS_PER_MS)

struct clients {
	const struct workload *workload;
	const struct lwscale_spec *spec;
	struct checker *checker;
	struct clients_report *report;
	uint64_t random;

	pid_t parent;
	pid_t *pids; /* by slot; 0 for an empty one */
	uint32_t alive;
	int start_pipe[2]; /* a pipe, whose end of file starts the clients */
	struct lws_priority priority;

	uint64_t progress, progressed_at, hang_timeout_ns;
	uint64_t ticked_at;
	uint64_t counted; /* operations, in the intervals so far */
};

/* Takes over @error, and keeps the first. */
static void fail(struct clients *clients, char *error)
{
	if (clients->report->error)
		free(error);
	else
		clients->report->error = error;
}

/* A plain cpu_set_t ends at CPU 1023. */
static int pin(uint32_t cpu)
{
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *set = calloc(1, size);
	int err;

	if (!set)
		return -ENOMEM;
	CPU_SET_S(cpu, size, set);
	err = sched_setaffinity(0, size, set) ? -ENXIO : 0;
	free(set);
	return err;
}

static int client_main(struct clients *clients, uint32_t slot, uint64_t seed)
{
	int holder, err;
	char byte;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != clients->parent)
		return -ESRCH;
	if (clients->start_pipe[1] >= 0)
		close(clients->start_pipe[1]);
	lws_priority_restore(&clients->priority);
	err = pin(clients->spec->cpus[slot]);
	if (err)
		return err;
	holder = lwscale_lock_attach(clients->workload->lock);
	if (holder < 0)
		return holder;
	clients->checker->attached++;
	if (read(clients->start_pipe[0], &byte, 1) < 0)
		return -errno;
	return client_work(clients->workload, holder, slot, seed);
}

static void spawn(struct clients *clients, uint32_t slot)
{
	uint64_t seed = random_next(&clients->random);
	sigset_t deaf, saved;
	pid_t pid;
	int err;

	/* Ctrl-C is the parent's to answer, but Ctrl-Z stops everyone. */
	sigfillset(&deaf);
	sigdelset(&deaf, SIGTSTP);
	sigprocmask(SIG_SETMASK, &deaf, &saved);
	pid = fork();
	if (!pid) {
		err = client_main(clients, slot, seed);
		if (err)
			checker_mark_dying(clients->checker, slot);
		clients->checker->slots[slot].error = -err;
		_exit(0);
	}
	err = errno;
	sigprocmask(SIG_SETMASK, &saved, NULL);
	if (pid < 0) {
		fail(clients,
		     xasprintf(
			     "cannot start a client: %s; use fewer workers, or raise the limits on processes and memory (ulimit -u, pids.max)",
			     strerror(err)));
		return;
	}
	clients->pids[slot] = pid;
	clients->alive++;
}

static char *explain(const struct clients *clients, uint32_t slot, int err)
{
	if (err == ENXIO)
		return xasprintf(
			"cannot pin a client to CPU %u: it is offline, or outside this process's cpuset",
			clients->spec->cpus[slot]);
	if (err == EDEADLK || err == ENOTRECOVERABLE)
		return xasprintf("the lock hangs: a spinlock is stuck");
	return xasprintf("a client could not use the lock: %s", strerror(err));
}

static void handle_exit(struct clients *clients, uint32_t slot, int status)
{
	struct checker *checker = clients->checker;
	bool killed = WIFSIGNALED(status);

	clients->pids[slot] = 0;
	clients->alive--;
	if (checker->slots[slot].error) {
		fail(clients,
		     explain(clients, slot, checker->slots[slot].error));
	} else if (killed && !checker_is_dying(checker, slot)) {
		clients->report->tampered = true;
		fail(clients,
		     xasprintf(
			     "a client died of a signal that lwscale did not send (%s), so the run proves nothing",
			     strsignal(WTERMSIG(status))));
	}
	checker_reap(checker, slot);
	clients->report->kills += killed;
	if (!checker->stop && !clients->report->error)
		spawn(clients, slot);
}

static void reap(struct clients *clients)
{
	struct rusage usage;
	int status;
	pid_t pid;

	while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
		clients->report->cpu_ns +=
			(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) *
				NS_PER_SEC +
			(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) *
				1000;
		for (uint32_t slot = 0; slot < clients->spec->workers; slot++)
			if (clients->pids[slot] == pid)
				handle_exit(clients, slot, status);
	}
}

/* Until a client ends or a signal comes, at the most @ns. */
static void doze(uint64_t ns)
{
	struct timespec time = { .tv_nsec =
					 (long)(ns < POLL_NS ? ns : POLL_NS) };
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigtimedwait(&child, NULL, &time);
}

static uint64_t count_ops(const struct clients *clients)
{
	uint64_t ops = 0;

	for (uint32_t slot = 0; slot < clients->spec->workers; slot++)
		ops += clients->checker->slots[slot].ops;
	return ops;
}

/* A holder may have to wait for every other client of its CPU to take a turn. */
static uint64_t hang_timeout_ns(const struct clients *clients)
{
	const struct lwscale_spec *spec = clients->spec;
	uint64_t per_cpu = 0;

	for (uint32_t slot = 0; slot < spec->workers; slot++)
		per_cpu += spec->cpus[slot] == spec->cpus[0];
	return HANG_NS +
	       per_cpu * (clients->workload->hold_ns +
			  clients->workload->think_ns + TIME_SLICE_NS);
}

static void check_progress(struct clients *clients, uint64_t now)
{
	uint64_t progress = count_ops(clients) + clients->checker->attached -
			    clients->alive;
	struct lwscale_lock_state state = {};

	/* While they start_all, each one raises both of those. */
	if (clients->start_pipe[1] >= 0)
		progress = clients->checker->attached;
	if (progress != clients->progress) {
		clients->progress = progress;
		clients->progressed_at = now;
	}
	if (now - clients->progressed_at < clients->hang_timeout_ns)
		return;
	lwscale_lock_state(clients->workload->lock, &state, sizeof(state));
	fail(clients,
	     xasprintf(
		     "the lock hangs: no progress for %llus, with %u attached, %u holding it shared, %u exclusively and %u asleep",
		     clients->hang_timeout_ns / NS_PER_SEC, state.attached,
		     state.shared, state.exclusive, state.sleeping));
}

/* Sleeps for at most @ns, and sees to the clients. False if the run is off. */
static bool supervise(struct clients *clients, uint64_t ns)
{
	uint64_t now;

	doze(ns);
	reap(clients);
	now = monotonic_ns();
	/* After the clock was read, or a suspension could pass for a hang. */
	if (measure_disturbed())
		return false;
	check_progress(clients, now);
	if (clients->spec->tick && now - clients->ticked_at >= TICK_NS) {
		clients->spec->tick(clients->spec->context);
		clients->ticked_at = now;
	}
	return !clients->report->error;
}

static bool start_all(struct clients *clients)
{
	for (uint32_t slot = 0; slot < clients->spec->workers; slot++) {
		spawn(clients, slot);
		if (clients->report->error || measure_disturbed())
			return false;
	}
	clients->progressed_at = monotonic_ns();
	while (clients->checker->attached < clients->spec->workers)
		if (!supervise(clients, NS_PER_MS))
			return false;
	return true;
}

static void kill_client(struct clients *clients, uint32_t slot)
{
	if (!clients->pids[slot])
		return;
	checker_mark_dying(clients->checker, slot);
	kill(clients->pids[slot], SIGKILL);
}

/* Gives the operations that are not yet counted to the interval that has the time @at. */
static void count_interval(struct clients *clients, uint64_t at)
{
	struct clients_report *report = clients->report;
	uint64_t ops = count_ops(clients), interval = at / report->interval_ns;

	if (interval < STRESS_INTERVALS)
		report->ops_by_interval[interval] += ops - clients->counted;
	clients->counted = ops;
}

static bool contend(struct clients *clients, uint64_t min_kills)
{
	uint64_t start = monotonic_ns(),
		 end = start + clients->spec->duration_ns;
	uint64_t now = start, ops_at_kill = 0;
	uint64_t width = (end - start - 1) / STRESS_INTERVALS + 1;

	clients->report->interval_ns = width;
	close(clients->start_pipe[1]);
	clients->start_pipe[1] = -1;
	while (now < end || clients->report->kills < min_kills) {
		uint64_t ns = width - (now - start) % width;

		if (min_kills)
			ns = random_next(&clients->random) % MAX_KILL_GAP_NS;
		if (!supervise(clients, ns))
			return false;
		count_interval(clients, now - start);
		/* Killing on regardless would clear a hang, and so hide it. */
		if (min_kills && count_ops(clients) != ops_at_kill) {
			kill_client(clients, random_next(&clients->random) %
						     clients->spec->workers);
			ops_at_kill = count_ops(clients);
		}
		now = monotonic_ns();
	}
	clients->checker->stop = true;
	clients->report->elapsed_ns = monotonic_ns() - start;
	return true;
}

/* No signal is sent, so that a waiter whom the lock forgot shows as a hang. */
static bool wait_for_all(struct clients *clients)
{
	while (clients->alive)
		if (!supervise(clients, POLL_NS))
			return false;
	return true;
}

static void kill_all(struct clients *clients)
{
	uint64_t since = monotonic_ns();

	clients->checker->stop = true;
	for (uint32_t slot = 0; slot < clients->spec->workers; slot++)
		kill_client(clients, slot);
	while (clients->alive && monotonic_ns() - since < HANG_NS) {
		uint32_t before = clients->alive;

		doze(POLL_NS);
		reap(clients);
		if (clients->alive != before)
			since = monotonic_ns();
	}
	if (clients->alive)
		notice("%u clients are stuck in the kernel, and outlive SIGKILL",
		       clients->alive);
}

int clients_run(const struct workload *workload,
		const struct lwscale_spec *spec, uint64_t min_kills,
		struct clients_report *report)
{
	struct clients clients = {
		.workload = workload,
		.spec = spec,
		.checker = workload->checker,
		.report = report,
		.random = spec->seed,
		.parent = getpid(),
	};
	sigset_t child, saved;
	bool finished;

	*report = (struct clients_report){};
	if (pipe2(clients.start_pipe, O_CLOEXEC)) {
		fail(&clients,
		     xasprintf("cannot make a pipe: %s", strerror(errno)));
		return -EIO;
	}
	clients.pids = xcalloc(spec->workers, sizeof(*clients.pids));
	clients.hang_timeout_ns = hang_timeout_ns(&clients);
	/* If it was inherited as ignored, there would be nothing to reap. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &saved);
	lws_priority_raise(&clients.priority);

	finished = start_all(&clients) && contend(&clients, min_kills) &&
		   wait_for_all(&clients);
	kill_all(&clients);

	lws_priority_restore(&clients.priority);
	sigprocmask(SIG_SETMASK, &saved, NULL);
	close(clients.start_pipe[0]);
	if (clients.start_pipe[1] >= 0)
		close(clients.start_pipe[1]);
	free(clients.pids);
	if (report->error)
		return -EIO;
	return finished ? 0 : -ECANCELED;
}
