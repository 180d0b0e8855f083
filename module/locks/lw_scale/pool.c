// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Lending the pool's columns. */
#include "locks/lw_scale/pool.h"

void pool_init(struct pool *pool, u32 columns)
{
	*pool = (struct pool){ .columns = columns };
	atomic_set(&pool->free, (int)(BIT_ULL(columns) - 1));
}

int pool_borrow(struct pool *pool, struct lw_scale *lock)
{
	int free = atomic_read(&pool->free);
	int column;

	while (free) {
		column = fls64((u32)free) - 1;
		/* Pairs with pool_give_back(), whose NULL must not land last. */
		if (atomic_try_cmpxchg(&pool->free, &free,
				       free & ~(int)BIT(column))) {
			WRITE_ONCE(pool->borrowers[column], lock);
			return column;
		}
	}
	return -ENOSPC;
}

void pool_give_back(struct pool *pool, u32 column)
{
	WRITE_ONCE(pool->borrowers[column], NULL);
	/* Pairs with the swap in pool_borrow(). */
	atomic_fetch_or((int)BIT(column), &pool->free);
}
