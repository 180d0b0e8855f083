// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow paths of lw-cas+fair and lw-xadd+fair. */
#include "locks/lw_fair.h"

int lw_cas_fair_wait(struct lw *lock, struct lock_ctx *me,
		     enum lwscale_mode mode)
{
	return lw_wait(lock, me, mode, lw_cas_fair_try);
}

int lw_xadd_fair_wait(struct lw *lock, struct lock_ctx *me,
		      enum lwscale_mode mode)
{
	return lw_wait(lock, me, mode, lw_xadd_fair_try);
}

/*
 * Look first. Readers that keep trying, and never queue, could otherwise keep a
 * passing count in the word for ever, and the writer out.
 */
static int lw_xadd_fair_try_gently(void *memory, struct lock_ctx *me,
				   enum lwscale_mode mode, enum attempt attempt)
{
	struct lw *lock = memory;

	if (!lw_fair_admits(atomic_read(&lock->state), mode, attempt))
		return -EBUSY;
	return lw_xadd_fair_try(lock, me, mode, attempt);
}

const struct lock_kind lw_cas_fair_kind = {
	.name = "lw-cas+fair",
	.help = "lw-cas, whose readers yield to waiters once the first has left",
	.flags = KIND_LWLOCK,
	.order = ORDER_FAIR,
	.size = sizeof(struct lw),
	.init = lw_init,
	.try_acquire = lw_cas_fair_try,
	.watching = &lw_watching,
};

const struct lock_kind lw_xadd_fair_kind = {
	.name = "lw-xadd+fair",
	.help = "lw-xadd, whose readers yield to waiters once the first has left",
	.flags = KIND_LWLOCK,
	.order = ORDER_FAIR,
	.size = sizeof(struct lw),
	.init = lw_init,
	.try_acquire = lw_xadd_fair_try_gently,
	.watching = &lw_watching,
};
