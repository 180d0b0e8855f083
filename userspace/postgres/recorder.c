// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Recording a backend's transactions.
 *
 * Each transaction draws a random key, and is recorded if that is below a limit.
 * The limit starts as the warm-up's rate suggests. If the buffer fills up all the same,
 * it is lowered, and those above it are thrown away.
 * What is left is a fair sample of the whole measured time, and most transactions
 * of a long run are never slowed down.
 *
 * The time between two calls on locks is work, less any time off the CPU. Of that,
 * what the backend spent asleep becomes a step of its own, unless it was waiting
 * for another backend.
 */
#include "userspace/postgres/layer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "storage/shmem.h"
#include "userspace/postgres/spinlock_hook.h"

/* A shorter time cannot hide two context switches, and needs no system call to check. */
#define SWITCH_NS 2000

/* A recorded transaction can take twice as long. To be sparing is to record one in so many, */
#define SPARING_ONE_IN 12
/* but for each client at least so many. */
#define SPARING_LEAST 50

/* What the scheduler has done with this process so far. */
struct scheduling {
	u64 runnable_ns; /* waiting for a CPU */
	long sleeps;
};

static struct {
	struct recorded_step *steps;
	u32 count;
	u32 max_steps;
	u32 kept_steps; /* those of whole transactions */
	u32 kept;
	u32 max_transactions;
	bool sparing;
	u64 key_limit;
	u64 key;
	struct random random;

	u64 lap_at;
	u64 work_ns; /* that the next step will have */
	bool blocked; /* a sleep now would be a wait for another backend */
	/* As of the last long lap: */
	u64 off_cpu_ns;
	struct scheduling scheduling;
	int schedstat;
} state;

static struct scheduling read_scheduling(void)
{
	char text[80] = "";
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	/* Its second number. A kernel without the file gives 0, and longer sleeps. */
	if (pread(state.schedstat, text, sizeof(text) - 1, 0) < 0)
		text[0] = '\0';
	return (struct scheduling){ strtoull(strchrnul(text, ' '), NULL, 10),
				    usage.ru_nvcsw };
}

/* Since some fixed moment. */
static u64 off_cpu_ns(u64 now)
{
	struct timespec cpu;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
	return now - ((u64)cpu.tv_sec * NSEC_PER_SEC + cpu.tv_nsec);
}

/* Returns the work since the last lap, and sets *@asleep. */
static u64 lap(u64 *asleep)
{
	u64 now = host_clock(), ns = now - state.lap_at, off_cpu;
	struct scheduling before = state.scheduling;
	s64 away;

	*asleep = 0;
	state.lap_at = now;
	ns -= min_t(u64, ns, clock_cost());
	if (ns < SWITCH_NS)
		return ns;
	off_cpu = off_cpu_ns(now);
	away = (s64)(off_cpu - state.off_cpu_ns);
	state.off_cpu_ns = off_cpu;
	if (away < SWITCH_NS / 2)
		return ns;

	away = (s64)min_t(u64, away, ns);
	state.scheduling = read_scheduling();
	if (state.scheduling.sleeps != before.sleeps)
		*asleep = away - min_t(u64, away,
				       state.scheduling.runnable_ns -
					       before.runnable_ns);
	return ns - away;
}

/* Lowers the limit, and closes up the transactions that are still below it. */
static void thin_out(void)
{
	u32 from = 0, to = 0;

	state.key_limit = state.key_limit * 3 / 4;
	state.kept = 0;
	for (u32 i = 0; i < state.kept_steps; i++) {
		if (state.steps[i].op != LWSCALE_TRACE_END)
			continue;
		if (state.steps[i].key < state.key_limit) {
			memmove(state.steps + to, state.steps + from,
				(i + 1 - from) * sizeof(*state.steps));
			to += i + 1 - from;
			state.kept++;
		}
		from = i + 1;
	}
	memmove(state.steps + to, state.steps + from,
		(state.count - from) * sizeof(*state.steps));
	state.count -= from - to;
	state.kept_steps = to;
}

/* Does nothing once this transaction has been thinned out too. */
static void add_step(struct recorded_step step)
{
	while (state.count == state.max_steps && state.key < state.key_limit)
		thin_out();
	step.work_ns = min_t(u64, state.work_ns, LWSCALE_TRACE_MAX_NS);
	state.work_ns -= step.work_ns;
	if (state.key < state.key_limit)
		state.steps[state.count++] = step;
}

