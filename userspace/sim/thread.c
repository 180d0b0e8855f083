// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The engine's part of host.h, on the modelled machine. */
#include "backend.h"
#include "engine/totals.h"
#include "signals.h"

const struct host_traits host_traits = {
	.name = "sim",
	.isolations = BIT(LWSCALE_ISOLATION_IRQ + 1) - 1,
	.default_isolation = LWSCALE_ISOLATION_NONE,
	.sees_holder_preemptions = true,
};

void host_burn(u32 loops)
{
	stepper_local(STEP_BURN, (int)loops);
}

void host_thread_init(struct host_thread *thread,
		      enum lwscale_isolation isolation, bool preemptible)
{
	thread->preemptible = preemptible;
	thread->reschedules = isolation < LWSCALE_ISOLATION_PREEMPT;
	model.current->thread = thread;
}

void host_enter(struct host_thread *thread)
{
	model.current->guarded = true;
	model.current->entered_at = cpu_time(model.current);
}

void host_open_window(struct host_thread *thread, u64 opened_at)
{
}

void host_leave(struct host_thread *thread)
{
	model.current->guarded = false;
	thread->cpu_ns +=
		(cpu_time(model.current) - model.current->entered_at) >>
		TICK_SHIFT;
}

void host_cond_resched(struct host_thread *thread)
{
	if (thread->reschedules)
		stepper_local(STEP_PREEMPT_POINT, false);
}

bool host_signalled(void)
{
	return model.current ? file_is_stopping() : signal_deferred();
}

int host_yield(void)
{
	return host_signalled() ? -EINTR : 0;
}

bool host_may_isolate(void)
{
	return true;
}

bool host_may_see_addresses(void)
{
	return true;
}

u32 host_cpu(void)
{
	return model.current->cpu;
}

bool host_cpu_online(u32 cpu)
{
	return file_has_cpu(cpu);
}

u32 host_nr_cpus(void)
{
	return file_cpus();
}

/* There is no /sys here, and totals would let one run change the next. */
void totals_add(enum lock_id lock, struct lock_stats stats[NR_MODES])
{
}
