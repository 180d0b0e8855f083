/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-scale: lw-handoff, whose readers get cache lines of their own while it is read-mostly.
 *
 * A domain has a table of slots: a row of bits for each thread, in lines of that thread's own.
 * A lock's address gives it a column, which one lock at a time may borrow.
 *
 *	GATHERED   readers count themselves in the word, and it is plain lw-handoff
 *	   | heat reaches spread-after: a reader, while it holds, borrows the column and sets SPREAD
 *	SPREAD     a reader                             a writer
 *	   |       1. sets its slot                     1. takes the word, as in lw-handoff
 *	   |       2. checks that the word admits it    2. waits until the column is clear
 *	   | heat is used up: a writer, while it holds, clears SPREAD and gives the column back
 *	GATHERED
 *
 * Both steps 1 are full barriers, so one of the two sees the other. A reader that is refused
 * clears its slot, and waits as one of lw-handoff. Clearing a slot is a full barrier too, so
 * it cannot miss a writer that has gone to sleep as a watcher.
 *
 * Heat is the reads, from a sample, less what the writes would cost in a spread lock. It is only
 * a hint, and updates of it may be lost.
 */
#ifndef LWSCALE_LOCKS_LW_SCALE_H
#define LWSCALE_LOCKS_LW_SCALE_H

#include "locks/lw_handoff.h"

#define SCALE_SPREAD ((int)BIT(23))
/* A prime, so that the locks of an array have a column each, whatever its stride. */
#define SCALE_COLUMNS 1021
#define SCALE_SLOTS_A_WORD 32
#define SCALE_WORDS DIV_ROUND_UP(SCALE_COLUMNS, SCALE_SLOTS_A_WORD)
/* A read is sampled once in so many. Those in the word are sampled more, to spread it soon. */
#define SCALE_READS_A_SAMPLE 512
#define SCALE_COUNTED_WEIGHT 4

/* A reader's token. */
enum {
	SCALE_COUNTED,
	SCALE_NESTED, /* within a hold in its slot, which must outlast it */
	SCALE_IN_SLOT /* plus the column */
};

struct lw_scale {
	struct lw_handoff handoff;
	atomic_t heat;
};

static_assert(sizeof(struct lw_scale) == 16);

/* Locks live as long as their domain. */
struct scale_columns {
	const void *
		origin; /* the first lock, so that no run depends on where memory is mapped */
	atomic_t in_use; /* so that readers skip the look-up while no lock is spread */
	struct lw_scale *borrowers[SCALE_COLUMNS];
	/* Whoever sets a bit fills in the borrower. */
	atomic_t borrowed[SCALE_WORDS];
} __aligned(PAD_BYTES);

struct scale_row {
	atomic_t slots[SCALE_WORDS]; /* only its thread writes them */
} __aligned(PAD_BYTES);

struct lw_scale_thread {
	const void *origin;
	struct scale_columns *columns;
	struct scale_row *row;
	int reads_to_sample;
};

extern const struct lock_kind lw_scale_kind;

int lw_scale_wait_to_read(struct lw_scale *lock, struct lock_ctx *me,
			  bool spread);
/* For a lock that is taken, spread or warm. */
int lw_scale_write(struct lw_scale *lock, struct lock_ctx *me);
void lw_scale_back_out(struct lw_scale *lock, struct lock_ctx *me, u32 column);
void lw_scale_wake(struct lw_scale *lock, struct lock_ctx *me);
/* By a holder. lw_scale_spread() takes a reader that is counted, and lw_scale_gather() a writer. */
void lw_scale_sample_read(struct lw_scale *lock, struct lock_ctx *me,
			  int token);
void lw_scale_spread(struct lw_scale *lock, struct lock_ctx *me);
void lw_scale_gather(struct lw_scale *lock, struct lock_ctx *me);

static __always_inline struct lw *lw_scale_word(struct lw_scale *lock)
{
	return &lock->handoff.lw;
}

static __always_inline u32 lw_scale_column(const struct lw_scale *lock,
					   const void *origin)
{
	return (u32)((const void *)lock - origin) % SCALE_COLUMNS;
}

static __always_inline int lw_scale_bit(u32 column)
{
	return (int)BIT(column % SCALE_SLOTS_A_WORD);
}

