// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* PostgreSQL's workloads take the locks that their descriptions say. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "lib/runs.h"

#define S LWSCALE_SHARED
#define X LWSCALE_EXCLUSIVE
#define MB (1ULL << 20)

FIXTURE(scenarios)
{
	struct trial trial;
	long long reads, writes;
};

FIXTURE_SETUP(scenarios)
{
	ASSERT_EQ(0, trial_open(&self->trial));
	self->trial.spec.flags = LWSCALE_RUN_VERIFY;
	trial_set(&self->trial, "writes", 30 * PERCENT);
}

FIXTURE_TEARDOWN(scenarios)
{
	trial_close(&self->trial);
}

static long long acquired(const struct trial *trial, const char *lock_class,
			  unsigned int mode)
{
	return trial_sum(trial, "acquired",
			 (struct filter){ LWSCALE_ALL, lock_class, mode });
}

static bool run_soundly(FIXTURE_DATA(scenarios) * self, const char *until)
{
	if (!trial_run_until(&self->trial, until))
		return false;
	self->writes = trial_total(&self->trial, "write_ops");
	self->reads = trial_total(&self->trial, "ops") - self->writes;
	return !trial_total(&self->trial, "violations");
}

/* So many for each reading transaction, and so many for each writing one. */
#define EXPECT_EACH(lock_class, mode, read, write)           \
	EXPECT_EQ((read)*self->reads + (write)*self->writes, \
		  acquired(&self->trial, lock_class, mode))

TEST_F(scenarios, snapshot_counts)
{
	self->trial.spec.scenario = "snapshot";
	for (int variant = 0; variant < 4; variant++) {
		trial_set(&self->trial, "pad", variant % 2);
		trial_set(&self->trial, "reset-xmin", variant / 2);
		trial_set(&self->trial, "idle-backends", 50ULL * variant);
		trial_set(&self->trial, "gap", 13ULL * variant);
		ASSERT_TRUE(run_soundly(self, "write_ops"));
		EXPECT_EACH("procarray", S, 2, 2);
		EXPECT_EACH("procarray", X, 0, 1);
	}
	trial_set(&self->trial, "max-connections", 151);
	EXPECT_EQ(-EINVAL, lwscale_check(self->trial.lws, &self->trial.spec));
	trial_set(&self->trial, "max-connections", 152);
	EXPECT_EQ(0, lwscale_check(self->trial.lws, &self->trial.spec));
}

TEST_F(scenarios, a_pool_that_fits_starts_warm)
{
	struct trial *trial = &self->trial;

	trial->spec.scenario = "buffers";
	for (int atomic = 0; atomic < 2; atomic++) {
		trial_set(trial, "pin", atomic);
		ASSERT_TRUE(run_soundly(self, "write_ops"));
		EXPECT_EACH("mapping", S, 4, 4);
		EXPECT_EACH("mapping", X, 0, 0);
		EXPECT_EACH("content", S, 4, 3);
		EXPECT_EACH("content", X, 0, 1);
		EXPECT_EACH("pin", X, 8, 8);
		EXPECT_EACH("sweep", X, 0, 0);
		EXPECT_EQ(0, trial_total(trial, "buffer_misses"));
		EXPECT_EQ(acquired(trial, "mapping", S),
			  trial_total(trial, "buffer_hits"));
	}
}

/* Too few buffers for a sweep ever to be long enough to be abandoned. */
TEST_F(scenarios, a_miss_sweeps_and_takes_one_or_two_partitions)
{
	struct trial *trial = &self->trial;
	long long misses;

	trial->spec.scenario = "buffers";
	trial->spec.workers = 1;
	trial_set(trial, "pages", 1000000);
	trial_set(trial, "buffers", 16);
	for (int partitions = 1; partitions <= 1000; partitions *= 1000) {
		trial_set(trial, "partitions", partitions);
		ASSERT_TRUE(run_soundly(self, "buffer_misses"));
		misses = trial_total(trial, "buffer_misses");
		EXPECT_EACH("mapping", S, 5, 5);
		EXPECT_EQ(acquired(trial, "mapping", S),
			  trial_total(trial, "buffer_hits") + misses);
		EXPECT_LE(misses, acquired(trial, "sweep", X));
		EXPECT_LE(misses, acquired(trial, "mapping", X));
		EXPECT_EQ(partitions == 1,
			  misses == acquired(trial, "mapping", X));
		EXPECT_GE(2 * misses, acquired(trial, "mapping", X));
	}
}

/* One transaction has dozens of holds, and the run must not wait out each. */
TEST_F(scenarios, stalls_end_with_the_run)
{
	self->trial.spec.scenario = "pgbench";
	self->trial.spec.workers = 1;
	trial_set(&self->trial, "scale", 1);
	trial_set(&self->trial, "stall", LWSCALE_STALL(1000000000, 20 * MS));
	ASSERT_TRUE(run_soundly(self, "stalls"));
	EXPECT_EQ(1, trial_total(&self->trial, "stalls"));
}

TEST_F(scenarios, the_first_misses_find_victims_at_once)
{
	struct trial *trial = &self->trial;

	trial->spec.scenario = "buffers";
	trial->spec.duration_ns = MS;
	trial_set(trial, "pages", 500000);
	trial_set(trial, "buffers", 100000);
	ASSERT_TRUE(run_soundly(self, "buffer_misses"));
	EXPECT_GT(1000 + 10 * trial_total(trial, "buffer_misses"),
		  acquired(trial, "sweep", X));
}

