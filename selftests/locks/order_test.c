// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Who gets each LWLock next, and what the counters say of it. */
#include "fixture.h"

#define WRITER 2

/* Readers 0 and 1 take turns, one always inside. Returns the turns they got. */
static int overlap_readers(int limit)
{
	int turns = 0;

	while (turns < limit && try_as((turns + 1) % 2, S))
		release_as(turns++ % 2);
	return turns;
}

TEST(overlapping_readers_shut_a_writer_out_of_the_plain_locks)
{
	static const enum lock_id plain[] = { LOCK_lw_tas, LOCK_lw_tas_spin,
					      LOCK_lw_xadd, LOCK_lw_cas };

	for (size_t i = 0; i < ARRAY_SIZE(plain); i++) {
		fixture_open(plain[i]);
		ASSERT_TRUE(try_as(0, S));
		ASSERT_TRUE(blocks(WRITER, ACQUIRE, X));
		ASSERT_EQ(1000, overlap_readers(1000));
		EXPECT_TRUE(sleeps(WRITER));
		EXPECT_EQ(1000, counted(COUNT_OVERTAKES));
		EXPECT_EQ(0, counted(COUNT_WAKEUPS));
		release_as(0);
		EXPECT_TRUE(holds(WRITER));
	}
}

TEST(fair_readers_yield_once_the_first_has_left)
{
	for_each_lwlock("+fair") {
		/* The second round starts from what the first left behind. */
		for (int round = 1; round <= 2; round++) {
			ASSERT_TRUE(try_as(0, S));
			ASSERT_TRUE(blocks(WRITER, ACQUIRE, X));
			ASSERT_EQ(1, overlap_readers(1000));
			EXPECT_EQ(round, counted(COUNT_OVERTAKES));
			ASSERT_TRUE(blocks(0, ACQUIRE, S));
			release_as(1);
			ASSERT_TRUE(holds(WRITER));
			EXPECT_TRUE(sleeps(0));
			release_as(WRITER);
			ASSERT_TRUE(holds(0));
			release_as(0);
			ASSERT_TRUE(at_rest());
		}
	}
}

TEST(fifo_readers_yield_at_once)
{
	for_each_lwlock("+fifo") {
		ASSERT_TRUE(try_as(0, S));
		ASSERT_TRUE(blocks(WRITER, ACQUIRE, X));
		ASSERT_EQ(0, overlap_readers(1000));
		release_as(0);
		/* It is the writer's before the writer has even run. */
		EXPECT_FALSE(try_as(0, X));
		EXPECT_TRUE(holds(WRITER));
		EXPECT_EQ(1, counted(COUNT_HANDOVERS));
		EXPECT_EQ(0, counted(COUNT_OVERTAKES));
	}
}

/* With 0 holding, queues all others in seeded modes, and lets them through. */
static void check_arrival_order(struct __test_metadata *_metadata,
				struct random *random)
{
	int first = 0, end = 1;

	ASSERT_TRUE(try_as(0, X));
	for (int i = 1; i < THREADS; i++)
		ASSERT_TRUE(blocks(i, ACQUIRE, random_below(random, 2)));
	while (first < THREADS) {
		for (int i = first; i < THREADS; i++)
			ASSERT_EQ(i < end, !i || holds(i));
		while (first < end)
			release_as(first++);
		/* Next: one writer, or the unbroken run of readers. */
		do {
			end++;
		} while (end < THREADS && threads[first].mode == S &&
			 threads[end].mode == S);
	}
	ASSERT_TRUE(at_rest());
}

TEST(fifo_grants_in_arrival_order)
{
	struct random random;

	random_seed(&random, 1, 0);
	for_each_lwlock("+fifo") {
		for (int round = 0; round < 30; round++)
			check_arrival_order(_metadata, &random);
		EXPECT_EQ(30 * (THREADS - 1), counted(COUNT_HANDOVERS));
		EXPECT_EQ(0, counted(COUNT_FUTILE_WAKEUPS));
	}
}

/* The queue is reader, writer, reader. */
static bool last_reader_is_woken_too(struct __test_metadata *_metadata,
				     enum lock_id id)
{
	bool woken;

	fixture_open(id);
	EXPECT_TRUE(try_as(0, X) && blocks(1, ACQUIRE, S) &&
		    blocks(2, ACQUIRE, X) && blocks(3, ACQUIRE, S));
	release_as(0);
	EXPECT_TRUE(holds(1) && sleeps(2));
	woken = holds(3);
	EXPECT_EQ(1, counted(COUNT_READER_BATCHES));
	EXPECT_EQ(1 + woken, counted(COUNT_BATCHED_READERS));
	for (int i = 2; i <= 3; i++) {
		wait_cancel(&threads[i].ctx);
		finish(i);
	}
	return woken;
}

