// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The replay scenario and its checks of a trace, on the back end under test. */
#include <kselftest_harness.h>

#include "lib/command.h"
#include "lib/runs.h"
#include "lib/traces.h"
#include "userspace/cli/base/base.h"

FIXTURE(replay)
{
	struct trial trial;
	struct lwscale_data trace;
};

FIXTURE_SETUP(replay)
{
	ASSERT_EQ(0, trial_open(&self->trial));
	self->trial.spec.scenario = "replay";
	trial_set(&self->trial, "trace", (uintptr_t)&self->trace);
}

FIXTURE_TEARDOWN(replay)
{
	trial_close(&self->trial);
	free((void *)self->trace.bytes);
}

static void load(FIXTURE_DATA(replay) * self, const char *groups,
		 const char *events)
{
	free((void *)self->trace.bytes);
	self->trace = trace_of(groups, events);
}

static bool refused(FIXTURE_DATA(replay) * self, int err, const char *words)
{
	int got = lwscale_check(self->trial.lws, &self->trial.spec);

	if (got == -err && strstr(lwscale_error(), words))
		return true;
	printf("# got %d: %s\n", got, got ? lwscale_error() : "");
	return false;
}

static long long count(const struct trial *trial, const char *counter,
		       unsigned int lock_class, unsigned int mode)
{
	unsigned int index = lwscale_find_entry(trial->lws,
						LWSCALE_TABLE_COUNTERS, 0,
						counter)
				     ->index;
	const struct lwscale_record *record;
	long long sum = 0;

	for (size_t i = 0; (record = lwscale_result_record(trial->result, i));
	     i++)
		if (record->counter == index &&
		    record->lock_class == lock_class &&
		    (mode == LWSCALE_ALL || record->mode == mode))
			sum += (long long)record->value;
	return sum;
}

TEST_F(replay, each_transaction_makes_the_acquisitions_that_were_recorded)
{
	long long ops;

	load(self, "shared cold=50 worker=8 shared spin",
	     "S0 S1 X2 w100 X4 R4 U2 C2 R0 R1 S0 S0 R0 R0 V2 V2.1 O3 z1000 R3 o3 t0 T1.1 R1.1 ;");
	self->trial.spec.flags = LWSCALE_RUN_VERIFY;
	ASSERT_TRUE(trial_run_until(&self->trial, "ops"));
	ops = trial_total(&self->trial, "ops");
	EXPECT_EQ(3 * ops, count(&self->trial, "acquired", 0, LWSCALE_SHARED));
	EXPECT_EQ(0, count(&self->trial, "acquired", 0, LWSCALE_EXCLUSIVE));
	EXPECT_EQ(ops, count(&self->trial, "acquired", 1, LWSCALE_SHARED));
	EXPECT_EQ(ops, count(&self->trial, "acquired", 1, LWSCALE_EXCLUSIVE));
	EXPECT_EQ(ops, count(&self->trial, "acquired", 2, LWSCALE_EXCLUSIVE));
	EXPECT_EQ(2 * ops,
		  count(&self->trial, "acquired", 3, LWSCALE_EXCLUSIVE));
	EXPECT_EQ(ops, count(&self->trial, "acquired", 4, LWSCALE_EXCLUSIVE));
	EXPECT_EQ(0, trial_total(&self->trial, "skipped_holds"));
	EXPECT_EQ(0, trial_total(&self->trial, "violations"));
}

/* Every holder sleeps, so whoever shares its lock meets it. */
TEST_F(replay, only_shared_locks_are_contended)
{
	load(self, "private worker=8 shared",
	     "X0 z50000 R0 X1 z50000 R1 X2 z400000 R2 ;");
	trial_unpin(&self->trial, 8);
	ASSERT_TRUE(trial_run_until(&self->trial, "contended"));
	EXPECT_EQ(0, count(&self->trial, "contended", 0, LWSCALE_ALL));
	EXPECT_EQ(0, count(&self->trial, "contended", 1, LWSCALE_ALL));
	EXPECT_LT(0, count(&self->trial, "contended", 2, LWSCALE_ALL));
}

