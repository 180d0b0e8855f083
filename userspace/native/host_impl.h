/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* host.h on pthreads and futexes: the types, and the parts that are inline. */
#ifndef LWSCALE_NATIVE_HOST_IMPL_H
#define LWSCALE_NATIVE_HOST_IMPL_H

#include <pthread.h>
#include <time.h>

#include "atomic.h"
#include "host_cpu.h"
#include "no_trace.h"

struct host_thread {
	u64 preemptions;
	u64 voluntary_switches;
	u64 cpu_ns;
	/* A process cannot tell these: */
	u64 holder_preemptions;
	u64 interrupts;
	u64 stolen_ns;

	u64 preemptions_at_entry;
	u64 voluntary_at_entry;
	u64 cpu_at_entry;
};

struct host_event {
	atomic_t count; /* the futex */
	atomic_t parked;
};

struct host_mutex {
	pthread_mutex_t mutex;
};

/* Small pages, as the module has and PostgreSQL by default. */
#define HOST_PAGE_ADVICE MADV_NOHUGEPAGE

struct host_pages {
	void *base;
	size_t bytes;
};

static inline u64 host_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline u64 host_sample_clock(void)
{
	return host_clock();
}

/* 0 if there is no sound counter, and the clock must do. */
extern double ns_per_tick;
void stamps_init(void);

static inline u64 read_counter(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return 0;
#endif
}

static inline u64 host_stamp(void)
{
	return ns_per_tick > 0 ? read_counter() : host_clock();
}

static inline u64 host_ns_since(u64 stamp)
{
	s64 ticks = (s64)(host_stamp() - stamp);

	if (ticks < 0)
		return 0;
	return ns_per_tick > 0 ? (u64)((double)ticks * ns_per_tick) :
				 (u64)ticks;
}

/* The scheduler does not wait to be asked. */
static inline void host_preempt_point(struct host_thread *thread, bool holding)
{
}

static inline int host_ticket(struct host_event *event)
{
	return atomic_read_acquire(&event->count);
}

static inline void host_mutex_init(struct host_mutex *mutex)
{
	pthread_mutex_init(&mutex->mutex, NULL);
}

static inline void host_mutex_lock(struct host_mutex *mutex)
{
	pthread_mutex_lock(&mutex->mutex);
}

static inline void host_mutex_unlock(struct host_mutex *mutex)
{
	pthread_mutex_unlock(&mutex->mutex);
}

#endif
