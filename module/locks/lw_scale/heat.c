// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * When lw-scale spreads its readers, and when it gathers them again.
 *
 * Heat is what spreading would save. Sampled reads add to it, sampled writes
 * take off what it costs them to check a column, and it halves in every epoch.
 * So a lock must be both read-mostly and busy, at about 130,000 reads a second,
 * to be spread. It is only a hint: updates may race, and some are lost.
 */
#include "locks/lw_scale/lw_scale.h"

#define EPOCH_SHIFT 24 /* 17 ms */
#define HEAT_SHIFT 16 /* above it, the low bits of the last read's epoch */

#define READ_HEAT 64
/* A writer that waits has met another CPU, and must fetch its row: 48 reads. */
#define WAIT_COST (48 * READ_HEAT / SCALE_READS_A_SAMPLE)
#define EVICT_BELOW (2 * READ_HEAT)
#define LEAST_TO_SPREAD (8 * READ_HEAT)

/* Half a read for each row, except that the first two are nearly free. */
static u32 write_cost(const struct lock_domain *domain)
{
	u32 eighths = domain->size > 1 ? 4 * domain->size - 6 : 1;

	return eighths * READ_HEAT * SCALE_WRITES_A_SAMPLE /
	       (8 * SCALE_READS_A_SAMPLE);
}

/* One sample of writes must not undo it, or a large domain's lock would flap. */
static u32 heat_to_spread(const struct lock_domain *domain)
{
	return clamp_t(u32, 2 * write_cost(domain), LEAST_TO_SPREAD,
		       U16_MAX / 2);
}

static u16 epoch_now(void)
{
	return host_clock() >> EPOCH_SHIFT;
}

static u32 heat_at(u32 word, u16 epoch)
{
	u16 age = epoch - (word >> HEAT_SHIFT);

	/* Whoever wrote it may have read the clock after we did. */
	return (u16)word >> (age == U16_MAX ? 0 : min_t(u16, age, HEAT_SHIFT));
}

/* A needless store would take the line from every reader. */
static void set_heat(struct lw_scale *lock, u32 old, u32 new)
{
	if (new != old)
		atomic_set(&lock->heat, (int)new);
}

int lw_scale_gather(struct lock_ctx *me, int token)
{
	if (token & SCALE_SPREAD) {
		pool_give_back(lw_scale_pool(me->domain),
			       lw_scale_column(token));
		stat_inc(me, LWSCALE_EXCLUSIVE, COUNT_GATHERS);
	}
	return token & ~SCALE_PLACE;
}

/* A lock that nobody uses any more would keep its column for ever. */
static void evict(struct lw_scale *lock, struct lock_ctx *me, u32 column)
{
	struct lw_scale *other =
		READ_ONCE(lw_scale_pool(me->domain)->borrowers[column]);
	int token;

	if (!other || other == lock ||
	    heat_at(atomic_read(&other->heat), epoch_now()) >= EVICT_BELOW)
		return;
	token = lw_scale_try(other, me, LWSCALE_EXCLUSIVE, ATTEMPT_WOKEN);
	if (token >= 0)
		lw_scale_release(other, me, LWSCALE_EXCLUSIVE,
				 lw_scale_gather(me, token));
}

void lw_scale_spread(struct lw_scale *lock, struct lock_ctx *me)
{
	struct pool *pool = lw_scale_pool(me->domain);
	int gate = atomic_read(&lock->gate);
	int column;

	if (gate & (SCALE_SPREAD | SCALE_CLOSED))
		return;
	column = pool_borrow(pool, lock);
	if (column < 0) {
		evict(lock, me, random_below(&me->random, pool->columns));
		column = pool_borrow(pool, lock);
		if (column < 0)
			return;
	}
	/* Pairs with lw_scale_close(): a writer knows the column, or we fail. */
	if (atomic_try_cmpxchg(&lock->gate, &gate,
			       gate | SCALE_SPREAD |
				       column << SCALE_COLUMN_SHIFT))
		stat_inc(me, LWSCALE_SHARED, COUNT_SPREADS);
	else
		pool_give_back(pool, column);
}

void lw_scale_warm(struct lw_scale *lock, struct lock_ctx *me)
{
	u32 enough = heat_to_spread(me->domain);
	u16 epoch = epoch_now();
	u32 old = atomic_read(&lock->heat);
	u32 heat = min_t(u32, heat_at(old, epoch) + READ_HEAT, 2 * enough);

	/* A fixed period could fall in step with a transaction's locks. */
	lw_scale_self(me)->reads_to_sample =
		(int)random_below(&me->random, 2 * SCALE_READS_A_SAMPLE);
	set_heat(lock, old, (u32)epoch << HEAT_SHIFT | heat);
	if (heat >= enough)
		lw_scale_spread(lock, me);
}

/* Returns what is left. */
static u32 take_heat(struct lw_scale *lock, u32 cost)
{
	u32 old = atomic_read(&lock->heat);
	u32 new = old - min_t(u32, (u16)old, cost);

	set_heat(lock, old, new);
	return (u16) new;
}

int lw_scale_cool(struct lw_scale *lock, struct lock_ctx *me, int token)
{
	if (take_heat(lock, write_cost(me->domain)))
		return token;
	return lw_scale_gather(me, token);
}

void lw_scale_writer_waited(struct lw_scale *lock)
{
	take_heat(lock, WAIT_COST);
}
