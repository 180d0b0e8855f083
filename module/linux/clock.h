/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The clocks of host.h, in the kernel. */
#ifndef LWSCALE_LINUX_CLOCK_H
#define LWSCALE_LINUX_CLOCK_H

#include <linux/ktime.h>
#include <linux/sched/clock.h>

#include "uml.h"

static inline u64 host_clock(void)
{
	return ktime_get_ns();
}

#ifdef CONFIG_UML

static inline u64 host_sample_clock(void)
{
	/* Or the reading could come before the work that it is to follow. */
	rmb();
	return uml_tsc_to_ns(uml_tsc());
}

static inline u64 host_stamp(void)
{
	return uml_tsc();
}

#define stamp_to_ns uml_tsc_to_ns

#else

static inline u64 host_sample_clock(void)
{
	return ktime_get_ns();
}

static inline u64 host_stamp(void)
{
	return local_clock();
}

#define stamp_to_ns(ns) (ns)

#endif

/* After a move to another CPU, the stamps may have gone back a little. */
static inline u64 host_ns_since(u64 stamp)
{
	return stamp_to_ns(max_t(s64, host_stamp() - stamp, 0));
}

#endif
