/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What one thread keeps to itself, and passes to every call on a lock as @me. */
#ifndef LWSCALE_LOCKS_BASE_CTX_H
#define LWSCALE_LOCKS_BASE_CTX_H

#include "locks/base/domain.h"
#include "stats/random.h"

#define KIND_STATE_BYTES 48

#ifdef LOCKS_WITHOUT_STATS
struct ctx_stats {
};
#else
#include "stats/counters.h"

struct ctx_stats {
	struct lock_stats *by_mode; /* of the class of locks in hand */
	struct lock_stats *selected; /* the one that a slow path adds to */
	/* In a joined warm-up, those of all classes, to be cleared at its end. */
	struct lock_stats *warmup;
	u32 nr_warmup;
	u64 backoff_ns;
	struct trace_worker trace;
};
#endif

/* Fault injection: a holder sleeps for @ns with this @chance. */
struct stall {
	u64 chance;
	u32 ns;
	u64 count;
};

struct lock_ctx {
	struct host_thread thread;
	struct lock_domain *domain;
	struct waiter *waiter;
	u16 number; /* from 1, so that 0 can end a queue */
	u16 held; /* locks that it holds while it waits for something */
	bool was_queued; /* set by each wait in a queue, for its caller to clear */
	u8 places_taken; /* see spinners.h */
	u32 spins_per_delay;
	/* These end its optional waits: */
	u64 deadline;
	atomic_t cancelled; /* by another thread */
	u64 closing_time; /* when the window is due to end */
	/* If set, called during a long spin, so that its run can end on time. */
	void (*check_time)(struct lock_ctx *me, u64 now);
	struct random random;
	struct stall stall;
	struct ctx_stats stats;
	u64 kind_state[MAX_LOCK_KINDS][KIND_STATE_BYTES / sizeof(u64)];
};

/* This thread's struct foo_thread, which the lock foo declares. It starts zeroed. */
#define thread_state(me, name)                                         \
	({                                                             \
		static_assert(sizeof(struct name##_thread) <=          \
			      KIND_STATE_BYTES);                       \
		(struct name##_thread *)(me)->kind_state[LOCK_##name]; \
	})

/* The value of the tunable at @index in the table of the lock @name. */
#define lock_tunable(me, name, index) \
	((me)->domain->tunables.values[LOCK_##name][index])

#endif
