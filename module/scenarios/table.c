// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scenarios/table.h"

/* A heap page has 61 rows, and an inner page 286 links. */
#define HEAP_PAGES_PER_LEAF (KEYS_PER_LEAF / 61)
#define FANOUT 286
/* For each buffer. A steep Zipf might never fill the pool by itself. */
#define WARMING_DRAWS 2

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

/* The heap counts as the last level. */
static u32 page_at(const struct table *table, u32 level, u32 rank)
{
	return table->first[level] +
	       (level == table->levels ? rank : rank / table->span[level]);
}

/*
 * A pool that has been running holds the pages that were used last, and that is
 * what drawing descents until it is full gives. Any other start would make the
 * hit ratio depend on how many transactions a lock gets through.
 */
int table_init(struct table *table, struct bufpool *pool,
	       const struct setup *setup)
{
	u32 buffers = pool->headers.count, level, rank, page;
	bool fits = buffers == page_at(table, table->levels, table->heap.items);
	u64 draws = fits ? 0 : (u64)WARMING_DRAWS * buffers;
	struct random random;

	zipf_init(&table->heap, setup);
	random_seed(&random, setup->seed, U32_MAX);
	for (; draws && pool->loaded < buffers; draws--) {
		if (yield_now_and_then(draws))
			return -EINTR;
		rank = zipf_draw(&table->heap, &random);
		for (level = 0; level <= table->levels; level++)
			bufpool_preload(pool, page_at(table, level, rank));
	}
	for (page = 0; pool->loaded < buffers; page++) {
		if (yield_now_and_then(page))
			return -EINTR;
		bufpool_preload(pool, page);
	}
	return 0;
}

int table_descend(const struct table *table, const struct bufpool *pool,
		  struct worker *worker, u32 rank, u32 *heap_page)
{
	int err = 0;
	u32 level;

	for (level = 0; level < table->levels && !err; level++)
		err = bufpool_visit(pool, worker, page_at(table, level, rank),
				    LWSCALE_SHARED);
	*heap_page = page_at(table, table->levels, rank);
	return err;
}
