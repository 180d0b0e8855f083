// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The faults that this family of locks has had, and waiters that give up. */
#include <signal.h>
#include <sys/mman.h>

#include "locks/base/spin.h"
#include "fixture.h"

/* A writer with no thread: once woken, it has not run until we say so. */
#define GHOST 5

static const enum lock_id retrying[] = {
	LOCK_lw_tas, LOCK_lw_tas_spin,	LOCK_lw_xadd,
	LOCK_lw_cas, LOCK_lw_xadd_fair, LOCK_lw_cas_fair,
};

static void queue_ghost(void)
{
	struct lock_ctx *ghost = &threads[GHOST].ctx;

	if (fixture.id == LOCK_lw_tas || fixture.id == LOCK_lw_tas_spin)
		queue_join(&fixture.lock.guarded.queue, ghost, X);
	else
		lw_join_queue(&fixture.lock.lw, ghost, X);
}

static void update_as(int who, u64 value)
{
	lwlock_update_variable(fixture.id, &fixture.lock, &threads[who].ctx,
			       &fixture.variable, value);
}

static void await_back_off(int who)
{
	while (!READ_ONCE(threads[who].stats[S].count[COUNT_SPINS]) &&
	       !READ_ONCE(threads[who].stats[X].count[COUNT_SPINS]))
		sched_yield();
}

TEST(a_writer_behind_a_watcher_is_woken)
{
	for_each_lwlock("") {
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(2, ACQUIRE_OR_WAIT, X));
		ASSERT_TRUE(blocks(1, ACQUIRE, X));
		release_as(0);
		EXPECT_EQ(-EAGAIN, finish(2));
		ASSERT_TRUE(holds(1));
		release_as(1);
		EXPECT_TRUE(at_rest());
	}
}

TEST(readers_who_slept_behind_a_writer_hold_together)
{
	for_each_lwlock("") {
		ASSERT_TRUE(try_as(0, X));
		for (int i = 1; i <= 3; i++)
			ASSERT_TRUE(blocks(i, ACQUIRE, S));
		release_as(0);
		for (int i = 1; i <= 3; i++)
			EXPECT_LE(0, finish(i));
	}
}

TEST(a_watcher_does_not_stop_later_wakeups)
{
	for_each_lwlock("") {
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(2, ACQUIRE_OR_WAIT, S));
		release_as(0);
		EXPECT_EQ(-EAGAIN, finish(2));
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, ACQUIRE, X));
		release_as(0);
		EXPECT_TRUE(holds(1));
	}
}

TEST(a_variable_waiter_that_queues_while_release_ok_is_clear_is_woken)
{
	for (size_t i = 0; i < ARRAY_SIZE(retrying); i++) {
		fixture_open(retrying[i]);
		ASSERT_TRUE(try_as(0, X));
		queue_ghost();
		release_as(0);
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, WAIT_FOR_VARIABLE, S));
		release_as(0);
		ASSERT_FALSE(sleeps(1));
		EXPECT_EQ(0, finish(1));
	}
}

TEST(a_variable_waiter_behind_a_blocked_watcher_is_woken)
{
	struct lw *lock = &fixture.lock.lw;

	for_each_lwlock("+fifo") {
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, WAIT_FOR_VARIABLE, S));
		ASSERT_TRUE(blocks(2, ACQUIRE_OR_WAIT, X));
		/* A reader that is due gets in between release and hand-over. */
		atomic_add_return(LW_READER - LW_EXCLUSIVE, &lock->state);
		lw_fifo_hand_over(lock, &threads[0].ctx);
		ASSERT_FALSE(sleeps(1));
		EXPECT_EQ(0, finish(1));
		ASSERT_TRUE(sleeps(2));
		lw_fifo_release(lock, &threads[0].ctx, S, 0);
		EXPECT_EQ(-EAGAIN, finish(2));
	}
}

