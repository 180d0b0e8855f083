// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "spreading.h"

static bool is_idle(const struct lw_scale *lock)
{
	return lock->lw.state.counter == SCALE_LEADERLESS &&
	       !lock->lw.queue.head && !lock->lw.queue.tail &&
	       !(lock->gate.counter & SCALE_CLOSED);
}

static bool agrees_with_pool(const struct lw_scale *lock,
			     const struct pool *pool)
{
	int place = lock->gate.counter & SCALE_PLACE;

	return place == (pool->borrowers[0] == lock ? SCALE_SPREAD : 0);
}

const char *check_idle_pool(const struct lock_domain *domain,
			    const struct lw_scale *lock,
			    const struct lw_scale *neighbour)
{
	const struct pool *pool = lw_scale_pool(domain);

	if (!is_idle(lock) || !is_idle(neighbour))
		return "the lock did not return to its first state";
	if (!agrees_with_pool(lock, pool) ||
	    !agrees_with_pool(neighbour, pool) ||
	    pool->free.counter != !pool->borrowers[0])
		return "a column was lost, or lent twice";
	for (u32 i = 0; i < domain->size; i++)
		if (lw_scale_rows(domain)[i].slots[0].counter)
			return "a reader left its mark in the pool";
	return NULL;
}
