// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lw-scale's modes, its pool, its claims and its alarms. */
#include "fixture.h"

/* Far more than it takes to change a mode, however slowly this runs. */
#define PLENTY 20000000

static struct lw_scale others[POOL_COLUMNS + 1];

static bool is_spread(const struct lw_scale *lock)
{
	return atomic_read(&lock->gate) & SCALE_SPREAD;
}

static void pass(struct lw_scale *lock, int who, enum lwscale_mode mode)
{
	struct lock_ctx *me = &threads[who].ctx;

	lw_scale_release(lock, me, mode, lw_scale_acquire(lock, me, mode));
}

static bool read_until_spread(struct lw_scale *lock)
{
	for (int i = 0; i < PLENTY && !is_spread(lock); i++)
		pass(lock, i % THREADS, S);
	return is_spread(lock);
}

static void open_with_others(void)
{
	fixture_open(LOCK_lw_scale);
	memset(others, 0, sizeof(others));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		lw_init(&others[i], &fixture.domain);
}

TEST(reads_spread_it_and_writes_gather_it)
{
	struct lw_scale *lock = &fixture.lock.scale;

	fixture_open(LOCK_lw_scale);
	for (u64 round = 1; round <= 3; round++) {
		ASSERT_TRUE(read_until_spread(lock));
		for (int i = 0; i < 10000; i++)
			pass(lock, 0, X);
		ASSERT_FALSE(is_spread(lock));
		EXPECT_EQ(round, counted(COUNT_SPREADS));
		EXPECT_EQ(round, counted(COUNT_GATHERS));
	}
	EXPECT_EQ(-1, atomic_read(&lw_scale_pool(&fixture.domain)->free));
	EXPECT_EQ(0, counted(COUNT_CONTENDED));
}

TEST(a_lock_that_is_half_written_stays_as_it_is)
{
	fixture_open(LOCK_lw_scale);
	for (int i = 0; i < 1000000; i++)
		pass(&fixture.lock.scale, 0, i % 2);
	EXPECT_EQ(0, counted(COUNT_SPREADS));
}

TEST(a_large_domain_does_not_make_it_flap)
{
	void *memory = memset(aligned_alloc(PAD_BYTES, domain_bytes(300)), 0,
			      domain_bytes(300));
	struct lw_scale *lock = &fixture.lock.scale;

	fixture_open(LOCK_lw_scale);
	domain_init(&fixture.domain, memory, 300, false, NULL);
	lock_ctx_init(&threads[0].ctx, &fixture.domain, 0, 1);
	stat_init(&threads[0].ctx, threads[0].stats);
	/* A write costs it 150 reads. */
	for (int i = 0; i < 1000000; i++)
		pass(lock, 0, i % 100 ? S : X);
	EXPECT_EQ(0, counted(COUNT_SPREADS));
	free(memory);
}

TEST(a_spread_reader_writes_nothing_in_the_lock)
{
	struct lw_scale before;

	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(read_until_spread(&fixture.lock.scale));
	before = fixture.lock.scale;
	for (int i = 1; i < THREADS; i++)
		ASSERT_TRUE(try_as(i, S));
	EXPECT_EQ(0, memcmp(&before, &fixture.lock.scale, sizeof(before)));
	for (int i = 1; i < THREADS; i++) {
		EXPECT_FALSE(try_as(0, X));
		release_as(i);
	}
	EXPECT_TRUE(at_rest());
}

TEST(a_writer_waits_for_readers_of_both_modes)
{
	for (int first = 1; first <= 2; first++) {
		fixture_open(LOCK_lw_scale);
		ASSERT_TRUE(try_as(1, S));
		lw_scale_spread(&fixture.lock.scale, &threads[2].ctx);
		ASSERT_TRUE(try_as(2, S));
		ASSERT_NE(threads[1].result, threads[2].result);
		ASSERT_TRUE(blocks(3, ACQUIRE, X));
		release_as(first);
		ASSERT_TRUE(sleeps(3));
		release_as(3 - first);
		EXPECT_TRUE(holds(3));
	}
}

