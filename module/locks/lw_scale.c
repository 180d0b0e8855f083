// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow paths of lw-scale. */
#include "locks/base/spin_budget.h"
#include "locks/lw_scale.h"

#define COUNTED_HEAT (SCALE_READS_A_SAMPLE / SCALE_COUNTED_WEIGHT)

enum {
	SPREAD_AFTER = NR_HANDOFF_TUNABLES,
	WRITE_COST
};

static const struct param tunables[] = {
	HANDOFF_TUNABLES,
	[SPREAD_AFTER] = {
		.name = "spread-after",
		.help = "the reads, beyond the cost of the writes, after which a lock spreads",
		.type = LWSCALE_PARAM_COUNT,
		.min = 1,
		.max = 100000000,
		.initial = 1024,
	},
	[WRITE_COST] = {
		.name = "write-cost",
		.help = "reads that a write costs a spread lock, plus one for each four workers",
		.type = LWSCALE_PARAM_COUNT,
		.max = 100000,
		.initial = 16,
	},
};

static struct scale_columns *columns_of(const struct lock_domain *domain)
{
	return domain->kind_heads[LOCK_lw_scale];
}

static u32 column_of(const struct lw_scale *lock, struct lock_ctx *me)
{
	return lw_scale_column(lock, thread_state(me, lw_scale)->origin);
}

/* Returns a word in which a reader has its slot set, or NULL. Rows before *@row were clear. */
static const atomic_t *find_reader(const struct lock_ctx *me, u32 column,
				   u32 *row)
{
	const struct scale_row *rows = me->domain->kind_rows[LOCK_lw_scale];
	const atomic_t *slots;

	for (; *row < me->domain->size; ++*row) {
		slots = &rows[*row].slots[column / SCALE_SLOTS_A_WORD];
		/* Pairs with lw_scale_leave(), which follows that reader's reads. */
		if (atomic_read_acquire(slots) & lw_scale_bit(column))
			return slots;
	}
	return NULL;
}

static bool has_readers(const struct lw_scale *lock, struct lock_ctx *me)
{
	u32 row = 0;

	return find_reader(me, column_of(lock, me), &row);
}

static bool is_spread(struct lw_scale *lock)
{
	return atomic_read(&lw_scale_word(lock)->state) & SCALE_SPREAD;
}

void lw_scale_wake(struct lw_scale *lock, struct lock_ctx *me)
{
	stat_select(me, LWSCALE_SHARED);
	lw_handoff_watching.notify(lock, me);
}

/* If the column has changed hands, we were in the way of another lock's writer. */
void lw_scale_back_out(struct lw_scale *lock, struct lock_ctx *me, u32 column)
{
	struct scale_columns *columns = columns_of(me->domain);
	struct lw_scale *other;

	stat_inc(me, LWSCALE_SHARED, COUNT_BACKOUTS);
	lw_scale_leave(lock, me, column);
	other = READ_ONCE(columns->borrowers[column]);
	if (other && other != lock &&
	    (atomic_read(&lw_scale_word(other)->state) & HANDOFF_WATCHED))
		lw_scale_wake(other, me);
}

static int try(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
	       enum attempt attempt)
{
	int result;

	if (mode == LWSCALE_SHARED) {
		result = lw_scale_enter(lock, me, HANDOFF_CLAIMED, true);
		return result >= 0 ? result :
				     lw_handoff_try(lock, me, mode, attempt);
	}
	/* To take the word in vain would turn readers away, and wake those who watch. */
	if (is_spread(lock) && has_readers(lock, me))
		return -EBUSY;
	result = lw_handoff_try(lock, me, mode, attempt);
	if (result < 0 || !is_spread(lock) || !has_readers(lock, me))
		return result;
	lw_handoff_release(lock, me, mode, 0);
	return -EBUSY;
}