TEST(an_update_wakes_the_watchers_alone)
{
	for_each_lwlock("") {
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, ACQUIRE, S));
		ASSERT_TRUE(blocks(2, WAIT_FOR_VARIABLE, S));
		update_as(0, 0);
		EXPECT_EQ(1, threads[0].stats[X].count[COUNT_WAKEUPS]);
		ASSERT_TRUE(sleeps(2));
		update_as(0, 1ULL << 40);
		ASSERT_FALSE(sleeps(2));
		EXPECT_EQ(1, finish(2));
		EXPECT_EQ(1ULL << 40, threads[2].value);
		ASSERT_TRUE(sleeps(1));

		ASSERT_TRUE(blocks(2, WAIT_FOR_VARIABLE, S));
		lwlock_release_and_clear(fixture.id, &fixture.lock,
					 &threads[0].ctx, threads[0].result,
					 &fixture.variable, 7);
		EXPECT_EQ(0, finish(2));
		EXPECT_TRUE(holds(1));
		EXPECT_EQ(7, atomic64_read(&fixture.variable));
	}
}

TEST(an_update_just_before_the_waiter_queues_is_not_missed)
{
	static const enum lock_id ids[] = { LOCK_lw_cas, LOCK_lw_cas_fifo };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		fixture_open(ids[i]);
		ASSERT_TRUE(try_as(0, X));
		/* It has looked once, and cannot queue while we update. */
		lw_lock_queue(&fixture.lock.lw, &threads[0].ctx);
		launch(1, WAIT_FOR_VARIABLE, S);
		await_back_off(1);
		atomic64_xchg(&fixture.variable, 9);
		lw_unlock_queue(&fixture.lock.lw, &threads[0].ctx);
		ASSERT_FALSE(sleeps(1));
		EXPECT_EQ(1, finish(1));
		EXPECT_EQ(9, threads[1].value);
	}
}

/* Joins another queue the moment that its flag is clear. */
static void *requeue(void *arg)
{
	struct queue elsewhere = {};
	struct lock_ctx *me = arg;

	while (atomic_read_acquire(&me->waiter->waiting))
		cpu_relax();
	queue_join(&elsewhere, me, X);
	return NULL;
}

TEST(a_woken_waiter_may_reuse_its_links_at_once)
{
	for (int round = 0; round < 300; round++) {
		pthread_t thread;

		fixture_open(LOCK_lw_cas);
		ASSERT_TRUE(try_as(0, X));
		for (int i = 1; i < THREADS; i++)
			lw_join_queue(&fixture.lock.lw, &threads[i].ctx, S);
		/* A system call after its flag gives it time to run. */
		atomic_set(&fixture.waiters[1].event.parked, 1);
		ASSERT_EQ(0, pthread_create(&thread, NULL, requeue,
					    &threads[1].ctx));
		sched_yield();
		release_as(0);
		pthread_join(thread, NULL);
		EXPECT_TRUE(fixture.waiters[1].queued);
		for (int i = 2; i < THREADS; i++)
			ASSERT_EQ(0, atomic_read(&fixture.waiters[i].waiting));
	}
}