TEST(a_hot_lock_takes_the_column_of_an_idle_one)
{
	int spread = 0;

	open_with_others();
	for (int i = 0; i < POOL_COLUMNS; i++)
		lw_scale_spread(&others[i], &threads[0].ctx);
	ASSERT_EQ(0, atomic_read(&lw_scale_pool(&fixture.domain)->free));
	ASSERT_TRUE(read_until_spread(&others[POOL_COLUMNS]));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		spread += is_spread(&others[i]);
	EXPECT_EQ(POOL_COLUMNS, spread);
	EXPECT_EQ(1, counted(COUNT_GATHERS));
}

TEST(no_column_is_taken_from_a_holder)
{
	struct lock_ctx *me = &threads[0].ctx;
	int tokens[POOL_COLUMNS];

	open_with_others();
	for (int i = 0; i < POOL_COLUMNS; i++) {
		lw_scale_spread(&others[i], me);
		tokens[i] = lw_scale_acquire(&others[i], me, S);
	}
	for (int i = 0; i < 100000; i++)
		pass(&others[POOL_COLUMNS], i % 2, S);
	EXPECT_FALSE(is_spread(&others[POOL_COLUMNS]));
	for (int i = 0; i < POOL_COLUMNS; i++)
		lw_scale_release(&others[i], me, S, tokens[i]);
	EXPECT_EQ(0, counted(COUNT_GATHERS));
}

/* One thread, so every Try must agree with a count of the holders. */
TEST(random_tries_on_many_locks_agree_with_a_model)
{
	static int tokens[ARRAY_SIZE(others)][THREADS];
	u32 holders[ARRAY_SIZE(others)][NR_MODES] = {};
	struct random random;

	open_with_others();
	random_seed(&random, 1, 0);
	for (int step = 0; step < 300000; step++) {
		u32 i = random_below(&random, ARRAY_SIZE(others));
		u32 who = random_below(&random, 3), *held = holders[i];
		enum lwscale_mode mode = random_below(&random, 2);
		struct lock_ctx *me = &threads[who].ctx;
		int *token = &tokens[i][who];

		if (!random_below(&random, 4))
			lw_scale_spread(&others[i], me);
		if ((held[S] | held[X]) & BIT(who)) {
			mode = held[X] ? X : S;
			if (mode == X && !random_below(&random, 64))
				*token = lw_scale_gather(me, *token);
			lw_scale_release(&others[i], me, mode, *token);
			held[mode] &= ~BIT(who);
			continue;
		}
		*token = lw_scale_try(&others[i], me, mode, ATTEMPT_FIRST);
		ASSERT_EQ(held[X] || (mode == X && held[S]), *token < 0);
		held[mode] |= *token < 0 ? 0 : BIT(who);
	}
	EXPECT_LT(1000, counted(COUNT_GATHERS));
}

TEST(the_count_of_writes_wraps)
{
	fixture_open(LOCK_lw_scale);
	atomic_set(&fixture.lock.scale.gate, SCALE_GATE & -SCALE_ONE_WRITE);
	ASSERT_TRUE(at_rest());
	EXPECT_EQ(0, atomic_read(&fixture.lock.scale.gate));
}

TEST(nobody_passes_a_sleeping_writer)
{
	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(try_as(0, S));
	ASSERT_TRUE(blocks(1, ACQUIRE, X));
	EXPECT_FALSE(try_as(2, S));
	ASSERT_TRUE(blocks(2, ACQUIRE, S));
	release_as(0);
	EXPECT_FALSE(try_as(0, X));
	ASSERT_TRUE(holds(1));
	ASSERT_TRUE(sleeps(2));
	release_as(1);
	EXPECT_TRUE(holds(2));
}

