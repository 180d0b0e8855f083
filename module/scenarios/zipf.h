/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Picking one of N items, uniformly or by the user's Zipf bands, in constant
 * time. Walker's alias method picks the band: throw at one of equal columns,
 * each of which is split between its own band and one other.
 */
#ifndef LWSCALE_SCENARIOS_ZIPF_H
#define LWSCALE_SCENARIOS_ZIPF_H

#include "scenarios/setup.h"

struct zipf_column {
	u64 own; /* how much of the column, out of zipf->height */
	u32 first; /* the band's items */
	u32 count;
	u32 alias;
};

struct zipf {
	u32 items;
	u32 nr_columns; /* 0 if uniform */
	u32 height;
	struct zipf_column *columns;
};

extern const struct param param_zipf;

int zipf_plan(struct zipf *zipf, struct setup *setup, u32 items);
void zipf_init(struct zipf *zipf, const struct setup *setup);

/* Item 0 is the most popular. */
static inline u32 zipf_draw(const struct zipf *zipf, struct random *random)
{
	const struct zipf_column *column;

	if (!zipf->nr_columns)
		return random_below(random, zipf->items);
	column = &zipf->columns[random_below(random, zipf->nr_columns)];
	if (random_below(random, zipf->height) >= column->own)
		column = &zipf->columns[column->alias];
	return column->first + random_below(random, column->count);
}

#endif
