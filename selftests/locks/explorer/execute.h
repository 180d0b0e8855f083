/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One execution of a small program on one lock, with every check. */
#ifndef LWSCALE_EXPLORER_EXECUTE_H
#define LWSCALE_EXPLORER_EXECUTE_H

#include "locks/lwlock.h"
#include "locks/setup.h"
#include "weak_memory.h"

#define MAX_OPS 4
#define MAX_STEPS 50000

enum action {
	ACQUIRE,
	TRY,
	ACQUIRE_OR_WAIT,
	WAIT_FOR_VARIABLE,
	UPDATE_VARIABLE
};

enum give_up {
	NEVER,
	DEADLINE,
	KILLED
};

/* If it gets the lock, it holds it for a step and releases it. */
struct op {
	const char *name;
	enum action action;
	enum lwscale_mode mode;
	enum give_up give_up;
	bool nests; /* it asks again while it holds */
	/* For lw-scale: */
	bool changes_mode; /* a reader spreads the lock, and a writer gathers it */
	bool on_neighbour; /* a second lock, with which it shares a column */
};

/* Those that every lock has come first. */
extern const struct op ops[];
u32 nr_ops_of(enum lock_id lock);

struct program {
	enum lock_id lock;
	struct lock_tunables tunables;
	u32 threads;
	bool polls; /* as under preempt and irq, where nothing is timed or killed */
	bool starts_spread; /* for lw-scale */
	const struct op *ops[MAX_THREADS][MAX_OPS + 1]; /* each ends in NULL */
};

/* Where a schedule can branch. The bits are threads, or else the outcomes of an access. */
struct fork {
	u32 step;
	bool of_access; /* then @running is the ordinary outcome */
	u32 enabled;
	u32 running; /* the one that would go on unless preempted, or 0 */
};

/* Returns the number of a bit. One that is not enabled stops the execution. */
typedef u32 picker_fn(const struct fork *fork);

struct outcome {
	const char *fault; /* NULL if all was well */
	u32 steps;
	u8 schedule[MAX_STEPS]; /* a thread, or MAX_THREADS and an outcome */
};

/* The result lasts until the next call. */
const struct outcome *execute(const struct program *program, picker_fn *pick);

#endif