TEST(readers_and_writers_alternate)
{
	static const enum lwscale_mode modes[] = { X, S, X, S, X, S };

	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(try_as(0, X));
	for (int i = 1; i <= 5; i++)
		ASSERT_TRUE(blocks(i, ACQUIRE, modes[i]));
	release_as(0);
	ASSERT_TRUE(holds(1) && holds(3) && holds(5));
	release_as(1);
	ASSERT_TRUE(sleeps(2) && sleeps(4) && blocks(6, ACQUIRE, S));
	release_as(3);
	release_as(5);
	ASSERT_TRUE(holds(2));
	release_as(2);
	ASSERT_TRUE(holds(4));
	release_as(4);
	EXPECT_TRUE(holds(6));
}

TEST(a_lone_reader_passes_the_lead_to_the_writer_behind_it)
{
	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(try_as(0, X));
	ASSERT_TRUE(blocks(1, ACQUIRE, S) && blocks(2, ACQUIRE, X));
	release_as(0);
	ASSERT_TRUE(holds(1) && sleeps(2));
	ASSERT_FALSE(try_as(3, S));
	release_as(1);
	EXPECT_TRUE(holds(2));
}

TEST(the_line_moves_on_when_its_first_gives_up)
{
	static const enum lwscale_mode modes[] = { X, S, X, X, S };

	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(try_as(0, X));
	for (int i = 1; i <= 4; i++)
		ASSERT_TRUE(blocks(i, ACQUIRE, modes[i]));
	release_as(0);
	ASSERT_TRUE(holds(1) && holds(4));
	wait_cancel(&threads[2].ctx);
	ASSERT_EQ(-ECANCELED, finish(2));
	ASSERT_TRUE(sleeps(3));
	ASSERT_FALSE(try_as(5, S));
	release_as(1);
	release_as(4);
	EXPECT_TRUE(holds(3));
}

TEST(readers_come_in_when_the_writer_gives_up)
{
	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(try_as(0, S));
	ASSERT_TRUE(blocks(1, ACQUIRE, X) && blocks(2, ACQUIRE, S));
	wait_cancel(&threads[1].ctx);
	EXPECT_EQ(-ECANCELED, finish(1));
	EXPECT_TRUE(holds(2));
}

TEST(a_reader_that_only_waits_returns_when_the_writer_gives_up)
{
	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(try_as(0, S));
	ASSERT_TRUE(blocks(1, ACQUIRE, X) && blocks(2, ACQUIRE_OR_WAIT, S));
	ASSERT_TRUE(blocks(3, ACQUIRE_OR_WAIT, X));
	wait_cancel(&threads[1].ctx);
	EXPECT_EQ(-ECANCELED, finish(1));
	ASSERT_FALSE(sleeps(2));
	EXPECT_TRUE(sleeps(3));
}

TEST(the_alarm_makes_up_for_a_release_that_missed_its_waiter)
{
	for (int op = ACQUIRE; op <= WAIT_FOR_VARIABLE; op++) {
		fixture_open(LOCK_lw_scale);
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, op, S));
		atomic_set_release(&fixture.lock.scale.gate, threads[0].result);
		EXPECT_EQ(op == ACQUIRE_OR_WAIT ? -EAGAIN : 0, finish(1));
		EXPECT_EQ(1, counted(COUNT_SLEEPS));
	}
}

TEST(the_alarm_frees_a_reader_whom_a_busy_leader_left_in_line)
{
	struct lw_scale *lock = &fixture.lock.scale;

	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(try_as(0, X) && lw_scale_take_lead(lock));
	ASSERT_TRUE(blocks(1, ACQUIRE, S));
	release_as(0);
	ASSERT_TRUE(try_as(0, S) && sleeps(1));
	atomic_fetch_or(SCALE_LEADERLESS, &lock->lw.state);
	EXPECT_EQ(0, finish(1));
}

TEST_HARNESS_MAIN