TEST_F(scenarios, pgbench_counts)
{
	self->trial.spec.scenario = "pgbench";
	self->trial.spec.workers = 1;
	trial_set(&self->trial, "scale", 10);
	ASSERT_TRUE(run_soundly(self, "write_ops"));
	EXPECT_EACH("procarray", S, 2, 10);
	EXPECT_EACH("procarray", X, 0, 1);
	/* The account twice, a root and a page each for teller and branch, and 4 changes. */
	EXPECT_EACH("mapping", S, 4, 16);
	EXPECT_EACH("content", S, 4, 12);
	EXPECT_EACH("content", X, 0, 4);
	/* Five insertions and, with nobody to share it, the flush. */
	EXPECT_EACH("wal", X, 0, 6);
}

TEST_F(scenarios, commits_share_a_flush)
{
	struct trial *trial = &self->trial;
	int tries = 0;

	trial->spec.scenario = "pgbench";
	trial_unpin(trial, 8);
	trial_set(trial, "scale", 1);
	trial_set(trial, "writes", 100 * PERCENT);
	trial_set(trial, "flush", MS);
	do {
		ASSERT_TRUE(run_soundly(self, "write_ops"));
		ASSERT_GT(300, ++tries);
	} while (acquired(trial, "wal", X) == 6 * self->writes);
	EXPECT_LT(5 * self->writes, acquired(trial, "wal", X));
	EXPECT_GT(6 * self->writes, acquired(trial, "wal", X));
}

TEST_F(scenarios, every_lwlock_keeps_the_invariants)
{
	const struct lwscale_describe *lock;
	struct trial *trial = &self->trial;

	trial->spec.scenario = "pgbench";
	trial_unpin(trial, 10);
	trial_set(trial, "scale", 1);
	trial_set(trial, "shared-buffers", MB / 4);
	trial_set(trial, "partitions", 3);
	trial_set(trial, "zipf", 1000000);
	trial_set(trial, "think", 0);
	trial_set(trial, "stall", LWSCALE_STALL(2000000, 50 * US));
	for (unsigned int i = 0; (lock = trial_lock(trial, i)); i++) {
		trial->spec.lock = lock->name;
		trial_set(trial, "pin", i % 2);
		if (!(lock->flags & LWSCALE_LOCK_LWLOCK)) {
			EXPECT_EQ(-EINVAL,
				  lwscale_check(trial->lws, &trial->spec));
			continue;
		}
		EXPECT_TRUE(run_soundly(self, "contended"));
	}
}

TEST_F(scenarios, pgbench_runs_under_every_isolation)
{
	struct trial *trial = &self->trial;
	uint32_t offered = lwscale_get_info(trial->lws)->isolations;

	if (!trial->spec.cpus)
		SKIP(return, "needs two CPUs");
	trial->spec.scenario = "pgbench";
	trial_set(trial, "scale", 2);
	trial_set(trial, "shared-buffers", 29 * MB);
	for (uint32_t i = 0; offered >> i & 1; i++) {
		trial->spec.isolation = i;
		EXPECT_TRUE(run_soundly(self, "write_ops"));
	}
}

/* The limits on isolation allow for one slow operation after closing time. */
TEST_F(scenarios, no_transaction_starts_after_a_delay_has_used_up_the_time)
{
	struct trial *trial = &self->trial;

	trial_unpin(trial, 1);
	trial->spec.scenario = "pgbench";
	trial->spec.duration_ns = MS;
	trial_set(trial, "scale", 1);
	trial_set(trial, "think", 0);
	trial_set(trial, "writes", 5 * PERCENT);
	trial_set(trial, "flush", 10 * MS);
	for (int i = 0; i < 60; i++) {
		ASSERT_EQ(0, trial_run(trial));
		ASSERT_GE(1, trial_total(trial, "write_ops"));
	}
}

static uint64_t lock_value(const struct trial *trial, const char *name)
{
	return lwscale_find_entry(trial->lws, LWSCALE_TABLE_LOCKS, 0, name)
		       ->index +
	       1;
}

TEST_F(scenarios, a_class_can_have_its_own_lock)
{
	struct trial *trial = &self->trial;
	long long before = sysfs_total("lw-split", "acquired_shared");

	trial->spec.scenario = "pgbench";
	trial->spec.lock = "tas";
	trial_set(trial, "scale", 1);
	EXPECT_EQ(-EINVAL, lwscale_check(trial->lws, &trial->spec));
	EXPECT_NE(NULL, strstr(lwscale_error(), "--lock-for wal="));
	trial_set(trial, "lock-for-wal", lock_value(trial, "lw-cas"));
	trial_set(trial, "lock-for-mapping", lock_value(trial, "none"));
	EXPECT_EQ(-EINVAL, lwscale_check(trial->lws, &trial->spec));
	trial_set(trial, "lock-for-mapping", lock_value(trial, "lw-split"));
	ASSERT_EQ(0, trial_run(trial));
	if (command_on_kernel())
		EXPECT_EQ(acquired(trial, "mapping", S),
			  sysfs_total("lw-split", "acquired_shared") - before);
}

TEST_HARNESS_MAIN
