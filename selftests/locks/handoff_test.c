// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The order in which lw-handoff serves its sleepers, which is also that of lw-scale. */
#include "fixture.h"

static bool open_kind(int which)
{
	if (which < 2)
		fixture_open(which ? LOCK_lw_scale : LOCK_lw_handoff);
	/* Every waiter is overdue. */
	fixture.domain.tunables.values[fixture.id][HANDOFF_AFTER] = 0;
	return which < 2;
}

#define for_each_kind() for (int which_ = 0; open_kind(which_); which_++)

static void set_tunable(int index, u64 value)
{
	fixture.domain.tunables.values[fixture.id][index] = value;
}

/* Until the writer @who has become the first waiter, and sleeps again. */
static bool has_claimed(int who)
{
	while (!(atomic_read(&fixture.lock.lw.state) & HANDOFF_CLAIMED) &&
	       sleeps(who))
		sched_yield();
	return sleeps(who);
}

TEST(nobody_passes_an_overdue_writer)
{
	for_each_kind() {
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
}

TEST(a_reader_that_holds_it_is_admitted_again)
{
	for_each_kind() {
		struct lock_ctx *me = &threads[0].ctx;
		int token;

		ASSERT_TRUE(try_as(0, S) && blocks(1, ACQUIRE, X));
		token = lock_acquire_by_id(fixture.id, &fixture.lock, me, S);
		ASSERT_LE(0, token);
		lock_release_by_id(fixture.id, &fixture.lock, me, S, token);
		ASSERT_TRUE(sleeps(1));
		release_as(0);
		EXPECT_FALSE(try_as(0, S));
		EXPECT_TRUE(holds(1));
	}
}

/* PostgreSQL's lock allows it, so a backend may take two locks shared in either order. */
TEST(and_so_is_one_that_holds_another)
{
	struct lock_ctx *me = &threads[2].ctx;
	struct lw_handoff other = {};

	open_kind(0);
	lw_init(&other, &fixture.domain);
	ASSERT_TRUE(try_as(0, S) && blocks(1, ACQUIRE, X));
	for (int mode = 0; mode < NR_MODES; mode++) {
		ASSERT_FALSE(try_as(2, S));
		ASSERT_EQ(0, lw_handoff_acquire(&other, me, mode));
		ASSERT_TRUE(try_as(2, S));
		release_as(2);
		lw_handoff_release(&other, me, mode, 0);
	}
}

/* Thread 0 plays a writer that takes the lock again before the woken one can. */
TEST(a_first_waiter_is_handed_the_lock_only_once_it_is_overdue)
{
	for_each_kind() {
		struct lw *lock = &fixture.lock.lw;

		set_tunable(HANDOFF_AFTER, U64_MAX);
		ASSERT_TRUE(try_as(0, X) && blocks(1, ACQUIRE, X));
		for (u64 round = 0; round < 2; round++) {
			lw_handoff_wake(lock, &threads[0].ctx, X,
					atomic_read(&lock->state) -
						LW_EXCLUSIVE);
			ASSERT_TRUE(sleeps(1));
			EXPECT_EQ(round + 1, counted(COUNT_FUTILE_WAKEUPS));
			EXPECT_EQ(round, counted(COUNT_CLAIMS));
			set_tunable(HANDOFF_AFTER, 0);
		}
		release_as(0);
		EXPECT_FALSE(try_as(0, X));
		EXPECT_TRUE(holds(1));
	}
}

TEST(readers_that_overlap_do_not_shut_a_writer_out)
{
	for_each_kind() {
		set_tunable(HANDOFF_AFTER, U64_MAX);
		ASSERT_TRUE(try_as(0, S) && blocks(1, ACQUIRE, X) &&
			    try_as(2, S));
		set_tunable(HANDOFF_AFTER, 0);
		release_as(0);
		ASSERT_TRUE(sleeps(1));
		EXPECT_FALSE(try_as(0, S));
		EXPECT_EQ(0, counted(COUNT_BACKOUTS));
		release_as(2);
		EXPECT_TRUE(holds(1));
	}
}

TEST(readers_are_woken_together_and_writers_in_order)
{
	static const enum lwscale_mode modes[] = { X, S, X, S, X, S };

	for_each_kind() {
		ASSERT_TRUE(try_as(0, X));
		for (int i = 1; i <= 5; i++)
			ASSERT_TRUE(blocks(i, ACQUIRE, modes[i]));
		release_as(0);
		ASSERT_TRUE(holds(1) && holds(3) && holds(5));
		release_as(1);
		ASSERT_TRUE(has_claimed(2) && sleeps(4) &&
			    blocks(6, ACQUIRE, S));
		release_as(3);
		release_as(5);
		ASSERT_TRUE(holds(2));
		release_as(2);
		ASSERT_TRUE(holds(4) && sleeps(6));
		release_as(4);
		EXPECT_TRUE(holds(6));
	}
}

TEST(the_queue_moves_on_when_its_first_gives_up)
{
	for_each_kind() {
		ASSERT_TRUE(try_as(0, S));
		ASSERT_TRUE(blocks(1, ACQUIRE, X) && blocks(2, ACQUIRE, X));
		wait_cancel(&threads[1].ctx);
		ASSERT_EQ(-ECANCELED, finish(1));
		ASSERT_TRUE(has_claimed(2));
		ASSERT_FALSE(try_as(3, S));
		release_as(0);
		EXPECT_TRUE(holds(2));
	}
}

TEST(readers_come_in_when_the_writer_gives_up)
{
	for_each_kind() {
		ASSERT_TRUE(try_as(0, S));
		ASSERT_TRUE(blocks(1, ACQUIRE, X) && blocks(2, ACQUIRE, S));
		wait_cancel(&threads[1].ctx);
		EXPECT_EQ(-ECANCELED, finish(1));
		EXPECT_TRUE(holds(2));
	}
}

TEST(a_reader_that_only_waits_returns_when_the_writer_gives_up)
{
	for_each_kind() {
		ASSERT_TRUE(try_as(0, S));
		ASSERT_TRUE(blocks(1, ACQUIRE, X) &&
			    blocks(2, ACQUIRE_OR_WAIT, S));
		wait_cancel(&threads[1].ctx);
		EXPECT_EQ(-ECANCELED, finish(1));
		EXPECT_FALSE(sleeps(2));
	}
}

TEST(the_count_of_writes_wraps)
{
	fixture_open(LOCK_lw_handoff);
	atomic_set(&fixture.lock.lw.state, LW_RELEASE_OK | HANDOFF_WRITES);
	ASSERT_TRUE(
		lw_handoff_take(&fixture.lock.lw, &threads[0].ctx, X, 0, true));
	EXPECT_EQ(LW_RELEASE_OK | LW_EXCLUSIVE,
		  atomic_read(&fixture.lock.lw.state));
}

TEST_HARNESS_MAIN
