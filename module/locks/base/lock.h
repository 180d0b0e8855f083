/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What every lock provides. A lock called foo has, in its header,
 *
 *	int foo_acquire(void *lock, struct lock_ctx *me, enum lwscale_mode mode);
 *	void foo_release(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
 *			 int token);
 *	extern const struct lock_kind foo_kind;
 *
 * and a line in each of list.h and all.h. Acquire returns a negative errno if
 * the thread gave up (see wait_check()). Otherwise it returns a token, which the
 * holder keeps and passes to release. docs/new-lock.md has the whole contract.
 */
#ifndef LWSCALE_LOCKS_BASE_LOCK_H
#define LWSCALE_LOCKS_BASE_LOCK_H

#include "locks/base/wait.h"
#include "param.h"

typedef int lock_acquire_fn(void *lock, struct lock_ctx *me,
			    enum lwscale_mode mode);
typedef void lock_release_fn(void *lock, struct lock_ctx *me,
			     enum lwscale_mode mode, int token);

#define KIND_MUTEX LWSCALE_LOCK_EXCLUDES
#define KIND_RW (LWSCALE_LOCK_EXCLUDES | LWSCALE_LOCK_SHARED)
#define KIND_LWLOCK (KIND_RW | LWSCALE_LOCK_LWLOCK)

/* Which attempt of a thread this is, for the locks that treat them differently. */
enum attempt {
	ATTEMPT_FIRST,
	ATTEMPT_QUEUED, /* it has just queued, and others were there */
	ATTEMPT_WOKEN, /* it has just queued, alone; or it has slept */
};

/* Like acquire, but -EBUSY instead of waiting for a holder. */
typedef int lock_try_fn(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
			enum attempt attempt);

/* From these, lwlock.c makes acquire-or-wait and the variable's operations. */
struct watch_ops {
	/* Optional, for acquire-or-wait: a Try that queues if it is -EBUSY. */
	int (*try_or_watch)(void *lock, struct lock_ctx *me,
			    enum lwscale_mode mode);
	/* Queue at the head, as one kept out of @mode. Returns an enum attempt. */
	int (*watch)(void *lock, struct lock_ctx *me, enum watch_kind watch,
		     enum lwscale_mode mode);
	/* Optional: in place of wait_for_wakeup(). */
	int (*sleep)(void *lock, struct lock_ctx *me);
	/* Leave again, whether or not a wake-up is on its way. */
	void (*unwatch)(void *lock, struct lock_ctx *me);
	/* By the exclusive holder: wake all who watch. */
	void (*notify)(void *lock, struct lock_ctx *me);
	/* 1, or 0 with the last exclusive holder's writes visible, or an error. */
	int (*is_exclusive)(void *lock, struct lock_ctx *me);
};

/* However this ends, the watcher has left the queue. */
static inline int watch_sleep(const struct watch_ops *ops, void *lock,
			      struct lock_ctx *me)
{
	int err = ops->sleep ? ops->sleep(lock, me) : wait_for_wakeup(me);

	if (err)
		ops->unwatch(lock, me);
	return err;
}

/* The order that a lock promises, which the explorer holds it to. */
enum lock_order {
	ORDER_NONE,
	ORDER_FAIR,
	ORDER_FIFO,
	ORDER_SPINNING, /* nobody overtakes one who spins for the lock */
	ORDER_CLAIM /* nobody overtakes a first waiter that sleeps and is overdue */
};

/* Memory that all locks of one kind in a domain share. It starts zeroed. */
struct kind_memory {
	/* Multiples of PAD_BYTES: one head, and a row for each thread. */
	u32 head_size;
	u32 row_size;
	const char *row_name; /* in the simulator's results */
};

struct lock_kind {
	const char *name;
	const char *help;
	const char *refusal; /* if timing it here would be unfair: why */
	u32 flags; /* LWSCALE_LOCK_* */
	enum lock_order order;
	u32 size;
	u32 size_per_thread; /* further bytes for each member of the domain */
	u32 max_count; /* if each takes memory that we cannot charge for */
	/* Both optional. The memory starts zeroed. */
	int (*init)(void *lock, const struct lock_domain *domain);
	void (*destroy)(void *lock);
	lock_try_fn *try_acquire; /* all of ours */
	const struct watch_ops *watching; /* all LWLocks */
	/* The rest is optional, and only for ours. */
	const struct param *tunables; /* see TUNABLES() and lock_tunable() */
	u32 nr_tunables;
	void (*init_thread)(struct lock_ctx *me); /* see thread_state() */
	struct kind_memory shared;
};

/* In a struct lock_kind, for its array of struct param. A long one does not compile. */
#define TUNABLES(table)                    \
	.tunables = (table),               \
	.nr_tunables = ARRAY_SIZE(table) + \
		       0 * sizeof(char[MAX_TUNABLES - (int)ARRAY_SIZE(table)])

static inline u32 lock_bytes(const struct lock_kind *kind, u32 threads)
{
	return kind->size + kind->size_per_thread * threads;
}

/* Whether its slow paths are ours, and so count and time their waits. */
static inline bool lock_is_ours(const struct lock_kind *kind)
{
	return (kind->flags & (LWSCALE_LOCK_EXCLUDES | LWSCALE_LOCK_RIVAL)) ==
	       LWSCALE_LOCK_EXCLUDES;
}

#endif
