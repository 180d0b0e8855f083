/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-scale: an LWLock whose readers need share no cache line.
 *
 * Beside the usual word it has a gate, which only writers close:
 *
 *	     30...8         7        6...2        1
 *	   [writes]     [CLOSED]   [column]   [SPREAD]
 *
 *	a reader                         a writer
 *	1. marks itself present          1. closes the gate
 *	2. checks that the gate is open  2. checks that no reader is present
 *
 * Both steps 1 are full barriers, so at least one of the two sees the other. A
 * reader then backs out, and a writer waits for the readers to drain.
 *
 * A reader's mark is a count in the word, as in lw-xadd, until the lock proves
 * hot and read-mostly. Then the lock is SPREAD: it borrows a column of the
 * domain's pool, each reader marks its own slot there, and writers check both the
 * count and the column. Anyone may spread a lock whose gate is open. Only its
 * exclusive holder gathers it again, so a column is never taken from a holder.
 *
 * A writer, and a spread reader, release with a plain store. That halves their
 * cost, and queue.c pays for it.
 *
 * wait.c decides whose turn it is, and heat.c when to spread.
 */
#ifndef LWSCALE_LOCKS_LW_SCALE_H
#define LWSCALE_LOCKS_LW_SCALE_H

#include "locks/list.h"
#include "locks/lw_retry.h"
#include "locks/lw_scale/pool.h"

enum {
	/* In the gate. A reader's token is its PLACE; a writer's, the next gate. */
	SCALE_SPREAD = BIT(1),
	SCALE_COLUMN_SHIFT = 2,
	SCALE_PLACE = SCALE_SPREAD | (POOL_COLUMNS - 1) << SCALE_COLUMN_SHIFT,
	SCALE_CLOSED = BIT(7),
	SCALE_ONE_WRITE = BIT(8),
	SCALE_GATE = BIT(31) - 1,

	/* In the word, beside lw_word.h's. Some of the waiters watch: */
	SCALE_WATCHED = BIT(24),
	/* The leading waiter's claim: */
	SCALE_NO_READERS = BIT(25),
	SCALE_NO_WRITERS = BIT(26),
	/* No waiter leads, so a release should wake one to do so: */
	SCALE_LEADERLESS = LW_RELEASE_OK,
};

/* The lock's heat is seen to after this many reads, on average, or writes. */
#define SCALE_READS_A_SAMPLE 512
#define SCALE_WRITES_A_SAMPLE 64
/* A reader that meets another in the word has this many more to gain. */
#define SCALE_MEETING_READS 8

struct lw_scale {
	struct lw lw;
	atomic_t gate;
	atomic_t heat;
};

struct lw_scale_thread {
	struct pool_row *row;
	int reads_to_sample;
	u64 turn_began; /* a stamp, like the next */
	u64 wait_began;
};

/* In a waiter's @kind_state. */
struct lw_scale_waiter {
	bool follows; /* it may be woken along with a leader */
	bool leads;
};

static_assert(sizeof(struct lw_scale) == 16);
static_assert(SCALE_PLACE < SCALE_CLOSED);

extern const struct lock_kind lw_scale_kind;
extern const struct watch_ops lw_scale_watching;

/* lw_scale.c. To take is to try without heeding claims. */
lock_try_fn lw_scale_try;
int lw_scale_take(struct lw_scale *lock, struct lock_ctx *me,
		  enum lwscale_mode mode);
/* For a reader that marked @place in vain, and a writer that closed @gate. */
void lw_scale_back_out(struct lw_scale *lock, struct lock_ctx *me, int place);
int lw_scale_reopen(struct lw_scale *lock, struct lock_ctx *me, int gate);

/* wait.c. @closed is what lw_scale_close() returned, or -EBUSY. */
int lw_scale_wait(struct lw_scale *lock, struct lock_ctx *me,
		  enum lwscale_mode mode, int closed);

