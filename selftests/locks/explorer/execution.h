/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The state of the execution in progress, which the checks look at. */
#ifndef LWSCALE_EXPLORER_EXECUTION_H
#define LWSCALE_EXPLORER_EXECUTION_H

#include "execute.h"

#define LOCK_ROOM 16384

/* What is known of a thread's current operation. Times are steps, or 0. */
struct op_state {
	const struct op *op; /* NULL between operations */
	u32 started_at;
	u32 joined_at; /* a queue, for the first time */
	u32 slept_at;
	u32 spun_at; /* in a spinlock's queue */
	bool holding;
	bool served; /* it holds, or has held */
	bool opposed; /* it has overlapped one that could make it wait */
	/* For a queued writer, under +fair: */
	u32 early_readers; /* the threads that were under way when it slept */
	u32 fair_since;
	bool fair_unknown;
};

struct test_thread {
	struct stepped stepped; /* first, for the cast back */
	struct lock_ctx ctx;
	struct lock_stats stats[NR_MODES];
	struct op_state state;
	bool gave_up; /* in an earlier operation */
};

struct execution {
	const struct program *program;
	struct test_thread threads[MAX_THREADS];
	u32 now;
};

static inline bool spins_in_queue(const struct stepped *stepped)
{
	return stepped->step == STEP_POLL && stepped->for_change;
}

/* order.c: before each step; when @who's operation ends; when it acquires. */
void order_observe(struct execution *execution);
void order_op_ended(struct execution *execution, u32 who);
/* Returns the promise that this acquisition breaks, or NULL. */
const char *order_check(const struct execution *execution, u32 who);

#endif
