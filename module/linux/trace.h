/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The lwscale:* tracepoints. None takes a lock or sleeps, so they are safe with
 * preemption or interrupts off. @measured is 0 in a warm-up and for lock
 * objects, neither of which the results and /sys count.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM lwscale

#if !defined(LWSCALE_LINUX_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define LWSCALE_LINUX_TRACE_H

#include <linux/tracepoint.h>

#include "host.h"

/* clang-format off */
TRACE_EVENT(run_start,
	TP_PROTO(const struct trace_run *run),
	TP_ARGS(run),
	TP_STRUCT__entry(
		__array(char, scenario, LWSCALE_NAME_LEN)
		__array(char, lock, LWSCALE_NAME_LEN)
		__field(u64, duration_ns)
		__field(u32, workers)
		__field(u32, isolation)
		__field(u32, measured)
	),
	TP_fast_assign(
		strscpy_pad(__entry->scenario, run->scenario, LWSCALE_NAME_LEN);
		strscpy_pad(__entry->lock, run->lock, LWSCALE_NAME_LEN);
		__entry->duration_ns = run->duration_ns;
		__entry->workers = run->workers;
		__entry->isolation = run->isolation;
		__entry->measured = run->measured;
	),
	TP_printk("scenario=%s lock=%s duration_ns=%llu workers=%u isolation=%u measured=%u",
		  __entry->scenario, __entry->lock, __entry->duration_ns,
		  __entry->workers, __entry->isolation, __entry->measured)
);

TRACE_EVENT(run_end,
	TP_PROTO(bool measured, int error),
	TP_ARGS(measured, error),
	TP_STRUCT__entry(
		__field(int, error)
		__field(u32, measured)
	),
	TP_fast_assign(
		__entry->error = error;
		__entry->measured = measured;
	),
	TP_printk("error=%d measured=%u", __entry->error, __entry->measured)
);

TRACE_EVENT(wait_start,
	TP_PROTO(const struct trace_worker *who, u32 mode),
	TP_ARGS(who, mode),
	TP_STRUCT__entry(
		__field(const void *, lock)
		__field(u32, worker)
		__field(u32, exclusive)
		__field(u32, measured)
	),
	TP_fast_assign(
		__entry->lock = who->lock;
		__entry->worker = who->index;
		__entry->exclusive = mode;
		__entry->measured = who->measured;
	),
	TP_printk("lock=%p worker=%u exclusive=%u measured=%u", __entry->lock,
		  __entry->worker, __entry->exclusive, __entry->measured)
);

TRACE_EVENT(wait_end,
	TP_PROTO(const struct trace_worker *who, u64 wait_ns, int error),
	TP_ARGS(who, wait_ns, error),
	TP_STRUCT__entry(
		__field(u64, wait_ns)
		__field(const void *, lock)
		__field(u32, worker)
		__field(int, error)
		__field(u32, measured)
	),
	TP_fast_assign(
		__entry->wait_ns = wait_ns;
		__entry->lock = who->lock;
		__entry->worker = who->index;
		__entry->error = error;
		__entry->measured = who->measured;
	),
	TP_printk("lock=%p worker=%u wait_ns=%llu error=%d measured=%u",
		  __entry->lock, __entry->worker, __entry->wait_ns,
		  __entry->error, __entry->measured)
);

TRACE_EVENT(sleep,
	TP_PROTO(const struct trace_worker *who, u32 backoff_ns),
	TP_ARGS(who, backoff_ns),
	TP_STRUCT__entry(
		__field(u32, worker)
		__field(u32, backoff_ns)
		__field(u32, measured)
	),
	TP_fast_assign(
		__entry->worker = who->index;
		__entry->backoff_ns = backoff_ns;
		__entry->measured = who->measured;
	),
	TP_printk("worker=%u backoff_ns=%u measured=%u", __entry->worker,
		  __entry->backoff_ns, __entry->measured)
);

TRACE_EVENT(wake,
	TP_PROTO(const struct trace_worker *who, u32 woken),
	TP_ARGS(who, woken),
	TP_STRUCT__entry(
		__field(u32, worker)
		__field(u32, woken)
		__field(u32, measured)
	),
	TP_fast_assign(
		__entry->worker = who->index;
		__entry->woken = woken;
		__entry->measured = who->measured;
	),
	TP_printk("worker=%u woken=%u measured=%u", __entry->worker,
		  __entry->woken, __entry->measured)
);

/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
