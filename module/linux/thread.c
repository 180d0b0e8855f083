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
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/security.h>

#include "disturbance.h"
#include "host.h"

#ifndef HAVE_RCU_MOMENTARY_EQS
#define rcu_momentary_eqs rcu_momentary_dyntick_idle
#endif

const struct host_traits host_traits = {
	.name = "kernel",
	.isolations = GENMASK(LWSCALE_ISOLATION_IRQ, LWSCALE_ISOLATION_NONE),
	/* There a wake-up is a host's signal, so it is best that nobody sleeps. */
	.default_isolation = IS_ENABLED(CONFIG_UML) ?
				     LWSCALE_ISOLATION_PREEMPT :
				     LWSCALE_ISOLATION_COOPERATIVE,
	.sees_holder_preemptions = true,
	.sees_interrupts = SEES_INTERRUPTS,
	.sees_steal_while_busy = IS_ENABLED(CONFIG_UML),
};

noinline void host_burn(u32 loops)
{
	cpu_burn(loops);
}

void host_thread_init(struct host_thread *thread,
		      enum lwscale_isolation isolation, bool preemptible)
{
	thread->isolation = isolation;
	thread->preemptible = preemptible;
}

static bool has_windows(const struct host_thread *thread)
{
	return thread->isolation >= LWSCALE_ISOLATION_PREEMPT;
}

static bool counts_steal_throughout(const struct host_thread *thread)
{
	return host_traits.sees_steal_while_busy && !has_windows(thread);
}

/* The two clocks behind it may disagree by a little. */
static void add_stolen_time(struct host_thread *thread)
{
	s64 ns = cpu_stolen_ns(host_clock()) - thread->stolen_at_entry;

	thread->stolen_ns += max_t(s64, ns, 0);
}

void host_enter(struct host_thread *thread)
{
	preempt_disable();
	thread->guarded = true;
	thread->info = current_thread_info();
	thread->preemptions_at_entry = current->nivcsw;
	thread->voluntary_at_entry = current->nvcsw;
	thread->entered_at = host_clock();
	thread->runtime_at_entry = current->se.sum_exec_runtime;
	if (counts_steal_throughout(thread))
		thread->stolen_at_entry = cpu_stolen_ns(host_clock());
}

void host_open_window(struct host_thread *thread, u64 opened_at)
{
	if (thread->isolation == LWSCALE_ISOLATION_IRQ)
		local_irq_disable();
	thread->in_window = true;
	thread->interrupts_at_entry = cpu_interrupts();
	thread->stolen_at_entry = cpu_stolen_ns(opened_at);
}

static void close_window(struct host_thread *thread)
{
	thread->interrupts += cpu_interrupts() - thread->interrupts_at_entry;
	if (thread->isolation == LWSCALE_ISOLATION_IRQ)
		local_irq_enable();
	/* Only now: it is the timer interrupt that books stolen time. */
	add_stolen_time(thread);
	thread->in_window = false;
}

/* The scheduler's own figure can be a tick behind, so it is used only after a switch. */
static u64 cpu_time_since_entry(const struct host_thread *thread)
{
	u64 ns = host_clock() - thread->entered_at;

	if (current->nivcsw == thread->preemptions_at_entry &&
	    current->nvcsw == thread->voluntary_at_entry)
		return ns;
	return min(ns, current->se.sum_exec_runtime - thread->runtime_at_entry);
}

void host_leave(struct host_thread *thread)
{
	if (thread->in_window)
		close_window(thread);
	if (counts_steal_throughout(thread))
		add_stolen_time(thread);
	thread->cpu_ns += cpu_time_since_entry(thread);
	thread->preemptions += current->nivcsw - thread->preemptions_at_entry;
	thread->voluntary_switches +=
		current->nvcsw - thread->voluntary_at_entry;
	thread->guarded = false;
	preempt_enable();
}

/*
 * A fully preemptible kernel switches as the guard drops, and a voluntary one
 * in cond_resched(). A lazy one would wait for its next tick.
 */
void host_reschedule(struct host_thread *thread, bool holding)
{
	unsigned long switches = current->nivcsw;

	host_drop_guard(thread);
	cond_resched();
	if (resched_is_due(thread))
		schedule();
	host_retake_guard(thread);
	if (holding)
		thread->holder_preemptions += current->nivcsw - switches;
}

/*
 * A preemptible kernel leaves it to the tick to see that a CPU is outside RCU,
 * and the tick finds ours guarded. Every grace period on the machine would last
 * until RCU had us preempted.
 */
static void report_quiescent_state(void)
{
	unsigned long flags;

	local_irq_save(flags);
	rcu_momentary_eqs();
	local_irq_restore(flags);
}

void host_cond_resched(struct host_thread *thread)
{
	if (has_windows(thread))
		return;
	host_reschedule(thread, false);
	if (IS_ENABLED(CONFIG_PREEMPTION))
		report_quiescent_state();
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
