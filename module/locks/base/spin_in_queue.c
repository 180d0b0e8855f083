// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/base/spin_in_queue.h"

/* Between two looks at the run's state and the clock. */
#define PAUSES_A_ROUND 1000
/* Naps delay each turn. Any sooner, and a long queue's delays would keep it napping. */
#define NAPS_AFTER_NS (50 * NSEC_PER_MSEC)
#define NAP_SHIFT 10
#define MAX_NAP_NS NSEC_PER_MSEC

static int end_round(struct queue_spin *spin, struct lock_ctx *me)
{
	int err = wait_check(me, spin->optional);
	u64 now, nap;

	if (err || me->domain->polls)
		return err;
	preempt_point(me);
	now = host_clock();
	if (spin->optional && now >= me->deadline)
		return -ETIMEDOUT;
	if (me->check_time)
		me->check_time(me, now);
	spin->since = spin->since ?: now;
	if (now < spin->since + NAPS_AFTER_NS)
		return 0;
	nap = min_t(u64, (now - spin->since) >> NAP_SHIFT, MAX_NAP_NS);
	spin->naps = true;
	stat_sleep(me, nap);
	return sleep_for(me, nap, RUN_ABORTED, spin->optional);
}

int spin_in_queue(struct queue_spin *spin, struct lock_ctx *me,
		  const atomic_t *word, int value)
{
	u32 limit = spin->naps ? 1 : PAUSES_A_ROUND - spin->pauses;
	u32 pauses = host_spin_while(word, value, limit);

	stat_add(me, COUNT_SPINS, pauses);
	if (pauses < limit) {
		spin->pauses += pauses;
		return 0;
	}
	spin->pauses = 0;
	return end_round(spin, me);
}
