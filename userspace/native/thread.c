// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Scheduling and sleeping, for ordinary threads. */
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host.h"
#include "signals.h"

const struct host_traits host_traits = {
	.name = "native",
	.isolations = BIT(LWSCALE_ISOLATION_NONE),
	.default_isolation = LWSCALE_ISOLATION_NONE,
};

noinline void host_burn(u32 loops)
{
	cpu_burn(loops);
}

static struct rusage thread_usage(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage;
}

static u64 thread_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

void host_thread_init(struct host_thread *thread,
		      enum lwscale_isolation isolation, bool preemptible)
{
	stamps_init();
	/* As in the module. The usual 50 us would swamp a short sleep. */
	prctl(PR_SET_TIMERSLACK, 1);
}

void host_enter(struct host_thread *thread)
{
	struct rusage usage = thread_usage();

	thread->preemptions_at_entry = usage.ru_nivcsw;
	thread->voluntary_at_entry = usage.ru_nvcsw;
	thread->cpu_at_entry = thread_cpu_ns();
}

void host_open_window(struct host_thread *thread, u64 opened_at)
{
}

void host_leave(struct host_thread *thread)
{
	struct rusage usage = thread_usage();

	thread->cpu_ns += thread_cpu_ns() - thread->cpu_at_entry;
	thread->preemptions += usage.ru_nivcsw - thread->preemptions_at_entry;
	thread->voluntary_switches +=
		usage.ru_nvcsw - thread->voluntary_at_entry;
}

void host_cond_resched(struct host_thread *thread)
{
}

bool host_signalled(void)
{
	return signal_deferred();
}

int host_yield(void)
{
	return host_signalled() ? -EINTR : 0;
}

bool host_may_isolate(void)
{
	return false;
}

bool host_may_see_addresses(void)
{
	return true;
}

u32 host_cpu(void)
{
	return sched_getcpu();
}

/* Close enough: a thread cannot be pinned to one that exists but is offline. */
bool host_cpu_online(u32 cpu)
{
	static u32 configured;

	if (!READ_ONCE(configured))
		WRITE_ONCE(configured, sysconf(_SC_NPROCESSORS_CONF));
	return cpu < READ_ONCE(configured);
}

u32 host_nr_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void host_event_init(struct host_event *event)
{
	*event = (struct host_event){};
}

/* A shared futex, like a backend's semaphore. A private one would cost less. */
int host_park(struct host_thread *thread, struct host_event *event, int ticket,
	      u64 deadline, bool interruptible)
{
	struct timespec until = {
		.tv_sec = deadline / NSEC_PER_SEC,
		.tv_nsec = deadline % NSEC_PER_SEC,
	};
	int err = 0;

	/* With host_unpark(): it sees us, or the futex sees its count. */
	atomic_inc_return(&event->parked);
	if (syscall(SYS_futex, &event->count, FUTEX_WAIT_BITSET, ticket,
		    deadline == HOST_FOREVER ? NULL : &until, NULL,
		    FUTEX_BITSET_MATCH_ANY))
		err = -errno;
	atomic_sub_return(1, &event->parked);
	return err == -ETIMEDOUT || (err == -EINTR && interruptible) ? err : 0;
}

/* Like a semaphore's post, this is a system call only if someone sleeps. */
void host_unpark(struct host_thread *thread, struct host_event *event)
{
	atomic_inc_return(&event->count);
	if (atomic_read(&event->parked))
		syscall(SYS_futex, &event->count, FUTEX_WAKE, INT_MAX);
}
