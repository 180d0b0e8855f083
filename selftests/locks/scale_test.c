// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* When lw-scale spreads, and how its locks share the columns. */
#include "fixture.h"

/* Far more than it takes to change a mode. */
#define PLENTY 1000000
#define RIVALS 3

/* All with the column of the fixture's own lock. */
static struct lw_scale *others[RIVALS];

static bool is_spread(struct lw_scale *lock)
{
	return atomic_read(&lw_scale_word(lock)->state) & SCALE_SPREAD;
}

static struct scale_columns *columns(void)
{
	return fixture.domain.kind_heads[LOCK_lw_scale];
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
	static char memory[4 << 20] __aligned(PAD_BYTES);
	char *at = memory;

	fixture_open(LOCK_lw_scale);
	for (int i = 0; i < RIVALS; i++, at += 64) {
		while (lw_scale_column((void *)at, &fixture.lock))
			at += 64;
		assert(at < memory + sizeof(memory));
		others[i] = memset(at, 0, sizeof(struct lw_scale));
		lw_scale_kind.init(at, &fixture.domain);
	}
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
	EXPECT_EQ(0, atomic_read(columns()->borrowed));
	EXPECT_EQ(0, counted(COUNT_CONTENDED));
}

TEST(a_lock_that_is_half_written_stays_as_it_is)
{
	fixture_open(LOCK_lw_scale);
	for (int i = 0; i < 1000000; i++)
		pass(&fixture.lock.scale, 0, i % 2);
	EXPECT_EQ(0, counted(COUNT_SPREADS));
}

TEST(a_large_domain_needs_more_reads_for_each_write)
{
	void *memory = memset(aligned_alloc(PAD_BYTES, domain_bytes(900)), 0,
			      domain_bytes(900));
	struct lw_scale *lock = &fixture.lock.scale;

	fixture_open(LOCK_lw_scale);
	domain_init(&fixture.domain, memory, 900, false, NULL);
	lock_ctx_init(&threads[0].ctx, &fixture.domain, 0, 1);
	stat_init(&threads[0].ctx, threads[0].stats);
	/* A write costs it 241 reads. */
	for (int i = 0; i < PLENTY; i++)
		pass(lock, 0, i % 100 ? S : X);
	EXPECT_EQ(0, counted(COUNT_SPREADS));
	for (int i = 0; i < PLENTY; i++)
		pass(lock, 0, i % 2000 ? S : X);
	EXPECT_EQ(1, counted(COUNT_SPREADS));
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
		lw_scale_spread(&fixture.lock.scale, &threads[1].ctx);
		ASSERT_TRUE(try_as(2, S));
		ASSERT_NE(threads[1].result, threads[2].result);
		ASSERT_TRUE(blocks(3, ACQUIRE, X));
		release_as(first);
		ASSERT_TRUE(sleeps(3));
		release_as(3 - first);
		EXPECT_TRUE(holds(3));
	}
}

TEST(a_reader_in_its_slot_is_admitted_again)
{
	struct lw_scale *lock = &fixture.lock.scale;

	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(read_until_spread(lock));
	ASSERT_TRUE(try_as(0, S) && blocks(1, ACQUIRE, X));
	pass(lock, 0, S);
	ASSERT_TRUE(sleeps(1) && !try_as(2, S));
	release_as(0);
	EXPECT_TRUE(holds(1));
}

TEST(a_writer_that_gives_up_on_the_slots_lets_readers_in)
{
	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(read_until_spread(&fixture.lock.scale));
	ASSERT_TRUE(try_as(0, S) && blocks(1, ACQUIRE, X) &&
		    blocks(2, ACQUIRE, S));
	wait_cancel(&threads[1].ctx);
	EXPECT_EQ(-ECANCELED, finish(1));
	EXPECT_TRUE(holds(2));
}

TEST(a_reader_that_only_waits_sleeps_until_the_writer_leaves)
{
	fixture_open(LOCK_lw_scale);
	ASSERT_TRUE(read_until_spread(&fixture.lock.scale));
	ASSERT_TRUE(try_as(0, X) && blocks(1, ACQUIRE_OR_WAIT, S));
	release_as(0);
	EXPECT_EQ(-EAGAIN, finish(1));
}

TEST(a_hot_lock_takes_the_column_of_an_idle_one)
{
	open_with_others();
	ASSERT_TRUE(read_until_spread(others[0]));
	ASSERT_TRUE(read_until_spread(others[1]));
	EXPECT_FALSE(is_spread(others[0]));
	EXPECT_EQ(1, counted(COUNT_GATHERS));
}

TEST(but_not_that_of_a_hotter_one)
{
	open_with_others();
	ASSERT_TRUE(read_until_spread(others[0]));
	for (int i = 0; i < PLENTY; i++)
		pass(others[i % 8 == 0], i % 8 == 0, S);
	EXPECT_EQ(0, counted(COUNT_GATHERS));
}

TEST(no_column_is_taken_from_a_holder)
{
	struct lock_ctx *me = &threads[0].ctx;
	int token;

	open_with_others();
	ASSERT_TRUE(read_until_spread(others[0]));
	token = lw_scale_acquire(others[0], me, S);
	EXPECT_FALSE(read_until_spread(others[1]));
	lw_scale_release(others[0], me, S, token);
	EXPECT_EQ(0, counted(COUNT_GATHERS));
}

TEST(the_locks_of_an_array_have_a_column_each)
{
	for (size_t stride = 64; stride <= 512; stride *= 2) {
		static char array[1000 * 512];
		bool taken[SCALE_COLUMNS] = {};
		int shared = 0;

		for (int i = 0; i < 1000; i++) {
			u32 column = lw_scale_column((void *)&array[i * stride],
						     array);

			shared += taken[column];
			taken[column] = true;
		}
		EXPECT_EQ(0, shared);
	}
}

/* One thread, so every Try must agree with a count of the holders. */
TEST(random_tries_on_rival_locks_agree_with_a_model)
{
	u32 holders[RIVALS][NR_MODES] = {};
	int tokens[RIVALS][THREADS] = {};
	struct random random;

	open_with_others();
	random_seed(&random, 1, 0);
	for (int step = 0; step < 300000; step++) {
		u32 i = random_below(&random, RIVALS);
		u32 who = random_below(&random, 3), *held = holders[i];
		enum lwscale_mode mode = random_below(&random, 2);
		struct lock_ctx *me = &threads[who].ctx;
		int *token = &tokens[i][who];

		if ((held[S] | held[X]) & BIT(who)) {
			mode = held[X] ? X : S;
			if (mode == X && !random_below(&random, 8))
				lw_scale_gather(others[i], me);
			if (mode == S && *token == SCALE_COUNTED)
				lw_scale_spread(others[i], me);
			lw_scale_release(others[i], me, mode, *token);
			held[mode] &= ~BIT(who);
			continue;
		}
		*token = lw_scale_kind.try_acquire(others[i], me, mode,
						   ATTEMPT_FIRST);
		ASSERT_EQ(held[X] || (mode == X && held[S]), *token < 0);
		held[mode] |= *token < 0 ? 0 : BIT(who);
	}
	EXPECT_LT(1000, counted(COUNT_GATHERS));
}

TEST_HARNESS_MAIN