/* heat.c. Those that take a writer's token return its new one. */
void lw_scale_warm(struct lw_scale *lock, struct lock_ctx *me);
int lw_scale_cool(struct lw_scale *lock, struct lock_ctx *me, int token);
void lw_scale_writer_waited(struct lw_scale *lock);
void lw_scale_spread(struct lw_scale *lock, struct lock_ctx *me);
int lw_scale_gather(struct lock_ctx *me, int token);

/* queue.c */
void lw_scale_wake_after(struct lw_scale *lock, struct lock_ctx *me,
			 enum lwscale_mode released);
void lw_scale_wake_if_due(struct lw_scale *lock, struct lock_ctx *me);
bool lw_scale_wake_followers(struct lw_scale *lock, struct lock_ctx *me);
int lw_scale_sleep_in_line(struct lw_scale *lock, struct lock_ctx *me,
			   enum lwscale_mode mode, bool again, bool *leads);
int lw_scale_sleep_as_leader(struct lw_scale *lock, struct lock_ctx *me,
			     enum lwscale_mode mode);

static __always_inline struct pool *
lw_scale_pool(const struct lock_domain *domain)
{
	return domain->kind_heads[LOCK_lw_scale];
}

static __always_inline struct pool_row *
lw_scale_rows(const struct lock_domain *domain)
{
	return domain->kind_rows[LOCK_lw_scale];
}

static __always_inline struct lw_scale_thread *
lw_scale_self(struct lock_ctx *me)
{
	return thread_state(me, lw_scale);
}

static __always_inline u32 lw_scale_column(int gate)
{
	return (gate & SCALE_PLACE) >> SCALE_COLUMN_SHIFT;
}

/* The claim that keeps out a newcomer in @mode. */
static __always_inline int lw_scale_bar(enum lwscale_mode mode)
{
	return mode == LWSCALE_SHARED ? SCALE_NO_READERS : SCALE_NO_WRITERS;
}

static inline bool lw_scale_take_lead(struct lw_scale *lock)
{
	return (atomic_read(&lock->lw.state) & SCALE_LEADERLESS) &&
	       (atomic_fetch_and(~SCALE_LEADERLESS, &lock->lw.state) &
		SCALE_LEADERLESS);
}

static __always_inline int lw_scale_next_gate(int open)
{
	return (int)(((u32)open + SCALE_ONE_WRITE) & SCALE_GATE);
}

/*
 * Returns a word that shows a reader, or NULL. Rows before *@row have been seen
 * empty. The loads pair with the readers' releases, which follow their reads.
 */
static __always_inline const atomic_t *
lw_scale_find_reader(const struct lw_scale *lock,
		     const struct lock_domain *domain, int gate, u32 *row)
{
	const atomic_t *slot;

	if (unlikely(atomic_read_acquire(&lock->lw.state) & LW_READERS))
		return &lock->lw.state;
	for (; (gate & SCALE_SPREAD) && *row < domain->size; ++*row) {
		slot = &lw_scale_rows(domain)[*row].slots[lw_scale_column(gate)];
		if (unlikely(atomic_read_acquire(slot)))
			return slot;
	}
	return NULL;
}

static __always_inline bool
lw_scale_has_readers(const struct lw_scale *lock,
		     const struct lock_domain *domain, int gate)
{
	u32 row = 0;

	return lw_scale_find_reader(lock, domain, gate, &row);
}

/* Returns the gate as it was, or -EBUSY. */
static __always_inline int lw_scale_close(struct lw_scale *lock,
					  struct lock_ctx *me)
{
	int gate = atomic_read(&lock->gate);

	while (likely(!(gate & SCALE_CLOSED))) {
		/* Pairs with a reader's mark, and the last writer's release. */
		if (likely(atomic_try_cmpxchg(&lock->gate, &gate,
					      gate | SCALE_CLOSED)))
			return gate;
		stat_inc(me, LWSCALE_EXCLUSIVE, COUNT_CAS_RETRIES);
	}
	return -EBUSY;
}

