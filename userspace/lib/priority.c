// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The calling thread's priority, raised while it watches over a run. It sleeps
 * nearly throughout, but must answer Ctrl-C at once, and its fair turn among
 * thousands of busy workers can be ten seconds away.
 */
#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "userspace/lib/priority.h"

/* The least that the scheduler grants. */
#define SHORT_SLICE_NS 100000

static bool set_attr(struct sched_attr *attr)
{
	attr->size = sizeof(*attr);
	return !syscall(SYS_sched_setattr, 0, attr, 0);
}

void lws_priority_raise(struct lws_priority *saved)
{
	struct sched_attr realtime = { .sched_policy = SCHED_FIFO,
				       .sched_priority = 1 };
	struct sched_attr attr = {};

	saved->raised = false;
	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0) ||
	    attr.sched_policy != SCHED_NORMAL)
		return;
	saved->flags = attr.sched_flags;
	saved->slice_ns = attr.sched_runtime;
	saved->nice = attr.sched_nice;

	/* Without privilege, a short slice helps on recent kernels. */
	attr.sched_runtime = SHORT_SLICE_NS;
	saved->raised = set_attr(&realtime) || set_attr(&attr);
}

void lws_priority_restore(const struct lws_priority *saved)
{
	struct sched_attr attr = { .sched_policy = SCHED_NORMAL };

	if (!saved->raised)
		return;
	attr.sched_flags = saved->flags;
	attr.sched_runtime = saved->slice_ns;
	attr.sched_nice = saved->nice;
	set_attr(&attr);
}
