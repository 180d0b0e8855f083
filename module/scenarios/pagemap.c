// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scenarios/pagemap.h"

/* With a bucket for every entry, no sound chain comes near this. */
#define MAX_CHAIN 256

struct map_entry {
	u32 page;
	u32 next;
};

void pagemap_plan(struct pagemap *map, struct setup *setup, u32 buffers,
		  u32 partitions)
{
	u32 bits = fls64(max_t(u32, buffers, partitions) - 1);

	map->hash_shift = 32 - bits;
	map->partitions = partitions;
	setup_reserve(setup, "buckets", (void **)&map->buckets,
		      (u64)sizeof(*map->buckets) << bits);
	setup_reserve(setup, "entries", (void **)&map->entries,
		      (u64)buffers * sizeof(*map->entries));
}

/* Multiplying alone would spread consecutive pages unnaturally well. */
static u32 bucket_of(const struct pagemap *map, u32 page)
{
	u32 hash = (page + 1) * 2654435761U;

	return (hash ^ hash >> 15) * 2654435761U >> map->hash_shift;
}

u32 pagemap_partition(const struct pagemap *map, u32 page)
{
	return bucket_of(map, page) % map->partitions;
}

/* Returns the buffer, and in @link where the link to it is. */
static u32 pagemap_search(const struct pagemap *map, u32 page, u32 **link)
{
	u32 steps, next;

	*link = &map->buckets[bucket_of(map, page)];
	for (steps = 0; steps < MAX_CHAIN; steps++) {
		next = READ_ONCE(**link);
		if (!next)
			break;
		if (READ_ONCE(map->entries[next - 1].page) == page)
			return next - 1;
		*link = &map->entries[next - 1].next;
	}
	return NO_BUFFER;
}

u32 pagemap_find(const struct pagemap *map, u32 page)
{
	u32 *link;

	return pagemap_search(map, page, &link);
}

void pagemap_insert(const struct pagemap *map, u32 page, u32 buffer)
{
	u32 *head = &map->buckets[bucket_of(map, page)];

	WRITE_ONCE(map->entries[buffer].page, page);
	WRITE_ONCE(map->entries[buffer].next, READ_ONCE(*head));
	WRITE_ONCE(*head, buffer + 1);
}

bool pagemap_remove(const struct pagemap *map, u32 page, u32 buffer)
{
	u32 *link;

	if (pagemap_search(map, page, &link) != buffer)
		return false;
	WRITE_ONCE(*link, READ_ONCE(map->entries[buffer].next));
	return true;
}