/* Only the head and its neighbours are readable, so a search would crash. */
TEST(leaving_the_queue_does_not_search_it)
{
	enum {
		COUNT = 4096,
		MIDDLE = COUNT / 2 + 8
	};
	size_t bytes = COUNT * sizeof(struct waiter), page = getpagesize();
	struct waiter *waiters = mmap(NULL, domain_bytes(COUNT),
				      PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct lock_ctx *me = &threads[0].ctx;

	fixture_open(LOCK_lw_cas);
	domain_init(&fixture.domain, waiters, COUNT, false, NULL);
	for (int i = 0; i < COUNT; i++) {
		lock_ctx_init(me, &fixture.domain, i, 1);
		stat_init(me, threads[0].stats);
		lw_join_queue(&fixture.lock.lw, me, X);
	}
	ASSERT_TRUE(try_as(1, X));
	ASSERT_EQ(0, mprotect((char *)waiters + page, bytes - page, PROT_NONE));
	ASSERT_EQ(0, mprotect((char *)waiters + bytes / 2, page,
			      PROT_READ | PROT_WRITE));
	lock_ctx_init(me, &fixture.domain, MIDDLE, 1);
	stat_init(me, threads[0].stats);
	lw_leave_queue(&fixture.lock.lw, me);
	EXPECT_EQ(me->number + 1, waiters[MIDDLE - 1].next);
	EXPECT_EQ(me->number - 1, waiters[MIDDLE + 1].prev);
}

static bool has_waiters(void)
{
	return atomic_read(&fixture.lock.lw.state) & LW_HAS_WAITERS;
}

TEST(leaving_and_waking_clear_has_waiters)
{
	static const enum lock_id ids[] = { LOCK_lw_xadd, LOCK_lw_cas,
					    LOCK_lw_cas_fair,
					    LOCK_lw_xadd_fifo };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		fixture_open(ids[i]);
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, WAIT_FOR_VARIABLE, S) && has_waiters());
		update_as(0, 1);
		/* As in PostgreSQL, an update leaves the bit to whoever is next. */
		EXPECT_FALSE(sleeps(1));
		ASSERT_TRUE(blocks(2, ACQUIRE, X) && has_waiters());
		wait_cancel(&threads[2].ctx);
		EXPECT_EQ(-ECANCELED, finish(2));
		EXPECT_FALSE(has_waiters());
		ASSERT_TRUE(blocks(3, ACQUIRE, X) && has_waiters());
		release_as(0);
		EXPECT_FALSE(sleeps(3) || has_waiters());
	}
}

static atomic_t signals;

static void count_signal(int number)
{
	atomic_inc_return(&signals);
}

TEST(signals_do_not_make_a_healthy_spinlock_stuck)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = count_signal },
		  NULL);
	fixture_open(LOCK_lw_tas);
	ASSERT_TRUE(tas_trylock(&fixture.lock.guarded.guard));
	launch(1, ACQUIRE, X);
	for (int i = 0; i < 2 * SPIN_MAX_SLEEPS; i++) {
		while (!parked(1))
			ASSERT_FALSE(atomic_read(&threads[1].done));
		pthread_kill(threads[1].id, SIGUSR1);
		while (atomic_read(&signals) == i)
			sched_yield();
	}
	tas_unlock(&fixture.lock.guarded.guard);
	EXPECT_EQ(0, finish(1));
}

TEST(the_back_off_grows_learns_and_gives_up)
{
	struct lock_ctx *me = &threads[0].ctx;
	struct backoff backoff = {};

	fixture_open(LOCK_tas);
	ASSERT_EQ(0, spin_back_off(me, &backoff, false));
	EXPECT_EQ(1000000, backoff.delay_ns);
	for (int i = 0; i < 4; i++) {
		u32 last = backoff.delay_ns;

		ASSERT_EQ(0, spin_back_off(me, &backoff, false));
		EXPECT_TRUE(backoff.delay_ns >= last &&
			    backoff.delay_ns <= 2 * last);
	}
	backoff.delay_ns = SPIN_DELAY_MAX_NS;
	ASSERT_EQ(0, spin_back_off(me, &backoff, false));
	EXPECT_EQ(1000000, backoff.delay_ns);

	for (int i = 0; i < 200; i++) {
		EXPECT_EQ(i < 90 ? 100 - i : 10, me->spins_per_delay);
		spin_learn(me, &backoff);
	}
	for (int i = 0; i < 20; i++) {
		EXPECT_EQ(i < 10 ? 10 + 100 * i : 1000, me->spins_per_delay);
		spin_learn(me, &(struct backoff){});
	}

	backoff.sleeps = SPIN_MAX_SLEEPS;
	EXPECT_EQ(-EDEADLK, spin_back_off(me, &backoff, false));
	EXPECT_EQ(RUN_STUCK, domain_state(&fixture.domain));
}

