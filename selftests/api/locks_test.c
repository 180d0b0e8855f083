// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One suite for every lock that the back end lists, under every isolation. */
#include <kselftest_harness.h>

#include "lib/runs.h"

#define for_each_lock(lock, trial) \
	for (unsigned int i_ = 0; ((lock) = next_lock(trial, &i_));)

FIXTURE(locks)
{
	struct trial trial;
};

FIXTURE_SETUP(locks)
{
	ASSERT_EQ(0, trial_open(&self->trial));
	self->trial.spec.flags = LWSCALE_RUN_VERIFY;
}

FIXTURE_TEARDOWN(locks)
{
	trial_close(&self->trial);
}

/* Selects the next real lock that the back end would run as things stand. */
static const struct lwscale_describe *next_lock(struct trial *trial,
						unsigned int *index)
{
	const struct lwscale_describe *lock;

	while ((lock = trial_lock(trial, (*index)++))) {
		bool polls = trial->spec.isolation >= LWSCALE_ISOLATION_PREEMPT;

		if (!(lock->flags & LWSCALE_LOCK_EXCLUDES) ||
		    lock_is_distorted(lock) ||
		    (polls && (lock->flags & LWSCALE_LOCK_MUST_SLEEP)))
			continue;
		trial->spec.lock = lock->name;
		break;
	}
	return lock;
}

/* What must hold after any run. */
static void check_books(struct __test_metadata *_metadata, struct trial *trial,
			const struct lwscale_describe *lock)
{
	long long contended = trial_total(trial, "contended");
	long long waits = trial_total(trial, "wait_histogram");

	EXPECT_EQ(0, trial_total(trial, "violations"))
	TH_LOG("%s broke exclusion", lock->name);
	EXPECT_EQ(trial_total(trial, "ops"), trial_total(trial, "acquired"));
	EXPECT_EQ(trial_total(trial, "hold_histogram"),
		  trial_total(trial, "acquire_histogram"));
	EXPECT_GE(trial_total(trial, "elapsed_ns"),
		  trial->spec.workers * trial->spec.duration_ns);
	EXPECT_LE(trial_total(trial, "overlap_ns"),
		  trial_total(trial, "elapsed_ns"));
	if (lock->flags & LWSCALE_LOCK_RIVAL) {
		EXPECT_EQ(ABSENT, contended);
		EXPECT_EQ(ABSENT, waits);
		return;
	}
	EXPECT_EQ(contended ?: ABSENT, waits);
	EXPECT_LE(contended, trial_total(trial, "acquired"));
	EXPECT_LE(trial_total(trial, "cut_short"), contended);
}

TEST_F(locks, alone_nobody_waits)
{
	const struct lwscale_describe *lock;
	struct trial *trial = &self->trial;
	long long none;

	trial->spec.workers = 1;
	trial_set(trial, "writes", 50 * PERCENT);
	for_each_lock(lock, trial) {
		ASSERT_TRUE(trial_run_until(trial, "ops"));
		check_books(_metadata, trial, lock);
		none = lock->flags & LWSCALE_LOCK_RIVAL ? ABSENT : 0;
		EXPECT_EQ(none, trial_total(trial, "contended"));
		EXPECT_EQ(none, trial_total(trial, "spins"));
		EXPECT_EQ(none, trial_total(trial, "wakeups"));
	}
}

TEST_F(locks, exclusion_under_every_isolation)
{
	const struct lwscale_describe *lock;
	struct trial *trial = &self->trial;
	uint32_t offered = lwscale_get_info(trial->lws)->isolations;

	if (!trial->spec.cpus)
		SKIP(return, "needs two CPUs");
	trial_set(trial, "writes", 30 * PERCENT);
	trial_set(trial, "hold", 200);
	trial_set(trial, "lines", 2);
	trial->spec.warmup_ns = MS;
	for (uint32_t i = 0; offered >> i & 1; i++) {
		trial->spec.isolation = i;
		for_each_lock(lock, trial) {
			bool ours = !(lock->flags & LWSCALE_LOCK_RIVAL);

			ASSERT_TRUE(trial_run_until(trial, ours ? "contended" :
								  "ops"));
			check_books(_metadata, trial, lock);
			if (ours && i >= LWSCALE_ISOLATION_PREEMPT)
				EXPECT_EQ(0, trial_total(trial, "sleeps"));
		}
	}
}

TEST_F(locks, more_workers_than_cpus)
{
	const struct lwscale_describe *lock;
	struct trial *trial = &self->trial;

	trial_unpin(trial, 9);
	trial_set(trial, "writes", 20 * PERCENT);
	trial_set(trial, "lock-count", 3);
	trial_set(trial, "zipf", 1000000);
	for_each_lock(lock, trial) {
		ASSERT_TRUE(trial_run_until(trial, "ops"));
		check_books(_metadata, trial, lock);
	}
}

TEST_F(locks, stalled_holders_put_waiters_to_sleep)
{
	const struct lwscale_describe *lock;
	struct trial *trial = &self->trial;

	trial_unpin(trial, 4);
	trial_set(trial, "writes", 50 * PERCENT);
	trial_set(trial, "stall", LWSCALE_STALL(100000000, 200 * US));
	for_each_lock(lock, trial) {
		/* The queue spinlocks sleep only after a far longer wait. */
		bool sleeps = !(lock->flags & LWSCALE_LOCK_RIVAL) &&
			      strcmp(lock->name, "ticket") != 0 &&
			      strcmp(lock->name, "mcs") != 0;

		if (lock->flags & LWSCALE_LOCK_ATOMIC) {
			EXPECT_EQ(-EINVAL,
				  lwscale_check(trial->lws, &trial->spec));
			continue;
		}
		ASSERT_TRUE(
			trial_run_until(trial, sleeps ? "sleeps" : "stalls"));
		check_books(_metadata, trial, lock);
	}
}

TEST_F(locks, a_sleep_is_seen_whatever_the_lock)
{
	const struct lwscale_describe *lock;
	struct trial *trial = &self->trial;

	trial_set(trial, "think-sleep", MS);
	for_each_lock(lock, trial)
		EXPECT_TRUE(trial_run_until(trial, "voluntary_switches"));
}

static void stop(void *lws)
{
	lwscale_stop(lws);
}

TEST_F(locks, a_stop_ends_holds_and_waits)
{
	const struct lwscale_describe *lock;
	struct trial *trial = &self->trial;

	trial_unpin(trial, 3);
	trial_set(trial, "writes", 60 * PERCENT);
	trial_set(trial, "hold", 30 * MS);
	trial->spec.duration_ns = HOUR;
	trial->spec.tick = stop;
	trial->spec.context = trial->lws;
	for_each_lock(lock, trial)
		EXPECT_EQ(-ECANCELED, lwscale_run(trial->lws, &trial->spec,
						  &trial->result));
}

TEST_F(locks, verification_catches_no_lock)
{
	struct trial *trial = &self->trial;

	trial->spec.lock = "none";
	trial_set(trial, "writes", PERCENT);
	EXPECT_TRUE(trial_run_until(trial, "violations"));
}

TEST_HARNESS_MAIN
