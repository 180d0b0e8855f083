// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scenarios/table.h"

/* A leaf has 366 keys and a heap page 61 rows; an inner page has 286 links. */
#define HEAP_PAGES_PER_LEAF 6
#define FANOUT 286

int table_plan(struct table *table, struct setup *setup, u32 pages)
{
	u32 leaves = DIV_ROUND_UP(pages, HEAP_PAGES_PER_LEAF + 1);
	u32 span = HEAP_PAGES_PER_LEAF, level;

	table->levels = leaves > FANOUT * FANOUT ? 4 : 3;
	for (level = table->levels - 1; level; level--, span *= FANOUT)
		table->span[level] = span;
	table->span[0] = U32_MAX;
	for (level = 0; level < table->levels; level++)
		table->first[level + 1] =
			table->first[level] + 1 +
			(leaves * HEAP_PAGES_PER_LEAF - 1) / table->span[level];
	return zipf_plan(&table->heap, setup,
			 pages - table->first[table->levels]);
}

int table_descend(const struct table *table, const struct bufpool *pool,
		  struct worker *worker, u32 *heap_page)
{
	u32 rank = zipf_draw(&table->heap, &worker->random);
	int err = 0;
	u32 level;

	for (level = 0; level < table->levels && !err; level++)
		err = bufpool_visit(pool, worker,
				    table->first[level] +
					    rank / table->span[level],
				    LWSCALE_SHARED);
	*heap_page = table->first[table->levels] + rank;
	return err;
}
