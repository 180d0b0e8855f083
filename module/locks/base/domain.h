/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A lock domain is all the threads that can contend for the same locks. This is
 * what they share. What each keeps to itself is in ctx.h.
 */
#ifndef LWSCALE_LOCKS_BASE_DOMAIN_H
#define LWSCALE_LOCKS_BASE_DOMAIN_H

#include "host_locks.h"

/* There is room for so many of our own kinds of lock, each with so many tunables. */
#define MAX_LOCK_KINDS 24
#define MAX_TUNABLES 8

/* A run's state only advances, except that it starts again for each window. */
enum run_state {
	RUN_WARMING_UP = -1, /* running, as far as the locks are concerned */
	RUN_RUNNING,
	RUN_STOPPING, /* start nothing new, but finish what is begun */
	RUN_ABORTED, /* also stop waiting, and leave the locks sound */
	RUN_STUCK, /* a lock is broken: get out, and never mind its state */
};

/* What a waiter that does not want the lock itself is waiting for. */
enum watch_kind {
	WATCH_NOTHING, /* it does want it */
	WATCH_FREE,
	WATCH_VARIABLE, /* an update, or the exclusive holder's release */
};

/*
 * A thread as others link it into queues and wake it, like PostgreSQL's PGPROC.
 * Waiters live as long as their domain, so a waker may go on using one whose
 * thread has already seen the flag, returned and exited.
 */
struct waiter {
	/* Set by its owner on queueing; cleared by the waker, last of all. */
	atomic_t waiting;
	/* Under the queue's lock; once detached, the waker's alone. */
	u16 next;
	u16 prev;
	u8 mode;
	u8 watch;
	bool queued;
	/* For the kind of lock that it queues at, which sets it on joining. */
	u32 kind_state;
	atomic_t spinning; /* see spinners.h */
	struct host_event event;
} __aligned(PAD_BYTES);

/* By enum lock_id, and then in the order of that kind's table. */
struct lock_tunables {
	u64 values[MAX_LOCK_KINDS][MAX_TUNABLES];
};

struct lock_domain {
	atomic_t run_state;
	u32 size;
	struct waiter *waiters;
	bool polls; /* nobody may sleep */
	atomic64_t warmup_end; /* 0 until the state leaves RUN_WARMING_UP */
	/* See struct kind_memory. */
	void *kind_heads[MAX_LOCK_KINDS];
	void *kind_rows[MAX_LOCK_KINDS];
	struct lock_tunables tunables;
} __aligned(PAD_BYTES);

/* Returns whether it was this call that advanced the state. */
bool domain_advance(struct lock_domain *domain, enum run_state run_state);
/* Makes every sleeper look at the run's state. */
void domain_wake_all(struct lock_domain *domain);

static inline enum run_state domain_state(const struct lock_domain *domain)
{
	int run_state = atomic_read(&domain->run_state);

	return run_state == RUN_WARMING_UP ? RUN_RUNNING : run_state;
}

static inline struct waiter *domain_waiter(const struct lock_domain *domain,
					   u16 number)
{
	return &domain->waiters[number - 1];
}

#endif