/*
 * Returns a reader's token, or -EBUSY. The slot cannot be one that we hold for
 * another lock: this gate would have closed before that lock got the column.
 */
static __always_inline int lw_scale_enter(struct lw_scale *lock,
					  struct lock_ctx *me)
{
	int gate = atomic_read(&lock->gate);

	if (unlikely(gate & SCALE_CLOSED))
		return -EBUSY;
	/* Marks pair with lw_scale_close(); loads, with a writer's release. */
	if (gate & SCALE_SPREAD) {
		atomic_xchg(&lw_scale_self(me)
				     ->row->slots[lw_scale_column(gate)],
			    LW_READER);
		/* After any change, the column might be another lock's. */
		if (likely(atomic_read_acquire(&lock->gate) == gate))
			return gate & SCALE_PLACE;
	} else {
		if ((atomic_fetch_add(LW_READER, &lock->lw.state) &
		     LW_READERS) &&
		    lw_scale_self(me)->reads_to_sample > 0)
			lw_scale_self(me)->reads_to_sample -=
				SCALE_MEETING_READS;
		if (likely(!(atomic_read_acquire(&lock->gate) & SCALE_CLOSED)))
			return 0;
	}
	lw_scale_back_out(lock, me, gate & SCALE_PLACE);
	return -EBUSY;
}

static __always_inline int lw_scale_acquire(void *memory, struct lock_ctx *me,
					    enum lwscale_mode mode)
{
	struct lw_scale *lock = memory;
	int state, result;

	if (mode == LWSCALE_SHARED &&
	    unlikely(--lw_scale_self(me)->reads_to_sample < 0))
		lw_scale_warm(lock, me);
	state = atomic_read(&lock->lw.state);
	if (unlikely(state & lw_scale_bar(mode)))
		return lw_scale_wait(lock, me, mode, -EBUSY);

	if (mode == LWSCALE_SHARED) {
		result = lw_scale_enter(lock, me);
		if (unlikely(result < 0))
			return lw_scale_wait(lock, me, mode, -EBUSY);
	} else {
		result = lw_scale_close(lock, me);
		if (unlikely(result < 0 ||
			     lw_scale_has_readers(lock, me->domain, result)))
			return lw_scale_wait(lock, me, mode, result);
		result = lw_scale_next_gate(result);
	}
	lw_count_overtake(me, mode, ATTEMPT_FIRST, state);
	return result;
}

static __always_inline bool lw_scale_should_wake(int state)
{
	return (state & LW_HAS_WAITERS) &&
	       (state & (SCALE_WATCHED | SCALE_LEADERLESS));
}

/* Returns the word, as it was about then. */
static __always_inline int lw_scale_store_release(struct lw_scale *lock,
						  atomic_t *word, int value)
{
	/* Pairs with the loads of whoever comes next. */
	atomic_set_release(word, value);
	barrier();
	return atomic_read(&lock->lw.state);
}

static __always_inline void lw_scale_release(void *memory, struct lock_ctx *me,
					     enum lwscale_mode mode, int token)
{
	struct lw_scale *lock = memory;
	int state;

	if (mode == LWSCALE_EXCLUSIVE) {
		if (unlikely(!((u32)token / SCALE_ONE_WRITE %
			       SCALE_WRITES_A_SAMPLE)))
			token = lw_scale_cool(lock, me, token);
		state = lw_scale_store_release(lock, &lock->gate, token);
	} else if (token) {
		state = lw_scale_store_release(
			lock,
			&lw_scale_self(me)->row->slots[lw_scale_column(token)],
			0);
	} else {
		state = atomic_sub_return(LW_READER, &lock->lw.state);
	}
	if (unlikely(lw_scale_should_wake(state)))
		lw_scale_wake_after(lock, me, mode);
}

#endif
