// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/base/stat.h"

void stat_init(struct lock_ctx *me, struct lock_stats *by_mode)
{
	me->stats.by_mode = by_mode;
	me->stats.trace.index = me->number - 1;
	stat_select(me, LWSCALE_SHARED);
}

u64 stat_start_timing(struct lock_ctx *me, const void *lock,
		      enum lwscale_mode mode)
{
	me->stats.trace.lock = lock;
	host_trace_wait_start(&me->stats.trace, mode);
	stat_select(me, mode);
	return host_stamp();
}

void stat_end_warmup(struct lock_ctx *me)
{
	struct lock_stats *stats = me->stats.warmup;

	for (; me->stats.nr_warmup; me->stats.nr_warmup--, stats++)
		memset(stats->count, 0, sizeof(stats->count));
	me->stats.trace.measured = true;
}

/*
 * A wait that began in the warm-up counts from the end of that. Dropping it
 * would hide a worker who starved throughout.
 */
static bool wait_counts(struct lock_ctx *me, u64 *ns)
{
	u64 ended;

	if (likely(!me->stats.nr_warmup))
		return true;
	ended = atomic64_read(&me->domain->warmup_end);
	if (!ended)
		return false;
	stat_end_warmup(me);
	*ns = min_t(u64, *ns, host_clock() - ended);
	return true;
}

void stat_record_wait(struct lock_ctx *me, u64 ns, int error)
{
	if (wait_counts(me, &ns)) {
		stat_add(me, COUNT_CONTENDED, 1);
		stat_add(me, COUNT_WAIT_NS, ns);
		histogram_add(&me->stats.selected->waits, ns);
		me->stats.selected->count[COUNT_MAX_WAIT_NS] =
			me->stats.selected->waits.max;
		if (domain_state(me->domain) != RUN_RUNNING || error)
			stat_add(me, COUNT_CUT_SHORT, 1);
	}
	host_trace_wait_end(&me->stats.trace, ns, error);
}

int stat_end_release_wait(struct lock_ctx *me, u64 began, int result)
{
	u64 ns = host_ns_since(began);

	if (wait_counts(me, &ns))
		stat_add(me, COUNT_RELEASE_WAIT_NS, ns);
	return result;
}

void stat_sleep(struct lock_ctx *me, u32 backoff_ns)
{
	stat_add(me, COUNT_SLEEPS, 1);
	me->stats.backoff_ns += backoff_ns;
	host_trace_sleep(&me->stats.trace, backoff_ns);
}

void stat_wake(struct lock_ctx *me, const struct waiter *waiter)
{
	stat_add(me, COUNT_WAKEUPS, 1);
	host_trace_wake(&me->stats.trace, waiter - me->domain->waiters);
}
