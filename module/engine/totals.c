// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "engine/totals.h"

static atomic64_t totals[NR_LOCKS][NR_MODES][NR_LOCK_COUNTERS];

static void add_mode(atomic64_t *total, struct lock_stats *stats)
{
	int i;

	for (i = 0; i < NR_LOCK_COUNTERS; i++) {
		if (stats->count[i] != stats->published[i])
			atomic64_add(stats->count[i] - stats->published[i],
				     &total[i]);
		stats->published[i] = stats->count[i];
	}
}

void totals_add(enum lock_id lock, struct lock_stats stats[NR_MODES])
{
	int mode;

	for (mode = 0; mode < NR_MODES; mode++)
		add_mode(totals[lock][mode], &stats[mode]);
}

u64 totals_read(enum lock_id lock, u32 mode, enum counter counter)
{
	if (mode != LWSCALE_ALL)
		return atomic64_read(&totals[lock][mode][counter]);
	return atomic64_read(&totals[lock][LWSCALE_SHARED][counter]) +
	       atomic64_read(&totals[lock][LWSCALE_EXCLUSIVE][counter]);
}