TEST_F(replay, opposite_orders_do_not_deadlock)
{
	load(self, "shared shared",
	     "X0 z100000 X1 R1 R0 ; X1 z100000 X0 R0 R1 ;");
	trial_unpin(&self->trial, 4);
	self->trial.spec.flags = LWSCALE_RUN_VERIFY;
	ASSERT_TRUE(trial_run_until(&self->trial, "skipped_holds"));
	EXPECT_EQ(0, trial_total(&self->trial, "violations"));
	EXPECT_EQ(2 * trial_total(&self->trial, "ops"),
		  trial_total(&self->trial, "acquired") +
			  trial_total(&self->trial, "skipped_holds"));
}

TEST_F(replay, a_class_takes_a_lock_of_its_own)
{
	unsigned int tas = lwscale_find_entry(self->trial.lws,
					      LWSCALE_TABLE_LOCKS, 0, "tas")
				   ->index;

	load(self, "shared shared", "S0 z200000 R0 X1 U1 R1 ;");
	trial_unpin(&self->trial, 4);
	ASSERT_TRUE(trial_run_until(&self->trial, "ops"));
	EXPECT_EQ(0, count(&self->trial, "contended", 0, LWSCALE_ALL));
	trial_set(&self->trial, "lock-for-0", 1 + tas);
	for (int i = 0;
	     i < 100 && !count(&self->trial, "contended", 0, LWSCALE_ALL); i++)
		ASSERT_EQ(0, trial_run(&self->trial));
	EXPECT_LT(0, count(&self->trial, "contended", 0, LWSCALE_ALL));

	trial_set(&self->trial, "lock-for-1", 1 + tas);
	EXPECT_TRUE(refused(self, EINVAL, "the class g1 waits for variables"));
	trial_set(&self->trial, "lock-for-1", 1000);
	EXPECT_TRUE(refused(self, EINVAL, "lock-for-1 must be 0 to"));
	trial_set(&self->trial, "lock-for-1", 0);
	trial_set(&self->trial, "lock-for-2", 0);
	EXPECT_TRUE(refused(self, ENOENT, "the trace has no class 2"));
	self->trial.spec.scenario = "micro";
	self->trial.spec.args++;
	self->trial.spec.nr_args--;
	EXPECT_TRUE(
		refused(self, ENOENT, "micro has no parameter 'lock-for-0'"));
}

TEST_F(replay, the_limits_on_holds_apply)
{
	if (!command_on_kernel()) {
		lwscale_close(self->trial.lws);
		ASSERT_EQ(0, lwscale_open("sim", &self->trial.lws));
		self->trial.cpus[0] = 0;
		self->trial.cpus[1] = 1;
	}
	self->trial.spec.isolation = LWSCALE_ISOLATION_PREEMPT;
	load(self, "shared", "X0 w1000 R0 z20000 ;");
	EXPECT_TRUE(trial_run_until(&self->trial, "ops"));
	EXPECT_EQ(0, trial_total(&self->trial, "sleeps"));
	load(self, "shared", "S0 R0 ; X0 w25000000 z25000000 R0 ;");
	EXPECT_TRUE(refused(self, EINVAL, "over the limit of 100 ms"));
	load(self, "shared", "S0 R0 w95000000 ;");
	EXPECT_TRUE(refused(self, EINVAL, "over the limit of 100 ms"));
	self->trial.spec.isolation = LWSCALE_ISOLATION_COOPERATIVE;
	EXPECT_EQ(0, lwscale_check(self->trial.lws, &self->trial.spec));
	load(self, "shared", "X0 w101000000 R0 ;");
	EXPECT_TRUE(refused(self, EINVAL, "over the limit of 100 ms"));
}

TEST_F(replay, no_transaction_may_last_over_a_minute)
{
	char events[64 * sizeof("z1000000000 ")], *end = stpcpy(events, "X0 ");

	for (int i = 0; i < 61; i++)
		end = stpcpy(end, "z1000000000 ");
	sprintf(end, "R0 ;");
	load(self, "shared", events);
	EXPECT_TRUE(refused(self, EINVAL, "one operation could take 61 s"));
}

