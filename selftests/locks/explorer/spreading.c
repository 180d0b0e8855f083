// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "spreading.h"

void *neighbour_of(void *first)
{
	static size_t offset = LOCK_ROOM;

	while (lw_scale_column(first + offset, first))
		offset += PAD_BYTES;
	return first + offset;
}

/* As the first lock of its domain, it has column 0. */
void start_spread(const struct lock_domain *domain, struct lw_scale *lock)
{
	struct scale_columns *columns = domain->kind_heads[LOCK_lw_scale];

	columns->borrowers[0] = lock;
	columns->borrowed[0].counter = 1;
	columns->in_use.counter = 1;
	lock->handoff.lw.state.counter |= SCALE_SPREAD;
	lock->heat.counter =
		100; /* for a few writes, and less than one eviction */
}

/* The count of writes stays, and so may two hints: the last spinner's place, and URGENT. */
const char *check_idle_handoff(const struct lw_handoff *lock)
{
	if ((lock->lw.state.counter & ~(HANDOFF_WRITES | HANDOFF_URGENT |
					SCALE_SPREAD)) != LW_RELEASE_OK ||
	    lock->lw.queue.head || lock->lw.queue.tail)
		return "the lock did not return to its first state";
	return NULL;
}

static bool agrees(const struct lw_scale *lock,
		   const struct scale_columns *columns)
{
	return !!(lock->handoff.lw.state.counter & SCALE_SPREAD) ==
	       (columns->borrowers[0] == lock);
}

const char *check_idle_columns(const struct lock_domain *domain,
			       const struct lw_scale *lock,
			       const struct lw_scale *neighbour)
{
	const struct scale_columns *columns = domain->kind_heads[LOCK_lw_scale];
	const struct scale_row *rows = domain->kind_rows[LOCK_lw_scale];

	if (!agrees(lock, columns) || !agrees(neighbour, columns) ||
	    columns->borrowed[0].counter != !!columns->borrowers[0] ||
	    columns->in_use.counter != !!columns->borrowers[0])
		return "a column was lost, or lent twice";
	for (u32 i = 0; i < domain->size; i++)
		if (rows[i].slots[0].counter)
			return "a reader left its slot set";
	return check_idle_handoff(&lock->handoff) ?:
		       check_idle_handoff(&neighbour->handoff);
}
