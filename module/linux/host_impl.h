/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* host.h in the kernel: the types, and the parts that are inline. */
#ifndef LWSCALE_LINUX_HOST_IMPL_H
#define LWSCALE_LINUX_HOST_IMPL_H

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/cache.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/wait.h>

#ifdef HAVE_CONTENTION_TRACEPOINTS
#include <trace/events/lock.h>
#endif

#include "clock.h"
#include "host_cpu.h"

/* need_resched() ignores the flag of lazy preemption, but a backend obeys it. */
#ifdef _TIF_NEED_RESCHED_LAZY
#define RESCHED_FLAGS (_TIF_NEED_RESCHED | _TIF_NEED_RESCHED_LAZY)
#else
#define RESCHED_FLAGS _TIF_NEED_RESCHED
#endif

struct host_thread {
	bool preemptible;
	bool guarded;
	bool in_window;
	enum lwscale_isolation isolation;
	const struct thread_info *info; /* while guarded */
	u64 preemptions;
	u64 holder_preemptions;
	u64 voluntary_switches;
	u64 cpu_ns;
	u64 interrupts;
	u64 stolen_ns;
	unsigned long preemptions_at_entry;
	unsigned long voluntary_at_entry;
	u64 entered_at;
	u64 runtime_at_entry;
	u32 interrupts_at_entry;
	u64 stolen_at_entry;
};

struct host_event {
	atomic_t count;
	wait_queue_head_t queue;
};

struct host_mutex {
	struct mutex mutex; /* its owner says what it covers */
};

struct host_pages {
	void *base;
	struct page **pages;
	size_t count;
};

/* Like host_map() for any CPU, but only a fatal signal ends it with -EINTR. */
int host_map_killable(struct host_pages *pages, size_t bytes);

void host_reschedule(struct host_thread *thread, bool holding);

static __always_inline bool resched_is_due(const struct host_thread *thread)
{
	/* Under User-mode Linux, finding the current thread takes a call. */
	if (IS_ENABLED(CONFIG_UML) && likely(thread->guarded))
		return READ_ONCE(thread->info->flags) & RESCHED_FLAGS;
	return READ_ONCE(current_thread_info()->flags) & RESCHED_FLAGS;
}

static __always_inline void host_preempt_point(struct host_thread *thread,
					       bool holding)
{
	if (thread->preemptible && unlikely(resched_is_due(thread)))
		host_reschedule(thread, holding);
}

/* Around a call that may sleep. Never within a window. */
static inline void host_drop_guard(struct host_thread *thread)
{
	if (thread && thread->guarded)
		preempt_enable();
}

static inline void host_retake_guard(struct host_thread *thread)
{
	if (thread && thread->guarded)
		preempt_disable();
}

/* Around a call that takes a spinlock_t, which sleeps only on PREEMPT_RT. */
static inline void host_drop_guard_on_rt(struct host_thread *thread)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		host_drop_guard(thread);
}

static inline void host_retake_guard_on_rt(struct host_thread *thread)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		host_retake_guard(thread);
}

static inline int host_ticket(struct host_event *event)
{
	/* Pairs with the increment in host_unpark(). */
	return atomic_read_acquire(&event->count);
}

/* Never LCB_F_SPIN: perf takes that to mean that we keep our CPU. */
static __always_inline void host_contention_begin(const void *lock,
						  enum lwscale_mode mode)
{
#ifdef HAVE_CONTENTION_TRACEPOINTS
	trace_contention_begin((void *)lock, mode == LWSCALE_SHARED ?
						     LCB_F_READ :
						     LCB_F_WRITE);
#endif
}

static __always_inline void host_contention_end(const void *lock, int error)
{
#ifdef HAVE_CONTENTION_TRACEPOINTS
	trace_contention_end((void *)lock, error);
#endif
}

static inline void host_mutex_init(struct host_mutex *mutex)
{
	mutex_init(&mutex->mutex);
}

static inline void host_mutex_lock(struct host_mutex *mutex)
{
	mutex_lock(&mutex->mutex);
}

static inline void host_mutex_unlock(struct host_mutex *mutex)
{
	mutex_unlock(&mutex->mutex);
}

#endif