TEST_F(replay, a_bad_header_is_refused_for_what_it_is)
{
	struct lwscale_trace_header *header;

	load(self, "shared", "S0 R0 ;");
	header = (void *)self->trace.bytes;
	EXPECT_EQ(0, lwscale_check(self->trial.lws, &self->trial.spec));
	self->trace.size--;
	EXPECT_TRUE(refused(self, EINVAL,
			    "truncated: it has 175 of its 176 bytes"));
	self->trace.size = sizeof(*header) - 1;
	EXPECT_TRUE(refused(self, EINVAL, "too short"));
	self->trace.size = (64 << 20) + 1;
	EXPECT_TRUE(refused(self, EINVAL, "at most 64 MiB"));
	self->trace.size = 176;
	header->nr_events = UINT32_MAX;
	EXPECT_TRUE(refused(self, EINVAL, "truncated"));
	header->nr_events = 2;
	EXPECT_TRUE(refused(self, EINVAL, "its header does not fit"));
	header->format = 2;
	EXPECT_TRUE(refused(self, EOPNOTSUPP, "the newer format 2"));
	header->magic[7] = 'F';
	EXPECT_TRUE(refused(self, EINVAL, "not a trace"));
	self->trial.spec.nr_args = 0;
	EXPECT_TRUE(refused(self, EINVAL, "needs a trace"));
}

TEST_F(replay, a_trace_that_makes_no_sense_is_refused)
{
	static const struct {
		const char *groups, *events, *words;
	} cases[] = {
		{ "shared", "S1 R1 ;", "event 0" },
		{ "shared=2", "S0.2 R0.2 ;", "event 0" },
		{ "shared", "R0 ;", "event 0" },
		{ "shared=2", "S0 R0.1 ;", "event 1" },
		{ "shared", "S0 ;", "event 1" },
		{ "shared", "S0 R0", "event 1" },
		{ "shared", "S0 U0 R0 ;", "event 1" },
		{ "shared", "S0 C0 ;", "event 1" },
		{ "shared", "S0 w1000000001 R0 ;", "event 1" },
		{ "shared", "S0 R0 z1000000001 ;", "event 2" },
		{ "shared cold=0", "S0 R0 ;", "group 1" },
		{ "cold=1048577", "S0 R0 ;", "group 0" },
		{ "shared", "z5 ;", "takes no lock" },
	};
	char deep[65 * 3 + 1] = "";

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		load(self, cases[i].groups, cases[i].events);
		EXPECT_TRUE(refused(self, EINVAL, cases[i].words));
	}
	for (char *end = deep; end < deep + sizeof(deep) - 1;)
		end = stpcpy(end, "S0 ");
	load(self, "shared", deep);
	EXPECT_TRUE(refused(self, EINVAL, "event 64"));

	load(self, "shared shared", "S0 R0 ;");
	((struct lwscale_trace_class *)lwscale_trace_classes(
		self->trace.bytes))[1]
		.name[1] = '0';
	EXPECT_TRUE(refused(self, EINVAL, "class 1"));
	((struct lwscale_trace_class *)lwscale_trace_classes(
		self->trace.bytes))[1]
		.name[1] = '\n';
	EXPECT_TRUE(refused(self, EINVAL, "class 1"));
	load(self, "private=1048576", "S0 R0 ;");
	trial_unpin(&self->trial, 257);
	EXPECT_TRUE(refused(self, EINVAL, "would have 269484032 locks"));
}

/* Whatever one changed byte makes of a trace, it is refused or it runs to its end. */
TEST_F(replay, no_changed_byte_does_harm)
{
	uint64_t random = 1;
	int accepted = 0;

	self->trial.spec.duration_ns = 100 * US;
	self->trial.spec.flags = LWSCALE_RUN_VERIFY;
	for (int i = 0; i < 300; i++) {
		load(self, "shared cold=9 private=2 spin",
		     "S0 X1.3 X2.1 X3 R3 U1.3 R0 C1.3 R2.1 ; O0 V1 R0 o1 ;");
		((uint8_t *)self->trace
			 .bytes)[random_next(&random) % self->trace.size] ^=
			1 << random_next(&random) % 3;
		if (lwscale_check(self->trial.lws, &self->trial.spec))
			continue;
		if (accepted++ % 4)
			continue;
		ASSERT_EQ(0, trial_run(&self->trial));
		ASSERT_EQ(0, trial_total(&self->trial, "violations"));
	}
	EXPECT_LT(30, accepted);
	EXPECT_GT(270, accepted);
}

TEST_HARNESS_MAIN
