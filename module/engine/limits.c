// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a run may not ask, because it cannot work or could hurt the machine. */
#include "engine/run.h"

#define MAX_UNINTERRUPTED_NS (10ULL * NSEC_PER_MSEC)
#define MAX_UNPRIVILEGED_NS (1ULL * NSEC_PER_MSEC)
#define MAX_DRAIN_NS (60ULL * NSEC_PER_SEC)
#define LONG_HOLD_NS (100ULL * NSEC_PER_USEC)
#define MIN_WINDOW_NS (100ULL * NSEC_PER_USEC)
/* Each extra worker at a lock that only spins costs all others a time slice. */
#define MAX_EXTRA_SPINNERS 8

static const char *const isolation_names[] = {
	[LWSCALE_ISOLATION_NONE] = "none",
	[LWSCALE_ISOLATION_COOPERATIVE] = "cooperative",
	[LWSCALE_ISOLATION_PREEMPT] = "preempt",
	[LWSCALE_ISOLATION_IRQ] = "irq",
};

u64 memory_limit(void)
{
	return min_t(u64, MAX_MEMORY, host_available_memory() / 2);
}

u64 setup_busy_ns(const struct setup *setup)
{
	return setup->busy_ns + setup_get(setup, &param_think) +
	       setup_get(setup, &param_footprint) / host_line_bytes() *
		       PRIVATE_LINE_NS;
}

int check_privilege(char *error)
{
	if (host_may_isolate())
		return 0;
	snprintf(
		error, LWSCALE_ERROR_LEN, "%s",
		"keeping CPUs from the scheduler needs CAP_SYS_NICE; run as root, or use isolation none with a lock whose holder can be preempted");
	return -EPERM;
}

/* How many CPUs the workers have, or 0 if any is free to move. */
static u32 count_cpus(const struct run *run)
{
	u32 i, j, count = 0;

	for (i = 0; i < run->setup.workers; i++) {
		if (run->cpus[i] == LWSCALE_CPU_ANY)
			return 0;
		for (j = 0; run->cpus[j] != run->cpus[i]; j++)
			;
		count += j == i;
	}
	return count;
}

static int check_windows(struct run *run, u32 pinned_cpus)
{
	struct setup *setup = &run->setup;
	const struct lock_kind *kind = lock_kinds[setup->lock];
	const char *isolation = isolation_names[setup->isolation];
	bool irq = setup->isolation == LWSCALE_ISOLATION_IRQ;
	u64 limit = irq ? MAX_UNINTERRUPTED_NS : MAX_UNPREEMPTED_NS;
	u64 drain = setup->workers * setup->hold_ns + setup_busy_ns(setup);

	if (pinned_cpus != setup->workers)
		return setup_refuse(
			setup, -EINVAL,
			"isolation %s needs a CPU of its own for each of the %u workers; use fewer workers, or isolation cooperative",
			isolation, setup->workers);
	if (kind->flags & LWSCALE_LOCK_MUST_SLEEP)
		return setup_refuse(
			setup, -EINVAL,
			"%s sleeps, which isolation %s forbids; use isolation cooperative or none",
			kind->name, isolation);
	if (setup_get(setup, &param_think_sleep))
		return setup_refuse(
			setup, -EINVAL,
			"think-sleep sleeps, which isolation %s forbids; use think, or isolation cooperative",
			isolation);
	if (run->window_ns < MIN_WINDOW_NS || run->window_ns > limit)
		return setup_refuse(
			setup, -EINVAL,
			"a window under isolation %s must be 100 us to %llu ms",
			isolation, div_u64(limit, NSEC_PER_MSEC));
	if (run->window_ns + drain > limit)
		return setup_refuse(
			setup, -EINVAL,
			"a window and %u holds in a row could keep %s off for %llu us, over the limit of %llu ms; shorten hold, think or the window, or use isolation cooperative",
			setup->workers, irq ? "interrupts" : "preemption",
			div_u64(run->window_ns + drain, NSEC_PER_USEC),
			div_u64(limit, NSEC_PER_MSEC));
	setup->overrun_ns = limit - run->window_ns -
			    (setup_busy_ns(setup) - setup->busy_ns);
	return 0;
}

/* Outside windows: the longest that a worker can keep its CPU for a lock. */
static u64 unpreempted_ns(const struct setup *setup)
{
	if (lock_kinds[setup->lock]->flags & LWSCALE_LOCK_ATOMIC)
		return setup->workers * setup->hold_ns;
	return setup->isolation == LWSCALE_ISOLATION_NONE ? 0 : setup->hold_ns;
}

/*
 * In a guest the kernel's spinlock may be unfair, and a waiter for it can do
 * nothing but spin. So where long holds keep it always taken, all stop now and
 * then, which lets every waiter through.
 */
