/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The rest of the LWLock's interface, once for every kind that has watch_ops.
 * PostgreSQL uses these for its write-ahead log.
 *
 * All wait by watching: they queue at the head, are woken along with whoever is
 * next, and take nothing. Like an acquisition, each looks again after queueing,
 * so that a change in between is not missed. The exception is the old LWLock's
 * acquire-or-wait, which looks and joins the tail under one guard.
 */
#ifndef LWSCALE_LOCKS_LWLOCK_H
#define LWSCALE_LOCKS_LWLOCK_H

#include "locks/all.h"

/*
 * Returns a token; or -EAGAIN, without the lock, when it is worth another look:
 * what was in the way has been released, or the variable updated.
 */
int lwlock_acquire_or_wait(enum lock_id id, void *lock, struct lock_ctx *me,
			   enum lwscale_mode mode);
/*
 * Returns 0 once there is no exclusive holder, or 1 once @variable differs from
 * *@value, which it then updates.
 */
int lwlock_wait_for_variable(enum lock_id id, void *lock, struct lock_ctx *me,
			     const atomic64_t *variable, u64 *value);

/* These two are for the exclusive holder. */
void lwlock_update_variable(enum lock_id id, void *lock, struct lock_ctx *me,
			    atomic64_t *variable, u64 value);
void lwlock_release_and_clear(enum lock_id id, void *lock, struct lock_ctx *me,
			      int token, atomic64_t *variable, u64 value);

#endif