TEST(a_back_out_wakes_like_a_release)
{
	fixture_open(LOCK_lw_xadd_fair);
	ASSERT_TRUE(try_as(0, S));
	release_as(0);
	/* A writer that failed on a passing count, which is now ours. */
	queue_ghost();
	EXPECT_EQ(-EBUSY, lw_xadd_fair_try(&fixture.lock, &threads[0].ctx, S,
					   ATTEMPT_FIRST));
	EXPECT_EQ(0, atomic_read(&fixture.waiters[GHOST].waiting));
}

/* They never queue, so their counts could keep a waiting writer out. */
TEST(conditional_readers_leave_no_count_in_a_fair_lock)
{
	for_each_lwlock("xadd+") {
		ASSERT_TRUE(try_as(0, X));
		EXPECT_FALSE(try_as(1, S));
		EXPECT_EQ(0, counted(COUNT_BACKOUTS));
	}
}

TEST(a_watcher_is_not_refused_for_its_own_sake)
{
	for_each_lwlock("") {
		const struct lock_kind *kind = lock_kinds[fixture.id];
		struct lock_ctx *me = &threads[2].ctx;

		ASSERT_TRUE(try_as(0, S) && try_as(1, S));
		release_as(0);
		ASSERT_EQ(ATTEMPT_WOKEN,
			  kind->watching->watch(&fixture.lock, me, WATCH_FREE,
						S));
		EXPECT_LE(0, kind->try_acquire(&fixture.lock, me, S,
					       ATTEMPT_WOKEN));
		EXPECT_EQ(0, counted(COUNT_OVERTAKES) + counted(COUNT_WAKEUPS));
	}
}

TEST(a_waiter_that_gives_up_passes_its_wakeup_on)
{
	for (size_t i = 0; i < ARRAY_SIZE(retrying); i++) {
		fixture_open(retrying[i]);
		ASSERT_TRUE(try_as(0, X));
		queue_ghost();
		ASSERT_TRUE(blocks(1, ACQUIRE, X));
		release_as(0);
		ASSERT_TRUE(sleeps(1));
		lock_kinds[fixture.id]->watching->unwatch(&fixture.lock,
							  &threads[GHOST].ctx);
		EXPECT_TRUE(holds(1));
	}
}

TEST(a_fifo_waiter_that_gives_up_passes_the_lock_on)
{
	struct lw *lock = &fixture.lock.lw;

	for_each_lwlock("+fifo") {
		ASSERT_TRUE(try_as(0, X));
		ASSERT_TRUE(blocks(1, ACQUIRE, X) && blocks(2, ACQUIRE, X));
		/* It has given up, but cannot leave before it is granted. */
		lw_lock_queue(lock, &threads[0].ctx);
		wait_cancel(&threads[1].ctx);
		await_back_off(1);
		lw_unlock_queue(lock, &threads[0].ctx);
		release_as(0);
		EXPECT_EQ(-ECANCELED, finish(1));
		EXPECT_TRUE(holds(2));
	}
}

TEST(readers_who_yielded_to_a_writer_that_gives_up_come_in)
{
	for_each_lwlock("+f") {
		ASSERT_TRUE(try_as(3, S) && try_as(0, S));
		release_as(3);
		ASSERT_TRUE(blocks(1, ACQUIRE, X) && blocks(2, ACQUIRE, S));
		wait_cancel(&threads[1].ctx);
		EXPECT_EQ(-ECANCELED, finish(1));
		EXPECT_TRUE(holds(2));
	}
}

TEST(every_wait_can_time_out_and_leaves_no_trace)
{
	for_each_lwlock("") {
		ASSERT_TRUE(try_as(0, X));
		for (int op = ACQUIRE; op <= WAIT_FOR_VARIABLE; op++) {
			threads[1].ctx.deadline = host_clock() + 100000;
			launch(1, op, op % 2);
			EXPECT_EQ(-ETIMEDOUT, finish(1));
		}
		release_as(0);
		EXPECT_TRUE(at_rest());
	}
}

TEST_HARNESS_MAIN
