// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Linking and unlinking waiters, all in constant time. */
#include "locks/base/queue.h"

/* Make @prev and @next neighbours; 0 stands for the queue's own end. */
static void link_up(struct queue *queue, const struct lock_domain *domain,
		    u16 prev, u16 next)
{
	if (prev)
		WRITE_ONCE(domain_waiter(domain, prev)->next, next);
	else
		WRITE_ONCE(queue->head, next);
	if (next)
		WRITE_ONCE(domain_waiter(domain, next)->prev, prev);
	else
		WRITE_ONCE(queue->tail, prev);
}

static void unlink_waiter(struct queue *queue, const struct lock_domain *domain,
			  struct waiter *waiter)
{
	link_up(queue, domain, READ_ONCE(waiter->prev),
		READ_ONCE(waiter->next));
	WRITE_ONCE(waiter->queued, false);
}

static enum attempt insert(struct queue *queue, struct lock_ctx *me,
			   enum watch_kind watch, u16 prev, u16 next)
{
	struct waiter *waiter = me->waiter;

	atomic_set(&waiter->waiting, 1);
	WRITE_ONCE(waiter->watch, watch);
	WRITE_ONCE(waiter->queued, true);
	link_up(queue, me->domain, prev, me->number);
	link_up(queue, me->domain, me->number, next);
	return prev || next ? ATTEMPT_QUEUED : ATTEMPT_WOKEN;
}

enum attempt queue_join(struct queue *queue, struct lock_ctx *me,
			enum lwscale_mode mode)
{
	WRITE_ONCE(me->waiter->mode, mode);
	return insert(queue, me, WATCH_NOTHING, READ_ONCE(queue->tail), 0);
}

enum attempt queue_join_watching(struct queue *queue, struct lock_ctx *me,
				 enum watch_kind watch)
{
	return insert(queue, me, watch, 0, READ_ONCE(queue->head));
}

void queue_join_watching_last(struct queue *queue, struct lock_ctx *me)
{
	insert(queue, me, WATCH_FREE, READ_ONCE(queue->tail), 0);
}

bool queue_leave(struct queue *queue, struct lock_ctx *me)
{
	if (!READ_ONCE(me->waiter->queued))
		return false;
	unlink_waiter(queue, me->domain, me->waiter);
	atomic_set(&me->waiter->waiting, 0);
	return true;
}

void queue_detach(struct queue *queue, struct lock_ctx *me, u16 number,
		  struct batch *batch)
{
	unlink_waiter(queue, me->domain, domain_waiter(me->domain, number));
	if (batch->last)
		WRITE_ONCE(domain_waiter(me->domain, batch->last)->next,
			   number);
	else
		batch->first = number;
	batch->last = number;
}

u16 queue_detach_watchers(struct queue *queue, struct lock_ctx *me,
			  struct batch *batch)
{
	u16 head;

	while ((head = READ_ONCE(queue->head)) && queue_watch(me, head))
		queue_detach(queue, me, head, batch);
	return head;
}

void batch_wake(const struct batch *batch, struct lock_ctx *me)
{
	u16 number, next, readers = 0;

	for (number = batch->first; number; number = next) {
		/* Once woken, a waiter reuses its links. */
		next = number == batch->last ? 0 : queue_next(me, number);
		/* One who finds itself next in line has not been woken. */
		if (number == me->number) {
			atomic_set(&me->waiter->waiting, 0);
			continue;
		}
		readers += queue_wants(me, number, LWSCALE_SHARED);
		wake_waiter(me, domain_waiter(me->domain, number));
		preempt_point(me);
	}
	stat_add(me, COUNT_READER_BATCHES, !!readers);
	stat_add(me, COUNT_BATCHED_READERS, readers);
}
