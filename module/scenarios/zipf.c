// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Building the alias table, in integers. */
#include "scenarios/zipf.h"

#define MAX_WEIGHT BIT_ULL(52)

static_assert(U64_MAX / MAX_WEIGHT >= LWSCALE_MAX_BANDS);

const struct param param_zipf = {
	.name = "zipf",
	.help = "pick rank k with weight k^-S; 0 is uniform",
	.type = LWSCALE_PARAM_ZIPF,
	.max = 10 * PPM,
};

/* The weight of a band of which only @left ranks are wanted. */
static u64 weight_of(const struct lwscale_band *band, u32 left)
{
	if (left >= band->ranks)
		return band->weight;
	return div_u64(band->weight, band->ranks) * left;
}

int zipf_plan(struct zipf *zipf, struct setup *setup, u32 items)
{
	const struct lwscale_band *band;
	u32 left = items;
	u64 total = 0;

	zipf->items = items;
	if (!setup_get(setup, &param_zipf))
		return 0;
	while (left && zipf->nr_columns < setup->nr_bands) {
		band = &setup->bands[zipf->nr_columns++];
		if (!band->ranks || band->pad || band->weight >= MAX_WEIGHT)
			break;
		total += weight_of(band, left);
		left -= min_t(u32, left, band->ranks);
	}
	if (left || !total)
		return setup_refuse(
			setup, -EINVAL,
			"the zipf bands must cover %u ranks, with some weight; see struct lwscale_band",
			items);
	setup_reserve(setup, "zipf", (void **)&zipf->columns,
		      zipf->nr_columns * sizeof(*zipf->columns));
	return 0;
}

/* Scales the weights so that their mean is the height, exactly. */
static void fill_columns(struct zipf *zipf, const struct lwscale_band *bands)
{
	struct zipf_column *columns = zipf->columns;
	u32 i, first = 0, shift;
	u64 total = 0;

	for (i = 0; i < zipf->nr_columns; i++) {
		columns[i].first = first;
		columns[i].count =
			min_t(u32, bands[i].ranks, zipf->items - first);
		columns[i].own = weight_of(&bands[i], columns[i].count);
		first += columns[i].count;
		total += columns[i].own;
	}
	shift = fls64(total >> 32);
	for (i = 0; i < zipf->nr_columns; i++) {
		columns[i].own >>= shift;
		zipf->height += columns[i].own;
		columns[i].own *= zipf->nr_columns;
	}
}

void zipf_init(struct zipf *zipf, const struct setup *setup)
{
	struct zipf_column *columns = zipf->columns;
	u32 scan, tall = 0, low;

	if (!zipf->nr_columns)
		return;
	fill_columns(zipf, setup->bands);
	/*
	 * Top up each low column from a tall one, of which there must be one.
	 * If that leaves the donor low behind the scan, it is topped up next.
	 */
	for (scan = 0; scan < zipf->nr_columns; scan++) {
		low = scan;
		while (low <= scan && columns[low].own < zipf->height) {
			while (columns[tall].own <= zipf->height)
				tall++;
			columns[low].alias = tall;
			columns[tall].own -= zipf->height - columns[low].own;
			low = tall;
		}
	}
}
