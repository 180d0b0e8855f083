/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the scenarios, the engine and the statistics may ask of their back end. */
#ifndef LWSCALE_HOST_H
#define LWSCALE_HOST_H

#include "host_locks.h"

/*
 * For data that only a lock orders. A back end may leave these unmarked, so
 * that a race detector holds the lock to account.
 */
#ifndef READ_PROTECTED
#define READ_PROTECTED(x) READ_ONCE(x)
#define WRITE_PROTECTED(x, value) WRITE_ONCE(x, value)
#endif

struct host_traits {
	const char *name;
	u32 isolations; /* BIT(enum lwscale_isolation) */
	enum lwscale_isolation default_isolation;
	bool sees_holder_preemptions;
	bool sees_interrupts;
	/* Stolen time is known between windows too, unless the CPU has idled. */
	bool sees_steal_while_busy;
};

extern const struct host_traits host_traits;

/* The size of a cache line, which divides PAD_BYTES. */
static inline u32 host_line_bytes(void);

/* For a back end that is a model: its work for this thread so far, or else 0. */
static inline u64 host_model_steps(void);
/* What it has counted for itself until now was warm-up. */
static inline void host_model_start_measuring(void);

/* Time */

/*
 * For the length of a hold or of an acquire call. It is read in order like
 * host_clock(), and may be finer, but only its differences mean anything.
 */
static inline u64 host_sample_clock(void);
/* Keep the CPU busy, touching no memory, for a time proportional to @loops. */
void host_burn(u32 loops);

/* Isolation */

/*
 * Between host_enter() and host_leave() a thread is guarded: if the back end
 * can see to it, it keeps its CPU except in host_preempt_point(),
 * host_cond_resched() and host_park(). Its involuntary switches are added to
 * @thread->preemptions and, if it held a lock, to @thread->holder_preemptions.
 * The others are added to @thread->voluntary_switches, and the time on a CPU to @thread->cpu_ns.
 */
void host_thread_init(struct host_thread *thread,
		      enum lwscale_isolation isolation, bool preemptible);
void host_enter(struct host_thread *thread);
/*
 * Under preempt and irq. Until host_leave(), add to @thread->interrupts and
 * @thread->stolen_ns; and under irq, take no interrupts. The window opened at
 * the host_clock() @opened_at, and this thread has been spinning since.
 */
void host_open_window(struct host_thread *thread, u64 opened_at);
void host_leave(struct host_thread *thread);
/* No lock is held: let others run, unless this is a window. */
void host_cond_resched(struct host_thread *thread);
/* For long loops outside the guard: let others run; -EINTR after a signal. */
int host_yield(void);
bool host_signalled(void);
bool host_may_isolate(void);
bool host_may_see_addresses(void);
u32 host_cpu(void);
bool host_cpu_online(u32 cpu);
u32 host_nr_cpus(void);

void host_mutex_init(struct host_mutex *mutex);
void host_mutex_lock(struct host_mutex *mutex);
void host_mutex_unlock(struct host_mutex *mutex);

/* Tracing, from slow paths only. */

struct trace_run {
	const char *scenario;
	const char *lock;
	u64 duration_ns;
	u32 workers;
	u32 isolation;
	bool measured;
};

struct trace_worker {
	const void *lock; /* of its latest wait */
	u32 index;
	bool measured;
};

void host_trace_run_start(const struct trace_run *run);
void host_trace_run_end(bool measured, int error);
void host_trace_wait_start(const struct trace_worker *who,
			   enum lwscale_mode mode);
void host_trace_wait_end(const struct trace_worker *who, u64 ns, int error);
/* For the kernel's own tracepoints, which go by the caller's stack. */
static inline void host_contention_begin(const void *lock,
					 enum lwscale_mode mode);
static inline void host_contention_end(const void *lock, int error);
/* @backoff_ns is 0 for a sleep in a queue. */
void host_trace_sleep(const struct trace_worker *who, u32 backoff_ns);
void host_trace_wake(const struct trace_worker *who, u32 woken);

/* Memory: zeroed, and charged to the caller */

void *host_alloc(size_t bytes);
void host_free(void *small);
/*
 * Whole pages at @pages->base. For LWSCALE_CPU_ANY they follow the caller's
 * memory policy. Otherwise they are near @cpu, provided that the thread on
 * that CPU is the first to touch them. Returns 0, -ENOMEM or -EINTR.
 */
int host_map(struct host_pages *pages, size_t bytes, u32 cpu);
/* Harmless after a failed host_map(), and on a zeroed struct. */
void host_unmap(struct host_pages *pages);
u64 host_available_memory(void);

/* The caller's memory */

/* Zero-fills a short struct; -E2BIG if a long one has a nonzero tail. */
int host_copy_in(void *to, size_t size, u64 from, size_t from_size);
/* Cuts to fit a short struct, and zero-fills a long one. */
int host_copy_out(u64 to, size_t to_size, const void *from, size_t size);

#endif