void recorder_pause(void)
{
	u64 asleep, part;

	state.work_ns += lap(&asleep);
	if (state.blocked)
		asleep = 0;
	for (; asleep || state.work_ns > LWSCALE_TRACE_MAX_NS; asleep -= part) {
		part = min_t(u64, asleep, LWSCALE_TRACE_MAX_NS);
		add_step((struct recorded_step){ .op = LWSCALE_TRACE_SLEEP,
						 .sleep_ns = part });
	}
}

/* Dynamic shared memory is at another address in each process, and mostly serves one query. */
static bool is_private(const void *lock)
{
	return (uintptr_t)lock - (uintptr_t)MyProc < sizeof(*MyProc) ||
	       !ShmemAddrIsValid(lock);
}

void recorder_add(enum lwscale_trace_op op, const volatile void *lock,
		  u32 lock_class, enum lwscale_mode mode)
{
	/* After a refusal it may sleep until a leader has done its work for it. */
	state.blocked = MyProc->waitLock || op == LWSCALE_TRACE_TRY_FAILED;
	add_step((struct recorded_step){
		.address = (uintptr_t)lock,
		.lock_class = lock_class,
		.op = op,
		.mode = mode,
		.is_private = is_private((const void *)lock),
	});
}

void recorder_resume(void)
{
	u64 asleep;

	lap(&asleep);
	state.lap_at = host_clock();
}

static void record_spinlock(enum lwscale_spin_step step,
			    const volatile void *lock, const char *file)
{
	int lock_class;

	if (step != LWSCALE_SPIN_TAKEN)
		recorder_pause();
	if (step == LWSCALE_SPIN_ASKING)
		return;
	lock_class = class_of_spinlocks(file);
	if (lock_class >= 0 && step == LWSCALE_SPIN_TAKEN)
		recorder_add(LWSCALE_TRACE_ACQUIRE, lock, lock_class,
			     LWSCALE_EXCLUSIVE);
	else if (lock_class >= 0)
		recorder_add(LWSCALE_TRACE_RELEASE, lock, lock_class, 0);
	recorder_resume();
}

void recorder_init(const struct server_control *control, u32 client)
{
	if (!control->max_transactions)
		return;
	state.steps = mmap(NULL, control->max_steps * sizeof(*state.steps),
			   PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (state.steps == MAP_FAILED)
		elog(FATAL, "lwscale: out of memory for recording");
	state.max_steps = control->max_steps;
	state.max_transactions = control->max_transactions;
	state.sparing = control->sparing;
	state.key_limit = BIT_ULL(32);
	state.schedstat = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
	random_seed(&state.random, control->request.seed, client);
}

void recorder_expect(u64 transactions)
{
	u64 wanted = state.max_transactions;

	if (state.sparing)
		wanted = min_t(u64, wanted,
			       max_t(u64, transactions / SPARING_ONE_IN,
				     SPARING_LEAST));
	if (transactions > wanted)
		state.key_limit = state.key_limit * wanted / transactions;
}

bool recorder_begin_transaction(void)
{
	state.key = random_next(&state.random);
	if (state.key >= state.key_limit)
		return false;
	lwscale_spin_hook = record_spinlock;
	state.count = state.kept_steps;
	state.work_ns = 0;
	state.blocked = false;
	state.scheduling = read_scheduling();
	state.off_cpu_ns = off_cpu_ns(host_clock());
	state.lap_at = host_clock();
	return true;
}

void recorder_stop(void)
{
	lwscale_spin_hook = NULL;
}

void recorder_end_transaction(void)
{
	if (!lwscale_spin_hook)
		return;
	recorder_stop();
	recorder_pause();
	add_step((struct recorded_step){ .op = LWSCALE_TRACE_END,
					 .key = state.key });
	if (state.key >= state.key_limit)
		return;
	state.kept_steps = state.count;
	for (state.kept++; state.kept > state.max_transactions;)
		thin_out();
}

const struct recorded_step *recorder_steps(struct client_report *report)
{
	report->key_limit = state.key_limit;
	report->nr_steps = state.kept_steps;
	return state.steps;
}
