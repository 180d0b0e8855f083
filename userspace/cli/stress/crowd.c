// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "userspace/cli/base/units.h"
#include "userspace/cli/base/util.h"
#include "userspace/cli/stress/crowd.h"
#include "userspace/cli/sweep/measure.h"
#include "userspace/lib/priority.h"

#define POLL_NS (50 * NS_PER_MS)
#define TICK_NS (250 * NS_PER_MS)
#define MAX_KILL_GAP_NS (2 * NS_PER_MS)
#define HANG_NS (5 * NS_PER_SEC)
#define TIME_SLICE_NS (10 * NS_PER_MS)

struct crowd {
	const struct workload *workload;
	const struct lwscale_spec *spec;
	struct arena *arena;
	struct crowd_report *report;
	uint64_t random;

	pid_t parent;
	pid_t *pids; /* by seat; 0 for an empty one */
	uint32_t alive;
	int gate[2]; /* a pipe, whose end of file starts the clients */
	struct lws_priority priority;

	uint64_t progress, progressed_at, patience_ns;
	uint64_t ticked_at;
};

/* Takes over @error, and keeps the first. */
static void fail(struct crowd *crowd, char *error)
{
	if (crowd->report->error)
		free(error);
	else
		crowd->report->error = error;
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

static int be_client(struct crowd *crowd, uint32_t seat, uint64_t seed)
{
	int holder, err;
	char byte;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != crowd->parent)
		return -ESRCH;
	if (crowd->gate[1] >= 0)
		close(crowd->gate[1]);
	lws_priority_restore(&crowd->priority);
	err = pin(crowd->spec->cpus[seat]);
	if (err)
		return err;
	holder = lwscale_lock_attach(crowd->workload->lock);
	if (holder < 0)
		return holder;
	crowd->arena->attached++;
	if (read(crowd->gate[0], &byte, 1) < 0)
		return -errno;
	return client_work(crowd->workload, holder, seat, seed);
}

static void spawn(struct crowd *crowd, uint32_t seat)
{
	uint64_t seed = random_next(&crowd->random);
	sigset_t deaf, saved;
	pid_t pid;
	int err;

	/* Ctrl-C is the parent's to answer, but Ctrl-Z stops everyone. */
	sigfillset(&deaf);
	sigdelset(&deaf, SIGTSTP);
	sigprocmask(SIG_SETMASK, &deaf, &saved);
	pid = fork();
	if (!pid) {
		err = be_client(crowd, seat, seed);
		if (err)
			arena_doom(crowd->arena, seat);
		crowd->arena->seats[seat].error = -err;
		_exit(0);
	}
	err = errno;
	sigprocmask(SIG_SETMASK, &saved, NULL);
	if (pid < 0) {
		fail(crowd,
		     xasprintf(
			     "cannot start a client: %s; use fewer workers, or raise the limits on processes and memory (ulimit -u, pids.max)",
			     strerror(err)));
		return;
	}
	crowd->pids[seat] = pid;
	crowd->alive++;
}

static char *explain(const struct crowd *crowd, uint32_t seat, int err)
{
	if (err == ENXIO)
		return xasprintf(
			"cannot pin a client to CPU %u: it is offline, or outside this process's cpuset",
			crowd->spec->cpus[seat]);
	if (err == EDEADLK || err == ENOTRECOVERABLE)
		return xasprintf("the lock hangs: a spinlock is stuck");
	return xasprintf("a client could not use the lock: %s", strerror(err));
}

static void see_off(struct crowd *crowd, uint32_t seat, int status)
{
	struct arena *arena = crowd->arena;
	bool killed = WIFSIGNALED(status);

	crowd->pids[seat] = 0;
	crowd->alive--;
	if (arena->seats[seat].error) {
		fail(crowd, explain(crowd, seat, arena->seats[seat].error));
	} else if (killed && !arena_is_doomed(arena, seat)) {
		crowd->report->tampered = true;
		fail(crowd,
		     xasprintf(
			     "a client died of a signal that lwscale did not send (%s), so the run proves nothing",
			     strsignal(WTERMSIG(status))));
	}
	arena_bury(arena, seat);
	crowd->report->kills += killed;
	if (!arena->stop && !crowd->report->error)
		spawn(crowd, seat);
}

static void reap(struct crowd *crowd)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		for (uint32_t seat = 0; seat < crowd->spec->workers; seat++)
			if (crowd->pids[seat] == pid)
				see_off(crowd, seat, status);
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

static uint64_t count_ops(const struct crowd *crowd)
{
	uint64_t ops = 0;

	for (uint32_t seat = 0; seat < crowd->spec->workers; seat++)
		ops += crowd->arena->seats[seat].ops;
	return ops;
}

/* A holder may have to wait for every other client of its CPU to take a turn. */
static uint64_t patience_ns(const struct crowd *crowd)
{
	const struct lwscale_spec *spec = crowd->spec;
	uint64_t per_cpu = 0;

	for (uint32_t seat = 0; seat < spec->workers; seat++)
		per_cpu += spec->cpus[seat] == spec->cpus[0];
	return HANG_NS + per_cpu * (crowd->workload->hold_ns +
				    crowd->workload->think_ns + TIME_SLICE_NS);
}

