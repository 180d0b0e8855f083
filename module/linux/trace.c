// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* host.h's tracing. That header comes first, as it has the kernel's own. */
#include "host.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

void host_trace_run_start(const struct trace_run *run)
{
	trace_run_start(run);
}

void host_trace_run_end(bool measured, int error)
{
	trace_run_end(measured, error);
}

void host_trace_wait_start(const struct trace_worker *who,
			   enum lwscale_mode mode)
{
	trace_wait_start(who, mode);
}

void host_trace_wait_end(const struct trace_worker *who, u64 ns, int error)
{
	trace_wait_end(who, ns, error);
}

void host_trace_sleep(const struct trace_worker *who, u32 backoff_ns)
{
	trace_sleep(who, backoff_ns);
}

void host_trace_wake(const struct trace_worker *who, u32 woken)
{
	trace_wake(who, woken);
}
