/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Our layer in a PostgreSQL server.
 *
 * The server's lwlock.o has its entry points renamed to stock_*, and entry.c
 * defines the old names. So every call, an extension's too, is counted there and
 * then passed on through one table: to those renamed functions, or to ours.c.
 * Apart from that the locks run on the native back end's futexes and clocks.
 */
#ifndef LWSCALE_POSTGRES_LAYER_H
#define LWSCALE_POSTGRES_LAYER_H

#include "postgres.h"

#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#include "utils/memutils.h"

#undef likely
#undef unlikely

/* Both have this name. Here it is the server's mode, and not a bit of our word. */
#define LW_EXCLUSIVE LW_EXCLUSIVE_BIT
#include "host.h"
#include "locks/setup.h"
#undef LW_EXCLUSIVE

#include "userspace/postgres/control.h"

typedef bool acquire_fn(LWLock *lock, LWLockMode mode);
typedef void held_fn(LWLock *lock, LWLockMode mode, void *context);

/* Not every version that we support declares these. */
void LWLockDisown(LWLock *lock);
void LWLockReleaseDisowned(LWLock *lock, LWLockMode mode);
void ForEachLWLockHeldByMe(held_fn *callback, void *context);

/* What differs between the server's own lock and one of ours. */
struct lwlock_calls {
	acquire_fn *acquire;
	void (*release)(LWLock *lock);
	void (*initialize)(LWLock *lock, int tranche);
	acquire_fn *try_acquire;
	acquire_fn *acquire_or_wait;
	bool (*wait_for_var)(LWLock *lock, pg_atomic_uint64 *variable,
			     uint64 seen, uint64 *value);
	void (*update_var)(LWLock *lock, pg_atomic_uint64 *variable,
			   uint64 value);
	void (*release_clear_var)(LWLock *lock, pg_atomic_uint64 *variable,
				  uint64 value);
	void (*release_all)(void);
	void (*disown)(LWLock *lock);
	void (*release_disowned)(LWLock *lock, LWLockMode mode);
	void (*visit_held)(held_fn *callback, void *context);
	bool (*is_held)(LWLock *lock);
	bool (*is_held_in_mode)(LWLock *lock, LWLockMode mode);
	bool (*any_held)(LWLock *first, int count, size_t stride);
};

/* This process's state. */
struct layer {
	struct lock_ctx *me;
	/* By class. Classes past @last_class are counted with that. */
	struct lock_stats (*stats)[NR_MODES];
	u32 last_class;
	u32 counts_acquisitions; /* 0 while the engine does */
	s64 until_observed; /* acquisitions before the next that is sampled or recorded */
	bool observes_releases;
	bool is_stock;
	struct lwlock_calls calls;
};

extern struct layer layer;

static inline enum lwscale_mode mode_of(LWLockMode mode)
{
	return mode == LW_SHARED ? LWSCALE_SHARED : LWSCALE_EXCLUSIVE;
}

/* stock.c */

extern const struct lwlock_calls stock_calls;

void stock_CreateLWLocks(void);
void stock_InitLWLockAccess(void);
void lwscale_stock_sleep(PGSemaphore semaphore);

/* ours.c */

struct lwlock_calls our_calls(enum lock_id chosen);

/* setup.c */

/* Zeroed memory that the postmaster shares with all its children. */
void *layer_map(size_t bytes);
void layer_stop_counting(void);

/* classes.c */

void classes_init(LWLockPadded *main_locks, size_t count);
void classes_count_lock(int tranche);
u32 class_of(const LWLock *lock);
/* Returns -ENOSPC if there are too many. */
int class_of_spinlocks(const char *file);
struct server_class class_describe(u32 lock_class);

/* observer.c: timing some holds, and passing every call on to the recorder while that runs. */

void observer_start(bool sampling, bool records);
bool observe_acquire(acquire_fn *acquire, enum lwscale_trace_op op,
		     LWLock *lock, LWLockMode mode);
/* These bracket any other call while @observes_releases is set. */
void observe_begin(enum lwscale_trace_op op, LWLock *lock);
void observe_end(void);
/* The least time between two readings of host_clock(). */
u64 clock_cost(void);

/* recorder.c */

void recorder_init(const struct server_control *control, u32 client);
/* Before the first: measured time will have about so many. */
void recorder_expect(u64 transactions);
/* Returns whether the transaction that starts now is to be recorded. */
bool recorder_begin_transaction(void);
void recorder_end_transaction(void);
/* Drops the transaction in progress, if there is one. */
void recorder_stop(void);
/* Before a call on a lock; and after it, which may also say what the call did. */
void recorder_pause(void);
void recorder_add(enum lwscale_trace_op op, const volatile void *lock,
		  u32 lock_class, enum lwscale_mode mode);
void recorder_resume(void);
/* Fills in its part of @report. */
const struct recorded_step *recorder_steps(struct client_report *report);

/* micro.c */

/* In the postmaster. */
void micro_create(struct server_control *control,
		  const struct lock_tunables *tunables);
void micro_work(u32 index);
/* Ends this backend, with the cause of the run's failure. */
void micro_fail(void);
void micro_results(struct lwscale_results *results);

/* client.c */

/* In the postmaster. */
void clients_init(const struct lock_tunables *tunables);

/* tally.c: a pgbench client's measured time. */

void tally_init(const struct lwscale_create *request);
/* One transaction ends, and the next begins. Measured time begins at @from, unless that is 0. */
void tally_transaction(u64 from);
void tally_results(struct lwscale_results *results);

#endif
