/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* For a back end with no tracepoints. */
#ifndef LWSCALE_KERNEL_API_NO_TRACE_H
#define LWSCALE_KERNEL_API_NO_TRACE_H

struct trace_run;
struct trace_worker;

static inline void host_trace_run_start(const struct trace_run *run)
{
}

static inline void host_trace_run_end(bool measured, int error)
{
}

static inline void host_trace_wait_start(const struct trace_worker *who,
					 enum lwscale_mode mode)
{
}

static inline void host_trace_wait_end(const struct trace_worker *who, u64 ns,
				       int error)
{
}

static inline void host_contention_begin(const void *lock,
					 enum lwscale_mode mode)
{
}

static inline void host_contention_end(const void *lock, int error)
{
}

static inline void host_trace_sleep(const struct trace_worker *who,
				    u32 backoff_ns)
{
}

static inline void host_trace_wake(const struct trace_worker *who, u32 woken)
{
}

#endif
