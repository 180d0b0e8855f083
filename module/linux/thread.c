// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Isolation and sleeping, in the kernel.
 *
 * A worker runs with preemption off under every isolation, and gives up its CPU
 * only where the isolation allows. So each isolation means the same under every
 * preemption model, and each switch can be put down to holding or not holding.
 */
#include <linux/capability.h>
#include <linux/cpumask.h>
#include <linux/hrtimer.h>
#include <linux/kernel_stat.h>
#include <linux/sched/signal.h>
#include <linux/security.h>

#include "host.h"

/* x86 leaves its timer and its cross-CPU interrupts out of the common count. */
#if !defined(CONFIG_X86)
#define SEES_INTERRUPTS true
#define own_interrupts() 0
#elif defined(HAVE_IRQ_COUNT_ARRAY) && defined(CONFIG_SMP)
#define SEES_INTERRUPTS true
#define own_interrupts()                                        \
	(this_cpu_read(irq_stat.counts[IRQ_COUNT_APIC_TIMER]) + \
	 this_cpu_read(irq_stat.counts[IRQ_COUNT_RESCHEDULE]) + \
	 this_cpu_read(irq_stat.counts[IRQ_COUNT_CALL_FUNCTION]))
#elif defined(HAVE_APIC_IRQ_COUNTS) && defined(CONFIG_SMP)
#define SEES_INTERRUPTS true
#define own_interrupts()                             \
	(this_cpu_read(irq_stat.apic_timer_irqs) +   \
	 this_cpu_read(irq_stat.irq_resched_count) + \
	 this_cpu_read(irq_stat.irq_call_count))
#else
#define SEES_INTERRUPTS false
#define own_interrupts() 0
#endif

const struct host_traits host_traits = {
	.name = "kernel",
	.isolations = GENMASK(LWSCALE_ISOLATION_IRQ, LWSCALE_ISOLATION_NONE),
	.default_isolation = LWSCALE_ISOLATION_COOPERATIVE,
	.sees_holder_preemptions = true,
	.sees_interrupts = SEES_INTERRUPTS,
};

noinline void host_burn(u32 loops)
{
	cpu_burn(loops);
}

void host_thread_init(struct host_thread *thread,
		      enum lwscale_isolation isolation, bool offers)
{
	thread->isolation = isolation;
	thread->offers = offers;
}

void host_enter(struct host_thread *thread)
{
	preempt_disable();
	thread->guarded = true;
	thread->switches_at_entry = current->nivcsw;
}

static u32 interrupts_here(void)
{
	return kstat_cpu_irqs_sum(smp_processor_id()) + own_interrupts();
}

static u64 stolen_here(void)
{
	return READ_ONCE(kcpustat_this_cpu->cpustat[CPUTIME_STEAL]);
}

void host_open_window(struct host_thread *thread)
{
	if (thread->isolation == LWSCALE_ISOLATION_IRQ)
		local_irq_disable();
	thread->in_window = true;
	thread->interrupts_at_entry = interrupts_here();
	thread->stolen_at_entry = stolen_here();
}

static void close_window(struct host_thread *thread)
{
	thread->interrupts += interrupts_here() - thread->interrupts_at_entry;
	if (thread->isolation == LWSCALE_ISOLATION_IRQ)
		local_irq_enable();
	/* Only now: it is the timer interrupt that books stolen time. */
	thread->stolen_ns += stolen_here() - thread->stolen_at_entry;
	thread->in_window = false;
}

void host_leave(struct host_thread *thread)
{
	if (thread->in_window)
		close_window(thread);
	thread->preemptions += current->nivcsw - thread->switches_at_entry;
	thread->guarded = false;
	preempt_enable();
}

/* A preemptible kernel switches in the first call, any other in the second. */
void host_reschedule(struct host_thread *thread, bool holding)
{
	unsigned long switches = current->nivcsw;

	host_drop_guard(thread);
	cond_resched();
	host_retake_guard(thread);
	if (holding)
		thread->holder_preemptions += current->nivcsw - switches;
}

/* Even with nobody else to run, RCU needs to see this CPU go by. */
void host_breathe(struct host_thread *thread)
{
	if (thread->isolation < LWSCALE_ISOLATION_PREEMPT)
		host_reschedule(thread, false);
}

int host_yield(void)
{
	cond_resched();
	return host_signalled() ? -EINTR : 0;
}

bool host_signalled(void)
{
	return signal_pending(current);
}

bool host_may_isolate(void)
{
	return capable(CAP_SYS_NICE);
}

bool host_may_see_addresses(void)
{
	return capable(CAP_SYS_ADMIN) && !security_locked_down(LOCKDOWN_PERF);
}

u32 host_cpu(void)
{
	return raw_smp_processor_id();
}

bool host_cpu_online(u32 cpu)
{
	return cpu < nr_cpu_ids && cpu_online(cpu);
}

u32 host_nr_cpus(void)
{
	return num_online_cpus();
}

void host_event_init(struct host_event *event)
{
	atomic_set(&event->count, 0);
	init_waitqueue_head(&event->queue);
}

int host_park(struct host_thread *thread, struct host_event *event, int ticket,
	      u64 deadline, bool interruptible)
{
	ktime_t expires = deadline;
	DEFINE_WAIT(wait);
	int err = 0;

	host_drop_guard(thread);
	/* Its barrier pairs with host_unpark(): one of us sees the other. */
	prepare_to_wait(&event->queue, &wait,
			interruptible ? TASK_INTERRUPTIBLE : TASK_IDLE);
	if (atomic_read(&event->count) == ticket &&
	    !schedule_hrtimeout(deadline == HOST_FOREVER ? NULL : &expires,
				HRTIMER_MODE_ABS))
		err = -ETIMEDOUT;
	finish_wait(&event->queue, &wait);
	host_retake_guard(thread);

	if (interruptible && host_signalled())
		return -EINTR;
	return err;
}

void host_unpark(struct host_thread *thread, struct host_event *event)
{
	/* A full barrier, as waitqueue_active() needs: see host_park(). */
	atomic_inc_return(&event->count);
	if (!waitqueue_active(&event->queue)) /* after that barrier */
		return;
	host_drop_guard_on_rt(thread);
	wake_up_all(&event->queue);
	host_retake_guard_on_rt(thread);
}
