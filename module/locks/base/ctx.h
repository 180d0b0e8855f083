/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Those who take locks.
 *
 * A lock domain is all the threads that can contend for the same locks. Each has
 * a waiter, which others link into queues and wake, and a locker, which is
 * private and holds its statistics and its rules for waiting.
 */
#ifndef LWSCALE_LOCKS_BASE_CTX_H
#define LWSCALE_LOCKS_BASE_CTX_H

#include "locks/lw_scale/pool.h"
#include "stats/counters.h"
#include "stats/random.h"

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
	/* For lw-scale: */
	bool follows; /* it may be woken along with a leader */
	bool leads;
	struct host_event event;
} __aligned(PAD_BYTES);

struct lock_domain {
	atomic_t run_state;
	u32 size;
	struct waiter *waiters;
	struct pool_row *rows;
	bool polls; /* nobody may sleep */
	atomic64_t warmup_end; /* 0 until the state leaves RUN_WARMING_UP */
	struct pool pool;
} __aligned(PAD_BYTES);

struct lock_ctx {
	struct host_thread thread;
	struct lock_domain *domain;
	struct waiter *waiter;
	struct pool_row *row;
	u16 number; /* from 1, so that 0 can end a queue */
	u16 held; /* locks that it holds while it waits for something */
	u16 watched_part; /* of an lw-split: the one that refused a Try */
	bool was_queued; /* set by each wait in a queue, for its caller to clear */
	u32 spins_per_delay;
	/* For lw-scale: */
	int reads_to_sample;
	u64 turn_began; /* a stamp, like the next */
	u64 wait_began;
	/* These end its optional waits: */
	u64 deadline;
	atomic_t cancelled; /* by another thread */
	/* The class in hand, by mode, and where a slow path is counting. */
	struct lock_stats *stats;
	struct lock_stats *tally;
	/* In a joined warm-up, all its statistics, to be cleared at the end. */
	struct lock_stats *warmup_stats;
	u32 nr_warmup_stats;
	u64 stall_chance;
	u32 stall_ns;
	u64 stalls;
	u64 backoff_ns;
	u64 closing_time; /* when the window is due to end */
	struct random random;
	struct trace_worker trace;
};

/* A waiter and a row of the pool, for each member. */
#define DOMAIN_BYTES(size) \
	((size_t)(size) * (sizeof(struct waiter) + sizeof(struct pool_row)))

/* In zeroed @memory of DOMAIN_BYTES(), which starts with the waiters. */
void domain_init(struct lock_domain *domain, void *memory, u32 size,
		 bool polls);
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

/* @stats has one for each mode. */
void lock_ctx_init(struct lock_ctx *me, struct lock_domain *domain, u32 index,
		   struct lock_stats *stats, u64 seed);

/* Clears the warm-up's counts, unless that is done. */
void stat_end_warmup(struct lock_ctx *me);

/* Every slow path starts by saying whose account it runs on. */
static inline void stat_select(struct lock_ctx *me, enum lwscale_mode mode)
{
	me->tally = &me->stats[mode];
}

static inline void stat_add(struct lock_ctx *me, enum counter what, u64 n)
{
	me->tally->count[what] += n;
}

/* The same from a fast path, where it should be rare. */
static inline void stat_inc(struct lock_ctx *me, enum lwscale_mode mode,
			    enum counter what)
{
	me->stats[mode].count[what]++;
}

u64 stat_start_timing(struct lock_ctx *me, const void *lock,
		      enum lwscale_mode mode);
void stat_record_wait(struct lock_ctx *me, u64 ns, int error);

/*
 * These two bracket an acquisition that left the fast path. Call both from one
 * function: perf lock pairs a wait's two events by their stacks.
 */
static __always_inline u64 stat_begin_wait(struct lock_ctx *me,
					   const void *lock,
					   enum lwscale_mode mode)
{
	host_contention_begin(lock, mode);
	return stat_start_timing(me, lock, mode);
}

static __always_inline int stat_end_wait(struct lock_ctx *me, u64 began,
					 int result)
{
	u64 ns = host_ns_since(began);
	int error = result < 0 ? result : 0;

	host_contention_end(me->trace.lock, error);
	stat_record_wait(me, ns, error);
	return result;
}

/* For a release that found the inner spinlock taken at the stamp @began. */
int stat_end_release_wait(struct lock_ctx *me, u64 began, int result);

/*
 * A wait that is @optional may fail with -EINTR, -ETIMEDOUT or -ECANCELED. Any
 * wait fails with -EDEADLK once the domain is stuck.
 */
void wait_cancel(struct lock_ctx *other);
int wait_check(struct lock_ctx *me, bool optional);
int mark_stuck(struct lock_ctx *me);

/* Wait in a queue until woken. On failure the waiter may still be queued. */
int wait_for_wakeup(struct lock_ctx *me);
/*
 * The same, but -EAGAIN after @ns; or sooner, if nobody may sleep. Naps that
 * share *@slept count as one sleep.
 */
int timed_wait_for_wakeup(struct lock_ctx *me, u64 ns, bool *slept);
/* Wait for the wake-up that is on its way to a detached waiter. */
int absorb_wakeup(struct lock_ctx *me);
void wake_waiter(struct lock_ctx *me, struct waiter *waiter);

/* Counts and traces a sleep: in a queue, or for @backoff_ns. */
void stat_sleep(struct lock_ctx *me, u32 backoff_ns);
/* Sleep for all of @ns, unless it fails or the run is past @run_state. */
int sleep_for(struct lock_ctx *me, u64 ns, enum run_state run_state,
	      bool optional);
void maybe_stall(struct lock_ctx *me);

/* A backend could lose its CPU here, while it waits or is about to. */
static inline void preempt_point(struct lock_ctx *me)
{
	host_preempt_point(&me->thread, me->held);
}

/* And here, with a lock or an inner spinlock held. */
static inline void preempt_point_held(struct lock_ctx *me)
{
	host_preempt_point(&me->thread, true);
	if (unlikely(me->stall_chance))
		maybe_stall(me);
}

#endif
