// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Waiting for a ticket's turn, and giving up on it.
 *
 * A thread that gives up leaves its ticket in a row of its own. Whoever then finds
 * that ticket being served takes it out, and serves the next. If the thread comes
 * back first, it takes its old ticket again, so one row is enough.
 */
#include "locks/base/spin_in_queue.h"
#include "locks/ticket.h"

struct ticket_head {
	atomic_t abandoned; /* at least the number of rows in use */
} __aligned(PAD_BYTES);

struct ticket_row {
	atomic64_t entry; /* from entry_for(), or 0 */
} __aligned(PAD_BYTES);

static atomic_t *abandoned_count(const struct lock_ctx *me)
{
	struct ticket_head *head = me->domain->kind_heads[LOCK_ticket];

	return &head->abandoned;
}

static atomic64_t *row_of(const struct lock_ctx *me, u32 number)
{
	struct ticket_row *rows = me->domain->kind_rows[LOCK_ticket];

	return &rows[number - 1].entry;
}

/* A domain's locks lie within 16 GiB, so 32 bits of the address tell them apart. */
static s64 entry_for(const struct ticket_lock *lock, int ticket)
{
	u32 which = (unsigned long)lock / sizeof(atomic_t);

	return (u64)which << 32 | BIT_ULL(31) | ticket;
}

/* Returns whether the ticket was in that row, and is now ours. */
static bool take_out(struct lock_ctx *me, u32 number, s64 entry)
{
	if (atomic64_read(row_of(me, number)) != entry ||
	    !atomic64_try_cmpxchg_relaxed(row_of(me, number), &entry, 0))
		return false;
	atomic_add(-1, abandoned_count(me));
	return true;
}

static bool take_abandoned(struct ticket_lock *lock, struct lock_ctx *me,
			   int ticket)
{
	u32 number;

	if (likely(!atomic_read(abandoned_count(me))))
		return false;
	for (number = 1; number <= me->domain->size; number++)
		if (take_out(me, number, entry_for(lock, ticket)))
			return true;
	return false;
}

/* Returns the ticket being served, once that is not an abandoned one. */
static int skip_abandoned(struct ticket_lock *lock, struct lock_ctx *me)
{
	int serving;

	for (;;) {
		serving = ticket_serving(lock);
		if (!take_abandoned(lock, me, serving))
			return serving;
		ticket_serve_next(lock, serving);
	}
}

static void abandon(struct ticket_lock *lock, struct lock_ctx *me, int ticket)
{
	thread_state(me, ticket)->abandoned = true;
	atomic_add(1, abandoned_count(me));
	/* If neither we nor the releaser sees the other, the next waiter will when it looks. */
	atomic64_set(row_of(me, me->number), entry_for(lock, ticket));
	skip_abandoned(lock, me);
}

int ticket_draw_again(struct ticket_lock *lock, struct lock_ctx *me)
{
	atomic64_t *row = row_of(me, me->number);
	int ticket = atomic64_read(row) & TICKET_MASK;

	if (!take_out(me, me->number, entry_for(lock, ticket)))
		ticket = ticket_draw(lock);
	thread_state(me, ticket)->abandoned = atomic64_read(row);
	return ticket;
}

int ticket_wait(struct ticket_lock *lock, struct lock_ctx *me,
		enum lwscale_mode mode, int ticket)
{
	u64 began = stat_begin_wait(me, lock, mode);
	/* If its row has another lock's ticket, as at the end of a run, it cannot give up. */
	struct queue_spin spin = {
		.optional = !thread_state(me, ticket)->abandoned
	};
	int serving, err = 0;

	while (!err && (serving = skip_abandoned(lock, me)) != ticket)
		err = spin_in_queue(&spin, me, &lock->serving, serving);
	if (err && spin.optional)
		abandon(lock, me, ticket);
	return stat_end_wait(me, began, err ?: ticket);
}

static int ticket_try(void *memory, struct lock_ctx *me, enum lwscale_mode mode,
		      enum attempt attempt)
{
	struct ticket_lock *lock = memory;
	int ticket = skip_abandoned(lock, me), next = atomic_read(&lock->next);

	if ((next & TICKET_MASK) == ticket &&
	    atomic_try_cmpxchg_relaxed(&lock->next, &next, next + 1U))
		return ticket;
	return -EBUSY;
}

const struct lock_kind ticket_kind = {
	.name = "ticket",
	.help = "fair spinlock whose waiters all poll the number being served",
	.flags = KIND_MUTEX,
	.order = ORDER_SPINNING,
	.size = sizeof(struct ticket_lock),
	.try_acquire = ticket_try,
	.shared = { .head_size = sizeof(struct ticket_head),
		    .row_size = sizeof(struct ticket_row),
		    .row_name = "abandoned-ticket" },
};
