/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Which buffer has a page: a chained hash table with an entry for each buffer.
 * A bucket belongs to one partition, whose lock covers its chain.
 *
 * Someone's own lock may be broken, and then so are the chains. Every walk is
 * therefore bounded, and every link is a valid index whatever the races.
 */
#ifndef LWSCALE_SCENARIOS_PAGEMAP_H
#define LWSCALE_SCENARIOS_PAGEMAP_H

#include "scenarios/setup.h"

#define NO_BUFFER U32_MAX

struct pagemap {
	u32 *buckets; /* links: 1 + a buffer, or 0 */
	struct map_entry *entries;
	u32 hash_shift;
	u32 partitions;
};

void pagemap_plan(struct pagemap *map, struct setup *setup, u32 buffers,
		  u32 partitions);
u32 pagemap_partition(const struct pagemap *map, u32 page);
u32 pagemap_find(const struct pagemap *map, u32 page);
void pagemap_insert(const struct pagemap *map, u32 page, u32 buffer);
/* False if it was not there. */
bool pagemap_remove(const struct pagemap *map, u32 page, u32 buffer);

#endif
