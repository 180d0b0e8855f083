/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Where lw-scale's readers go when a lock is hot.
 *
 * A domain has one pool: a table with a row for each thread, in cache lines of
 * that thread's own. A hot lock borrows a whole column. So the memory grows
 * with the domain, and not with the number of locks.
 */
#ifndef LWSCALE_LOCKS_LW_SCALE_POOL_H
#define LWSCALE_LOCKS_LW_SCALE_POOL_H

#include "host_locks.h"

#define POOL_COLUMNS 32

struct lw_scale;

struct pool_row {
	atomic_t slots[POOL_COLUMNS]; /* only the row's thread writes them */
} __aligned(PAD_BYTES);

struct pool {
	u32 columns;
	atomic_t free; /* a bit for each */
	/* Set by whoever cleared the bit. Locks live as long as their domain. */
	struct lw_scale *borrowers[POOL_COLUMNS];
} __aligned(PAD_BYTES);

static_assert(sizeof(struct pool_row) == PAD_BYTES);
static_assert(POOL_COLUMNS == 8 * sizeof(atomic_t));

void pool_init(struct pool *pool, u32 columns);
/* Returns a column, or -ENOSPC. */
int pool_borrow(struct pool *pool, struct lw_scale *lock);
void pool_give_back(struct pool *pool, u32 column);

#endif
