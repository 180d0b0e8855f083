/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Spinning for a set time, since a pause takes from 1 to 50 ns by the CPU. */
#ifndef LWSCALE_LOCKS_BASE_SPIN_BUDGET_H
#define LWSCALE_LOCKS_BASE_SPIN_BUDGET_H

#include "locks/base/wait.h"

/* Pauses between two looks at the clock. */
#define SPIN_BUDGET_STEP 8

struct spin_budget {
	u64 began; /* a stamp */
	u32 ns;
	u32 pauses;
};

static inline struct spin_budget spin_budget_of(u32 ns)
{
	return (struct spin_budget){ .began = host_stamp(), .ns = ns };
}

/* With interrupts off the clock may stand still, so pauses use it up too. */
static inline bool spin_budget_lasts(const struct spin_budget *budget)
{
	return budget->pauses < budget->ns &&
	       host_ns_since(budget->began) < budget->ns;
}

static inline void spin_budget_spend(struct spin_budget *budget,
				     struct lock_ctx *me, u32 pauses)
{
	budget->pauses += pauses ?: 1;
	stat_add(me, COUNT_SPINS, pauses);
	preempt_point(me);
}

/* Waits a moment for @word to lose @bits. Returns whether to go on. */
static inline bool spin_budget_poll(struct spin_budget *budget,
				    struct lock_ctx *me, const atomic_t *word,
				    int bits)
{
	u32 pauses = host_poll(word, bits, SPIN_BUDGET_STEP);

	spin_budget_spend(budget, me, pauses);
	if (pauses < SPIN_BUDGET_STEP)
		return budget->pauses < budget->ns;
	return spin_budget_lasts(budget);
}

#endif
