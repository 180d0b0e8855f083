/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What User-mode Linux lacks for timing. Its CPUs are threads of a host, its
 * local_clock() moves every 10 ms and its ktime_get_ns() every 256 ns, and it
 * does not know when the host takes a CPU away.
 */
#ifndef LWSCALE_LINUX_UML_H
#define LWSCALE_LINUX_UML_H

#include <linux/math64.h>
#include <linux/types.h>

#ifdef CONFIG_UML

#define UML_TSC_SHIFT 24

/* Nanoseconds a tick, in fixed point. */
extern u32 uml_tsc_mult;

/* The C library's, which the guest exports. It calls the host's kernel. */
long syscall(long number, ...);

void uml_calibrate_tsc(void);
/* For how long the host has run this CPU's thread. */
u64 uml_cpu_time_ns(void);

/* The host's time-stamp counter, which any process may read. */
static __always_inline u64 uml_tsc(void)
{
	u32 low, high;

	asm volatile("rdtsc" : "=a"(low), "=d"(high));
	return (u64)high << 32 | low;
}

static __always_inline u64 uml_tsc_to_ns(u64 ticks)
{
	return mul_u64_u32_shr(ticks, uml_tsc_mult, UML_TSC_SHIFT);
}

#else

static inline void uml_calibrate_tsc(void)
{
}

#endif
#endif
