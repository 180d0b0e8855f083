// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Trying for an lw-scale lock, and undoing an attempt that failed. */
#include "locks/lw_scale/lw_scale.h"

void lw_scale_back_out(struct lw_scale *lock, struct lock_ctx *me, int place)
{
	struct lw_scale *other;

	stat_select(me, LWSCALE_SHARED);
	stat_add(me, COUNT_BACKOUTS, 1);
	lw_scale_release(lock, me, LWSCALE_SHARED, place);
	if (!place)
		return;
	/* If the column has changed hands, we were in another lock's way. */
	other = READ_ONCE(
		lw_scale_pool(me->domain)->borrowers[lw_scale_column(place)]);
	if (other && other != lock)
		lw_scale_wake_if_due(other, me);
}

int lw_scale_reopen(struct lw_scale *lock, struct lock_ctx *me, int gate)
{
	atomic_set_release(&lock->gate, lw_scale_next_gate(gate));
	lw_scale_wake_if_due(lock, me);
	return -EBUSY;
}

int lw_scale_take(struct lw_scale *lock, struct lock_ctx *me,
		  enum lwscale_mode mode)
{
	int gate;

	if (mode == LWSCALE_SHARED)
		return lw_scale_enter(lock, me);
	/* To close the gate in vain would turn readers away. */
	if (lw_scale_has_readers(lock, me->domain, atomic_read(&lock->gate)))
		return -EBUSY;
	gate = lw_scale_close(lock, me);
	if (gate < 0)
		return gate;
	if (lw_scale_has_readers(lock, me->domain, gate))
		return lw_scale_reopen(lock, me, gate);
	return lw_scale_next_gate(gate);
}

int lw_scale_try(void *memory, struct lock_ctx *me, enum lwscale_mode mode,
		 enum attempt attempt)
{
	struct lw_scale *lock = memory;
	int state = atomic_read(&lock->lw.state);
	int result;

	if (state & lw_scale_bar(mode))
		return -EBUSY;
	stat_select(me, mode);
	result = lw_scale_take(lock, me, mode);
	if (result >= 0)
		lw_count_overtake(me, mode, attempt, state);
	return result;
}

static void init_pool(void *pool)
{
	pool_init(pool, POOL_COLUMNS);
}

static void init_thread(struct lock_ctx *me)
{
	lw_scale_self(me)->row = &lw_scale_rows(me->domain)[me->number - 1];
}

const struct lock_kind lw_scale_kind = {
	.name = "lw-scale",
	.help = "readers of a hot lock get lines of their own, and waiters take turns",
	.flags = KIND_LWLOCK,
	.order = ORDER_CLAIM,
	.size = sizeof(struct lw_scale),
	.init = lw_init,
	.try_acquire = lw_scale_try,
	.watching = &lw_scale_watching,
	.init_thread = init_thread,
	.shared = {
		.head_size = sizeof(struct pool),
		.row_size = sizeof(struct pool_row),
		.row_name = "pool",
		.init_head = init_pool,
	},
};
