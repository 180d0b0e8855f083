/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A table and its B-tree, shaped like pgbench's accounts, as page numbers. The
 * root is page 0, then come the other levels, and then the heap.
 */
#ifndef LWSCALE_SCENARIOS_TABLE_H
#define LWSCALE_SCENARIOS_TABLE_H

#include "scenarios/bufpool.h"
#include "scenarios/zipf.h"

/* Of the index, so a descent visits one more. */
#define MAX_LEVELS 4
#define KEYS_PER_LEAF 366

struct table {
	u32 levels; /* 3 or 4 */
	u32 first[MAX_LEVELS + 1]; /* each level's first page, then the heap's */
	u32 span[MAX_LEVELS]; /* heap pages under one page of each level */
	struct zipf heap;
};

int table_plan(struct table *table, struct setup *setup, u32 pages);
/* Also warms @pool. */
int table_init(struct table *table, struct bufpool *pool,
	       const struct setup *setup);

/* Picks a heap page, by its rank. */
static inline u32 table_pick(const struct table *table, struct worker *worker)
{
	return zipf_draw(&table->heap, &worker->random);
}

/* Visits the index down to that page. May be ABANDONED. */
int table_descend(const struct table *table, const struct bufpool *pool,
		  struct worker *worker, u32 rank, u32 *heap_page);

#endif
