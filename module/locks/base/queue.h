/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * An LWLock's queue: a doubly linked list of waiter numbers, four bytes in the
 * lock. The lock's own inner spinlock protects it.
 *
 * Waking takes two steps, so that nobody spins behind a system call. Under the
 * spinlock the waker detaches waiters into a batch of its own; after unlocking
 * it wakes them. A waiter that wants to leave in between finds itself no longer
 * queued, and must wait for the wake-up, since the batch still uses its links.
 */
#ifndef LWSCALE_LOCKS_BASE_QUEUE_H
#define LWSCALE_LOCKS_BASE_QUEUE_H

#include "locks/base/lock.h"

struct queue {
	u16 head;
	u16 tail;
};

/* A waker's private list, through the waiters' @next. */
struct batch {
	u16 first;
	u16 last;
};

static inline bool queue_is_empty(const struct queue *queue)
{
	return !READ_ONCE(queue->head);
}

static inline enum lwscale_mode queue_mode(const struct lock_ctx *me,
					   u16 number)
{
	return READ_ONCE(domain_waiter(me->domain, number)->mode);
}

static inline u16 queue_next(const struct lock_ctx *me, u16 number)
{
	return READ_ONCE(domain_waiter(me->domain, number)->next);
}

static inline enum watch_kind queue_watch(const struct lock_ctx *me, u16 number)
{
	return READ_ONCE(domain_waiter(me->domain, number)->watch);
}

static inline bool queue_wants(const struct lock_ctx *me, u16 number,
			       enum lwscale_mode mode)
{
	return number && !queue_watch(me, number) &&
	       queue_mode(me, number) == mode;
}

/* At the tail. */
enum attempt queue_join(struct queue *queue, struct lock_ctx *me,
			enum lwscale_mode mode);
/* At the head, before all who want the lock. */
enum attempt queue_join_watching(struct queue *queue, struct lock_ctx *me,
				 enum watch_kind watch);
/* At the tail, until the lock is free. Only the old LWLock does that. */
void queue_join_watching_last(struct queue *queue, struct lock_ctx *me);
/* False if a waker has detached us already. */
bool queue_leave(struct queue *queue, struct lock_ctx *me);
void queue_detach(struct queue *queue, struct lock_ctx *me, u16 number,
		  struct batch *batch);
/* Returns the first waiter that is left, or 0. */
u16 queue_detach_watchers(struct queue *queue, struct lock_ctx *me,
			  struct batch *batch);
void batch_wake(const struct batch *batch, struct lock_ctx *me);

#endif