static void check_progress(struct crowd *crowd, uint64_t now)
{
	uint64_t progress =
		count_ops(crowd) + crowd->arena->attached - crowd->alive;
	struct lwscale_lock_state state = {};

	/* While they gather, each one raises both of those. */
	if (crowd->gate[1] >= 0)
		progress = crowd->arena->attached;
	if (progress != crowd->progress) {
		crowd->progress = progress;
		crowd->progressed_at = now;
	}
	if (now - crowd->progressed_at < crowd->patience_ns)
		return;
	lwscale_lock_state(crowd->workload->lock, &state, sizeof(state));
	fail(crowd,
	     xasprintf(
		     "the lock hangs: no progress for %llus, with %u attached, %u holding it shared, %u exclusively and %u asleep",
		     crowd->patience_ns / NS_PER_SEC, state.attached,
		     state.shared, state.exclusive, state.sleeping));
}

/* Sleeps for at most @ns, and sees to the clients. False if the run is off. */
static bool tend(struct crowd *crowd, uint64_t ns)
{
	uint64_t now;

	doze(ns);
	reap(crowd);
	now = monotonic_ns();
	/* After the clock was read, or a suspension could pass for a hang. */
	if (measure_disturbed())
		return false;
	check_progress(crowd, now);
	if (crowd->spec->tick && now - crowd->ticked_at >= TICK_NS) {
		crowd->spec->tick(crowd->spec->context);
		crowd->ticked_at = now;
	}
	return !crowd->report->error;
}

static bool gather(struct crowd *crowd)
{
	for (uint32_t seat = 0; seat < crowd->spec->workers; seat++) {
		spawn(crowd, seat);
		if (crowd->report->error || measure_disturbed())
			return false;
	}
	crowd->progressed_at = monotonic_ns();
	while (crowd->arena->attached < crowd->spec->workers)
		if (!tend(crowd, NS_PER_MS))
			return false;
	return true;
}

static void strike(struct crowd *crowd, uint32_t seat)
{
	if (!crowd->pids[seat])
		return;
	arena_doom(crowd->arena, seat);
	kill(crowd->pids[seat], SIGKILL);
}

static bool contend(struct crowd *crowd, uint64_t min_kills)
{
	uint64_t start = monotonic_ns(), end = start + crowd->spec->duration_ns;
	uint64_t now = start, ops_at_kill = 0;

	close(crowd->gate[1]);
	crowd->gate[1] = -1;
	while (now < end || crowd->report->kills < min_kills) {
		uint64_t ns = end - now;

		if (min_kills)
			ns = random_next(&crowd->random) % MAX_KILL_GAP_NS;
		if (!tend(crowd, ns))
			return false;
		/* Killing on regardless would clear a hang, and so hide it. */
		if (min_kills && count_ops(crowd) != ops_at_kill) {
			strike(crowd, random_next(&crowd->random) %
					      crowd->spec->workers);
			ops_at_kill = count_ops(crowd);
		}
		now = monotonic_ns();
	}
	crowd->arena->stop = true;
	crowd->report->elapsed_ns = monotonic_ns() - start;
	return true;
}

/* No signal is sent, so that a waiter whom the lock forgot shows as a hang. */
static bool disperse(struct crowd *crowd)
{
	while (crowd->alive)
		if (!tend(crowd, POLL_NS))
			return false;
	return true;
}

static void kill_all(struct crowd *crowd)
{
	uint64_t since = monotonic_ns();

	crowd->arena->stop = true;
	for (uint32_t seat = 0; seat < crowd->spec->workers; seat++)
		strike(crowd, seat);
	while (crowd->alive && monotonic_ns() - since < HANG_NS) {
		uint32_t before = crowd->alive;

		doze(POLL_NS);
		reap(crowd);
		if (crowd->alive != before)
			since = monotonic_ns();
	}
	if (crowd->alive)
		notice("%u clients are stuck in the kernel, and outlive SIGKILL",
		       crowd->alive);
}

int crowd_run(const struct workload *workload, const struct lwscale_spec *spec,
	      uint64_t min_kills, struct crowd_report *report)
{
	struct crowd crowd = {
		.workload = workload,
		.spec = spec,
		.arena = workload->arena,
		.report = report,
		.random = spec->seed,
		.parent = getpid(),
	};
	sigset_t child, saved;
	bool finished;

	*report = (struct crowd_report){};
	if (pipe2(crowd.gate, O_CLOEXEC)) {
		fail(&crowd,
		     xasprintf("cannot make a pipe: %s", strerror(errno)));
		return -EIO;
	}
	crowd.pids = xcalloc(spec->workers, sizeof(*crowd.pids));
	crowd.patience_ns = patience_ns(&crowd);
	/* If it was inherited as ignored, there would be nothing to reap. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &saved);
	lws_priority_raise(&crowd.priority);

	finished = gather(&crowd) && contend(&crowd, min_kills) &&
		   disperse(&crowd);
	kill_all(&crowd);

	lws_priority_restore(&crowd.priority);
	sigprocmask(SIG_SETMASK, &saved, NULL);
	close(crowd.gate[0]);
	if (crowd.gate[1] >= 0)
		close(crowd.gate[1]);
	free(crowd.pids);
	if (report->error)
		return -EIO;
	return finished ? 0 : -ECANCELED;
}
