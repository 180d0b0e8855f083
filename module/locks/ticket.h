/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * ticket: the simplest fair spinlock, and Linux's on x86 from 2008 to 2015.
 *
 * A thread draws the next ticket with a fetch-add, and waits until that number is
 * served. The holder releases by serving the one after its own, with a plain
 * store. All waiters poll one word, so every arrival and every release makes
 * each of them fetch its line again.
 *
 * Tickets wrap at 31 bits, so that the holder's can be its token. The classic
 * lock cannot give up a wait; ticket.c adds that without changing the release.
 */
#ifndef LWSCALE_LOCKS_TICKET_H
#define LWSCALE_LOCKS_TICKET_H

#include "locks/base/lock.h"
#include "locks/list.h"

#define TICKET_MASK 0x7fffffff

struct ticket_lock {
	atomic_t next;
	atomic_t serving;
};

struct ticket_thread {
	bool abandoned; /* a ticket, which may still be unserved */
};

extern const struct lock_kind ticket_kind;

int ticket_wait(struct ticket_lock *lock, struct lock_ctx *me,
		enum lwscale_mode mode, int ticket);
int ticket_draw_again(struct ticket_lock *lock, struct lock_ctx *me);

static __always_inline int ticket_draw(struct ticket_lock *lock)
{
	return atomic_fetch_add_relaxed(1, &lock->next) & TICKET_MASK;
}

static __always_inline int ticket_serving(const struct ticket_lock *lock)
{
	/* Pairs with ticket_serve_next(), or we could miss the last holder's writes. */
	return atomic_read_acquire(&lock->serving);
}

static __always_inline void ticket_serve_next(struct ticket_lock *lock,
					      int ticket)
{
	/* Pairs with ticket_serving(). */
	atomic_set_release(&lock->serving, (ticket + 1U) & TICKET_MASK);
}

static __always_inline int ticket_acquire(void *lock, struct lock_ctx *me,
					  enum lwscale_mode mode)
{
	int ticket = unlikely(thread_state(me, ticket)->abandoned) ?
			     ticket_draw_again(lock, me) :
			     ticket_draw(lock);

	if (likely(ticket_serving(lock) == ticket))
		return ticket;
	return ticket_wait(lock, me, mode, ticket);
}

static __always_inline void ticket_release(void *lock, struct lock_ctx *me,
					   enum lwscale_mode mode, int ticket)
{
	ticket_serve_next(lock, ticket);
}

#endif
