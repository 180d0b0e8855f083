/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The state of the execution in progress, which the checks look at. */
#ifndef LWSCALE_EXPLORER_CAST_H
#define LWSCALE_EXPLORER_CAST_H

#include "play.h"

/* What is known of a thread's current operation. Times are steps, or 0. */
struct turn {
	const struct op *op; /* NULL between operations */
	u32 started_at;
	u32 joined_at; /* a queue, for the first time */
	u32 slept_at;
	bool holding;
	bool served; /* it holds, or has held */
	bool opposed; /* it has overlapped one that could make it wait */
	/* For a queued writer, under +fair: */
	u32 door_holders; /* the threads that were under way when it slept */
	u32 door_shut_at;
	bool door_unknown;
};

struct player {
	struct stepped thread; /* first, for the cast back */
	struct locker locker;
	struct lock_stats stats[NR_MODES];
	struct turn turn;
};

struct cast {
	const struct program *program;
	struct player players[MAX_THREADS];
	u32 now;
};

/* order.c: before each step; when @who's operation ends; when it acquires. */
void order_observe(struct cast *cast);
void order_note_end(struct cast *cast, u32 who);
/* Returns the promise that this acquisition breaks, or NULL. */
const char *order_check(const struct cast *cast, u32 who);

#endif
