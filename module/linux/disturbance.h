/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Running totals of what has disturbed this CPU. Preemption must be off. */
#ifndef LWSCALE_LINUX_DISTURBANCE_H
#define LWSCALE_LINUX_DISTURBANCE_H

#include <linux/hardirq.h>
#include <linux/kernel_stat.h>

#include "uml.h"

/*
 * x86 and powerpc leave their timers and their cross-CPU interrupts out of the
 * common count. User-mode Linux cannot see those that its host takes.
 */
#if defined(HAVE_IRQ_COUNT_ARRAY) && defined(CONFIG_X86) && defined(CONFIG_SMP)
#define SEES_INTERRUPTS true
#define arch_interrupts()                                       \
	(this_cpu_read(irq_stat.counts[IRQ_COUNT_APIC_TIMER]) + \
	 this_cpu_read(irq_stat.counts[IRQ_COUNT_RESCHEDULE]) + \
	 this_cpu_read(irq_stat.counts[IRQ_COUNT_CALL_FUNCTION]))
#elif defined(HAVE_APIC_IRQ_COUNTS) && defined(CONFIG_X86) && \
	defined(CONFIG_SMP)
#define SEES_INTERRUPTS true
#define arch_interrupts()                            \
	(this_cpu_read(irq_stat.apic_timer_irqs) +   \
	 this_cpu_read(irq_stat.irq_resched_count) + \
	 this_cpu_read(irq_stat.irq_call_count))
#elif defined(CONFIG_PPC)
#ifdef CONFIG_PPC_DOORBELL
#define doorbells() this_cpu_read(irq_stat.doorbell_irqs)
#else
#define doorbells() 0
#endif
#define SEES_INTERRUPTS true
#define arch_interrupts()                           \
	(this_cpu_read(irq_stat.timer_irqs_event) + \
	 this_cpu_read(irq_stat.timer_irqs_others) + doorbells())
#else
#define SEES_INTERRUPTS (!IS_ENABLED(CONFIG_X86) && !IS_ENABLED(CONFIG_UML))
#define arch_interrupts() 0
#endif

static inline u32 cpu_interrupts(void)
{
	return kstat_cpu_irqs_sum(smp_processor_id()) + arch_interrupts();
}

/*
 * Stolen time, up to the host_clock() @at, which is the present or just before.
 * Under User-mode Linux it is all the time in which the host did not run this
 * CPU's thread, so it includes any for which the CPU was idle.
 */
static inline u64 cpu_stolen_ns(u64 at)
{
#ifdef CONFIG_UML
	return at - uml_cpu_time_ns();
#else
	return READ_ONCE(kcpustat_this_cpu->cpustat[CPUTIME_STEAL]);
#endif
}

#endif
