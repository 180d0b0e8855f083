// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow path of lw-cas+spin. */
#include "locks/list.h"
#include "locks/lw_cas_spin.h"

enum {
	SPINS
};

static const struct param tunables[] = {
	[SPINS] = {
		.name = "spins",
		.help = "how often a waiter looks at the lock again before it queues",
		.type = LWSCALE_PARAM_COUNT,
		.max = 1000,
		.initial = 30,
	},
};

/* Returns whether it got the lock. */
static bool spin(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	u32 left = lock_tunable(me, lw_cas_spin, SPINS);
	u32 pauses;

	while (left) {
		pauses = host_poll(&lock->state, lw_conflicts(mode), left);
		stat_add(me, COUNT_SPINS, pauses);
		if (pauses == left)
			break;
		preempt_point(me);
		if (!lw_cas_try(lock, me, mode, ATTEMPT_FIRST))
			return true;
		left -= pauses + 1;
	}
	return false;
}

int lw_cas_spin_wait(struct lw *lock, struct lock_ctx *me,
		     enum lwscale_mode mode)
{
	u64 began = stat_begin_wait(me, lock, mode);
	int err = 0;

	if (!spin(lock, me, mode))
		err = lw_queue_and_retry(lock, me, mode, lw_cas_try);
	return stat_end_wait(me, began, err);
}

const struct lock_kind lw_cas_spin_kind = {
	.name = "lw-cas+spin",
	.help = "lw-cas, whose waiters spin for a while before they queue",
	.flags = KIND_LWLOCK,
	.size = sizeof(struct lw),
	.init = lw_init,
	.try_acquire = lw_cas_try,
	.watching = &lw_watching,
	TUNABLES(tunables),
};