TEST(only_the_atomic_locks_wake_readers_past_a_writer)
{
	EXPECT_FALSE(last_reader_is_woken_too(_metadata, LOCK_lw_tas));
	EXPECT_TRUE(last_reader_is_woken_too(_metadata, LOCK_lw_cas));
	EXPECT_TRUE(last_reader_is_woken_too(_metadata, LOCK_lw_xadd));
	EXPECT_FALSE(last_reader_is_woken_too(_metadata, LOCK_lw_cas_fifo));
}

TEST(a_wakeup_that_finds_the_lock_taken_is_futile)
{
	fixture_open(LOCK_lw_cas);
	ASSERT_TRUE(try_as(0, X));
	ASSERT_TRUE(blocks(1, ACQUIRE, X));
	/* As if 0 had released and come straight back. */
	lw_wake(&fixture.lock.lw, &threads[0].ctx);
	ASSERT_TRUE(sleeps(1));
	release_as(0);
	ASSERT_TRUE(holds(1));
	EXPECT_EQ(1, counted(COUNT_FUTILE_WAKEUPS));
	EXPECT_EQ(2, counted(COUNT_SLEEPS));
	EXPECT_EQ(1, counted(COUNT_CONTENDED));
	EXPECT_EQ(counted(COUNT_WAIT_NS), counted(COUNT_MAX_WAIT_NS));
}

TEST(a_passing_reader_can_be_first)
{
	fixture_open(LOCK_lw_xadd_fair);
	ASSERT_TRUE(try_as(0, X));
	EXPECT_FALSE(atomic_read(&fixture.lock.lw.state) & LW_FAIR);
	for (int i = 1; i <= 2; i++) {
		EXPECT_EQ(-EBUSY,
			  lw_xadd_fair_try(&fixture.lock, &threads[1].ctx, S,
					   ATTEMPT_FIRST));
		EXPECT_EQ(LW_RELEASE_OK | LW_FAIR | LW_EXCLUSIVE,
			  atomic_read(&fixture.lock.lw.state));
		EXPECT_EQ(i, counted(COUNT_BACKOUTS));
	}
}

TEST(split_readers_share_no_word_and_a_writer_needs_them_all)
{
	struct lw_split *lock = (void *)&fixture.lock;

	fixture_open(LOCK_lw_split);
	for (int i = 1; i < THREADS; i++)
		ASSERT_TRUE(try_as(i, S));
	for (int i = 0; i < SPLIT_PARTS; i++)
		EXPECT_GE(1,
			  atomic_read(&lock->parts[i].lw.state) & LW_HOLDERS);
	EXPECT_FALSE(try_as(0, X));
	ASSERT_TRUE(blocks(0, ACQUIRE, X));
	for (int i = 1; i < THREADS; i++) {
		ASSERT_TRUE(sleeps(0));
		release_as(i);
	}
	ASSERT_TRUE(holds(0));
	EXPECT_EQ(1, counted(COUNT_CONTENDED));
}

/* Each look at the clock follows a thousand pauses, and none may give up. */
TEST(a_poller_with_no_closing_time_goes_on_waiting)
{
	for_each_lwlock("") {
		fixture.domain.polls = true;
		ASSERT_TRUE(try_as(0, X));
		launch(1, ACQUIRE, X);
		while (READ_ONCE(threads[1].stats[X].count[COUNT_SPINS]) <
			       100000 &&
		       !atomic_read(&threads[1].done))
			sched_yield();
		release_as(0);
		ASSERT_GE(finish(1), 0);
		release_as(1);
		EXPECT_EQ(0, counted(COUNT_SLEEPS));
		EXPECT_TRUE(at_rest());
	}
}

TEST(only_the_old_lock_queues_acquire_or_wait_last)
{
	for_each_lwlock("") {
		bool is_old = fixture.id == LOCK_lw_tas ||
			      fixture.id == LOCK_lw_tas_spin;

		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, ACQUIRE, X));
		ASSERT_TRUE(blocks(2, ACQUIRE_OR_WAIT, X));
		release_as(0);
		ASSERT_TRUE(holds(1));
		EXPECT_EQ(is_old, sleeps(2));
		release_as(1);
		EXPECT_EQ(-EAGAIN, finish(2));
		EXPECT_TRUE(at_rest());
	}
}

TEST(the_old_lock_sees_that_it_is_free_without_its_guard)
{
	for_each_lwlock("lw-tas") {
		ASSERT_TRUE(tas_trylock(&fixture.lock.guarded.guard));
		launch(1, WAIT_FOR_VARIABLE, S);
		EXPECT_EQ(0, finish(1));
	}
}

TEST_HARNESS_MAIN
