// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "engine/totals.h"

static atomic64_t totals[NR_LOCKS][NR_MODES][NR_LOCK_COUNTERS];

static bool is_maximum(enum counter which)
{
	return counter_infos[which].type == LWSCALE_COUNTER_MAX;
}

static void raise_to(atomic64_t *total, s64 value)
{
	s64 old = atomic64_read(total);

	while (old < value && !atomic64_try_cmpxchg(total, &old, value))
		;
}

static void add_mode(atomic64_t *total, struct lock_stats *stats)
{
	int i;

	for (i = 0; i < NR_LOCK_COUNTERS; i++) {
		if (stats->count[i] == stats->published[i])
			continue;
		if (is_maximum(i))
			raise_to(&total[i], stats->count[i]);
		else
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
	u64 shared = atomic64_read(&totals[lock][LWSCALE_SHARED][counter]);
	u64 exclusive =
		atomic64_read(&totals[lock][LWSCALE_EXCLUSIVE][counter]);

	if (mode != LWSCALE_ALL)
		return mode == LWSCALE_SHARED ? shared : exclusive;
	return is_maximum(counter) ? max_t(u64, shared, exclusive) :
				     shared + exclusive;
}
