/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Spinning for a set time, since a pause takes from 1 to 50 ns by the CPU. */
#ifndef LWSCALE_LOCKS_PATIENCE_H
#define LWSCALE_LOCKS_PATIENCE_H

#include "locks/locker.h"

/* Pauses between two looks at the clock. */
#define PATIENCE_STEP 8

struct patience {
	u64 began; /* a stamp */
	u32 ns;
	u32 pauses;
};

static inline struct patience patience_for(u32 ns)
{
	return (struct patience){ .began = host_stamp(), .ns = ns };
}

/* With interrupts off the clock may stand still, so pauses use it up too. */
static inline bool patience_lasts(const struct patience *patience)
{
	return patience->pauses < patience->ns &&
	       host_ns_since(patience->began) < patience->ns;
}

static inline void patience_spend(struct patience *patience, struct locker *me,
				  u32 pauses)
{
	patience->pauses += pauses ?: 1;
	locker_count(me, COUNT_SPINS, pauses);
	locker_preempt_point(me);
}

/* Uses up the rest, and touches no shared memory. */
static inline void patience_sit_out(struct patience *patience,
				    struct locker *me)
{
	do {
		host_pause(PATIENCE_STEP);
		patience_spend(patience, me, PATIENCE_STEP);
	} while (patience_lasts(patience));
}

static inline void patience_idle(struct locker *me, u32 ns)
{
	struct patience patience = patience_for(ns);

	patience_sit_out(&patience, me);
}

/* Waits a moment for @word to lose @bits. Returns whether to go on. */
static inline bool patience_poll(struct patience *patience, struct locker *me,
				 const atomic_t *word, int bits)
{
	u32 pauses = host_poll(word, bits, PATIENCE_STEP);

	patience_spend(patience, me, pauses);
	if (pauses < PATIENCE_STEP)
		return patience->pauses < patience->ns;
	return patience_lasts(patience);
}

#endif