static __always_inline bool lw_scale_admits(int state, int yield)
{
	return (state & (SCALE_SPREAD | LW_EXCLUSIVE | yield)) == SCALE_SPREAD;
}

/*
 * Returns a token, or -EBUSY; or -ENOENT if the lock has no column. A caller that may try again
 * at once @looks_first, since backing out delays the writer and wakes those who watch.
 */
static __always_inline int lw_scale_enter(struct lw_scale *lock,
					  struct lock_ctx *me, int yield,
					  bool looks_first)
{
	struct lw_scale_thread *self = thread_state(me, lw_scale);
	const atomic_t *state = &lw_scale_word(lock)->state;
	atomic_t *slots;
	u32 column;

	if (!atomic_read(&self->columns->in_use))
		return -ENOENT;
	column = lw_scale_column(lock, self->origin);
	if (READ_ONCE(self->columns->borrowers[column]) != lock)
		return -ENOENT;
	slots = &self->row->slots[column / SCALE_SLOTS_A_WORD];
	if (unlikely(atomic_read(slots) & lw_scale_bit(column)))
		return SCALE_NESTED;
	if (looks_first && !lw_scale_admits(atomic_read(state), yield))
		return -EBUSY;
	/* Pairs with a writer's swap. */
	atomic_fetch_add(lw_scale_bit(column), slots);
	/* Pairs with a writer's release. */
	if (likely(lw_scale_admits(atomic_read_acquire(state), yield)))
		return SCALE_IN_SLOT + (int)column;
	lw_scale_back_out(lock, me, column);
	return -EBUSY;
}

static __always_inline void lw_scale_leave(struct lw_scale *lock,
					   struct lock_ctx *me, u32 column)
{
	struct lw_scale_thread *self = thread_state(me, lw_scale);

	/* Pairs with a writer's look at the column, and with its WATCHED. */
	atomic_sub_return(lw_scale_bit(column),
			  &self->row->slots[column / SCALE_SLOTS_A_WORD]);
	if (unlikely(atomic_read(&lw_scale_word(lock)->state) &
		     HANDOFF_WATCHED))
		lw_scale_wake(lock, me);
}

/* The fast path of lw-handoff. */
static __always_inline bool lw_scale_take_word(struct lw_scale *lock,
					       struct lock_ctx *me,
					       enum lwscale_mode mode)
{
	return likely(lw_handoff_take(lw_scale_word(lock), me, mode,
				      HANDOFF_YIELD, false));
}

static __always_inline int lw_scale_acquire_shared(struct lw_scale *lock,
						   struct lock_ctx *me)
{
	int *left = &thread_state(me, lw_scale)->reads_to_sample;
	int token = lw_scale_enter(lock, me, HANDOFF_YIELD, false);

	if (token == -ENOENT && lw_scale_take_word(lock, me, LWSCALE_SHARED))
		token = SCALE_COUNTED;
	else if (unlikely(token < 0))
		token = lw_scale_wait_to_read(lock, me, token == -EBUSY);
	*left -= token ? 1 : SCALE_COUNTED_WEIGHT;
	if (unlikely(*left < 0))
		lw_scale_sample_read(lock, me, token);
	return token;
}

static __always_inline int lw_scale_acquire(void *memory, struct lock_ctx *me,
					    enum lwscale_mode mode)
{
	struct lw_scale *lock = memory;

	if (mode == LWSCALE_SHARED)
		return lw_scale_acquire_shared(lock, me);
	if (likely(!atomic_read(&lock->heat) &&
		   lw_handoff_take(memory, me, mode,
				   HANDOFF_YIELD | SCALE_SPREAD, false)))
		return 0;
	return lw_scale_write(lock, me);
}

static __always_inline void lw_scale_release(void *lock, struct lock_ctx *me,
					     enum lwscale_mode mode, int token)
{
	if (mode == LWSCALE_EXCLUSIVE || token == SCALE_COUNTED)
		lw_handoff_release(lock, me, mode, 0);
	else if (likely(token != SCALE_NESTED))
		lw_scale_leave(lock, me, token - SCALE_IN_SLOT);
}

#endif