/* It tries its slot again first, or every write would send a crowd of readers to the word. */
static int wait_to_read(struct lw_scale *lock, struct lock_ctx *me, bool spread)
{
	const u64 *values = &lock_tunable(me, lw_scale, 0);
	const int busy = LW_EXCLUSIVE | HANDOFF_YIELD;
	struct lw *word = lw_scale_word(lock);
	struct spin_budget budget;
	int token;

	if (spread) {
		budget = spin_budget_of(values[SPIN_TIME]);
		while ((atomic_read(&word->state) & busy) &&
		       spin_budget_poll(&budget, me, &word->state, busy))
			;
		token = lw_scale_enter(lock, me, HANDOFF_YIELD, true);
		if (token >= 0)
			return token;
		/* This also admits a reader that is counted in the word already. */
		if (lw_scale_take_word(lock, me, LWSCALE_SHARED))
			return SCALE_COUNTED;
	}
	return lw_handoff_contend(lock, me, LWSCALE_SHARED, values);
}

int lw_scale_wait_to_read(struct lw_scale *lock, struct lock_ctx *me,
			  bool spread)
{
	u64 began = stat_begin_wait(me, lock, LWSCALE_SHARED);

	return stat_end_wait(me, began, wait_to_read(lock, me, spread));
}

/* We have the word, so a reader that sets its slot from now on clears it again. */
static int drain(struct lw_scale *lock, struct lock_ctx *me)
{
	struct spin_budget budget =
		spin_budget_of(lock_tunable(me, lw_scale, SPIN_TIME));
	const struct watch_ops *ops = &lw_handoff_watching;
	u32 column = column_of(lock, me), row = 0;
	const atomic_t *reader;
	int err = 0;

	while (err >= 0 && (reader = find_reader(me, column, &row))) {
		if (spin_budget_poll(&budget, me, reader, lw_scale_bit(column)))
			continue;
		err = ops->watch(lock, me, WATCH_FREE, LWSCALE_EXCLUSIVE);
		if (err >= 0 && find_reader(me, column, &row))
			err = watch_sleep(ops, lock, me);
		else if (err >= 0)
			ops->unwatch(lock, me);
	}
	return min_t(int, err, 0);
}

static int wait_to_write(struct lw_scale *lock, struct lock_ctx *me, bool taken)
{
	const u64 *values = &lock_tunable(me, lw_scale, 0);
	int err =
		taken ? 0 :
			lw_handoff_contend(lock, me, LWSCALE_EXCLUSIVE, values);

	if (err || !is_spread(lock))
		return err;
	me->held++;
	err = drain(lock, me);
	me->held--;
	if (err)
		lw_handoff_release(lock, me, LWSCALE_EXCLUSIVE, 0);
	return err;
}

/* Enough that the writes between two samples of reads do not gather a read-mostly lock. */
static int most_heat(const struct lock_ctx *me)
{
	return (int)lock_tunable(me, lw_scale, SPREAD_AFTER) +
	       8 * SCALE_READS_A_SAMPLE;
}

/* Returns the new heat. A needless store would take the line from every reader. */
static int add_heat(struct lw_scale *lock, const struct lock_ctx *me,
		    int change)
{
	int old = atomic_read(&lock->heat);
	int new = clamp_t(int, old + change, 0, most_heat(me));

	if (new != old)
		atomic_set(&lock->heat, new);
	return new;
}

void lw_scale_gather(struct lw_scale *lock, struct lock_ctx *me)
{
	struct scale_columns *columns = columns_of(me->domain);
	u32 column = column_of(lock, me);

	if (!is_spread(lock))
		return;
	atomic_fetch_and_relaxed(~SCALE_SPREAD, &lw_scale_word(lock)->state);
	WRITE_ONCE(columns->borrowers[column], NULL);
	/* Pairs with lw_scale_spread(), whose borrower must land after our NULL. */
	atomic_fetch_and(~lw_scale_bit(column),
			 &columns->borrowed[column / SCALE_SLOTS_A_WORD]);
	atomic_add(-1, &columns->in_use);
	stat_inc(me, LWSCALE_EXCLUSIVE, COUNT_GATHERS);
}