static void bound_starvation(struct run *run)
{
	const struct setup *setup = &run->setup;
	u64 away = setup_busy_ns(setup) + setup_get(setup, &param_think_sleep);

	if ((lock_kinds[setup->lock]->flags & LWSCALE_LOCK_ATOMIC) &&
	    setup->hold_ns >= LONG_HOLD_NS && away < unpreempted_ns(setup))
		run->window_ns = MAX_UNPREEMPTED_NS;
}

static int check_free_running(struct run *run, u32 cpus)
{
	struct setup *setup = &run->setup;
	const struct lock_kind *kind = lock_kinds[setup->lock];
	u64 drain = setup->workers * setup->hold_ns +
		    DIV_ROUND_UP(setup->workers, cpus) * setup_busy_ns(setup);

	/* A rival's waiters may sleep where the hung-task detector looks. */
	if (kind->flags & LWSCALE_LOCK_RIVAL)
		drain += (u64)setup->workers *
			 LWSCALE_STALL_NS(setup_get(setup, &param_stall));

	if (unpreempted_ns(setup) > MAX_UNPREEMPTED_NS)
		return setup_refuse(
			setup, -EINVAL,
			"holds of %s could keep preemption off for %llu us, over the limit of 100 ms; shorten hold, or use isolation none with a lock whose holder can be preempted",
			kind->name,
			div_u64(unpreempted_ns(setup), NSEC_PER_USEC));
	if (drain > MAX_DRAIN_NS)
		return setup_refuse(
			setup, -EINVAL,
			"one operation by each of %u workers could take %llu s, over the limit of 60; shorten hold, think or stall, or use fewer workers",
			setup->workers, div_u64(drain, NSEC_PER_SEC));
	if ((kind->flags & (LWSCALE_LOCK_NEVER_SLEEPS | LWSCALE_LOCK_ATOMIC)) ==
		    LWSCALE_LOCK_NEVER_SLEEPS &&
	    setup->workers > cpus + MAX_EXTRA_SPINNERS)
		return setup_refuse(
			setup, -EINVAL,
			"%s only spins, so %u workers on %u CPUs might never finish; use at most %u",
			kind->name, setup->workers, cpus,
			cpus + MAX_EXTRA_SPINNERS);
	bound_starvation(run);
	return 0;
}

static int check_stall(struct setup *setup)
{
	const struct lock_kind *kind = lock_kinds[setup->lock];

	if (!LWSCALE_STALL_PPB(setup_get(setup, &param_stall)))
		return 0;
	if (setup->isolation != LWSCALE_ISOLATION_NONE)
		return setup_refuse(
			setup, -EINVAL,
			"stall deschedules holders, which isolation %s forbids; use isolation none",
			isolation_names[setup->isolation]);
	if (kind->flags & LWSCALE_LOCK_ATOMIC)
		return setup_refuse(
			setup, -EINVAL,
			"a holder of %s may not sleep; drop stall, or use another lock",
			kind->name);
	return 0;
}

int run_check_limits(struct run *run)
{
	struct setup *setup = &run->setup;
	u32 cpus = count_cpus(run);
	u64 limit = memory_limit();
	int err;

	if (!(host_traits.isolations & BIT(setup->isolation)))
		return setup_refuse(
			setup, -EOPNOTSUPP,
			"the %s back end has no isolation %s; use isolation none, or the kernel back end",
			host_traits.name, isolation_names[setup->isolation]);

	if (lock_kinds[setup->lock]->refusal)
		return setup_refuse(setup, -EOPNOTSUPP, "%s",
				    lock_kinds[setup->lock]->refusal);

	/* First, so that no product of these overflows. */
	if (setup->hold_ns > MAX_DRAIN_NS || setup->busy_ns > MAX_DRAIN_NS)
		return setup_refuse(
			setup, -EINVAL,
			"one operation could take %llu s, over the limit of 60",
			div_u64(setup->hold_ns + setup->busy_ns, NSEC_PER_SEC));
	err = check_stall(setup);
	if (err)
		return err;
	if (setup_has_windows(setup))
		err = check_windows(run, cpus);
	else
		err = check_free_running(run, cpus ?: host_nr_cpus());
	if (err)
		return err;

	if (run_memory(run) > limit)
		return setup_refuse(
			setup, -ENOMEM,
			"the run needs %llu MiB, over the limit of %llu MiB (half of what is available, at most 16 GiB); make its data smaller",
			run_memory(run) >> 20, limit >> 20);

	run->has_own_cpus = setup->workers <= (cpus ?: host_nr_cpus());
	run->privileged = setup->isolation != LWSCALE_ISOLATION_NONE ||
			  unpreempted_ns(setup) > MAX_UNPRIVILEGED_NS;
	return run->privileged ? check_privilege(setup->error) : 0;
}