/* A lock that nobody uses any more would keep its column for ever. */
static void evict(struct lw_scale *other, struct lock_ctx *me)
{
	if (add_heat(other, me, -COUNTED_HEAT) ||
	    try(other, me, LWSCALE_EXCLUSIVE, ATTEMPT_WOKEN))
		return;
	lw_scale_gather(other, me);
	lw_handoff_release(other, me, LWSCALE_EXCLUSIVE, 0);
}

void lw_scale_spread(struct lw_scale *lock, struct lock_ctx *me)
{
	struct scale_columns *columns = columns_of(me->domain);
	u32 column = column_of(lock, me);
	struct lw_scale *other = READ_ONCE(columns->borrowers[column]);

	if (other == lock)
		return;
	if (other)
		evict(other, me);
	/* Pairs with lw_scale_gather(). */
	if (atomic_fetch_or(lw_scale_bit(column),
			    &columns->borrowed[column / SCALE_SLOTS_A_WORD]) &
	    lw_scale_bit(column))
		return;
	WRITE_ONCE(columns->borrowers[column], lock);
	atomic_add(1, &columns->in_use);
	/* The barrier stays, or a reader in this slot could take it for an earlier borrower's. */
	atomic_fetch_or(SCALE_SPREAD, &lw_scale_word(lock)->state);
	add_heat(lock, me, SCALE_READS_A_SAMPLE);
	stat_inc(me, LWSCALE_SHARED, COUNT_SPREADS);
}

void lw_scale_sample_read(struct lw_scale *lock, struct lock_ctx *me, int token)
{
	/* A fixed period could fall in step with a transaction's locks. */
	thread_state(me, lw_scale)->reads_to_sample =
		(int)random_below(&me->random, 2 * SCALE_READS_A_SAMPLE);
	/* A thread that is alone has the line to itself anyway. */
	if (token < 0 || me->domain->size == 1)
		return;
	if (token != SCALE_COUNTED)
		add_heat(lock, me, SCALE_READS_A_SAMPLE);
	else if (add_heat(lock, me, COUNTED_HEAT) >=
		 (int)lock_tunable(me, lw_scale, SPREAD_AFTER))
		lw_scale_spread(lock, me);
}

int lw_scale_write(struct lw_scale *lock, struct lock_ctx *me)
{
	u32 cost =
		lock_tunable(me, lw_scale, WRITE_COST) + me->domain->size / 4;
	bool taken = lw_scale_take_word(lock, me, LWSCALE_EXCLUSIVE);
	u64 began;
	int err = 0;

	if (!taken || (is_spread(lock) && has_readers(lock, me))) {
		began = stat_begin_wait(me, lock, LWSCALE_EXCLUSIVE);
		err = stat_end_wait(me, began, wait_to_write(lock, me, taken));
	}
	if (!err && !add_heat(lock, me, -(int)cost))
		lw_scale_gather(lock, me);
	return err;
}

static int init(void *lock, const struct lock_domain *domain)
{
	if (!columns_of(domain)->origin)
		columns_of(domain)->origin = lock;
	return lw_init(lock, domain);
}

/* A domain has its locks before it has threads. */
static void init_thread(struct lock_ctx *me)
{
	struct scale_row *rows = me->domain->kind_rows[LOCK_lw_scale];

	thread_state(me, lw_scale)->origin = columns_of(me->domain)->origin;
	thread_state(me, lw_scale)->columns = columns_of(me->domain);
	thread_state(me, lw_scale)->row = &rows[me->number - 1];
}

const struct lock_kind lw_scale_kind = {
	.name = "lw-scale",
	.help = "lw-handoff, whose readers get cache lines of their own while it is read-mostly",
	.flags = KIND_LWLOCK,
	.order = ORDER_CLAIM,
	.size = sizeof(struct lw_scale),
	.init = init,
	.try_acquire = try,
	.watching = &lw_handoff_watching,
	TUNABLES(tunables),
	.init_thread = init_thread,
	.shared = {
		.head_size = sizeof(struct scale_columns),
		.row_size = sizeof(struct scale_row),
		.row_name = "pool",
	},
};
