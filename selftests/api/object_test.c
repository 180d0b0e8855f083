// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a holder can do, with each of our locks. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "lib/command.h"
#include "lib/objects.h"
#include "lib/runs.h"

#define SHARED LWSCALE_SHARED
#define EXCLUSIVE LWSCALE_EXCLUSIVE

FIXTURE(object)
{
	struct rig rig;
};

FIXTURE_SETUP(object)
{
	if (!have_device())
		SKIP(return, "needs /dev/lwscale");
}

FIXTURE_TEARDOWN(object)
{
	rig_close(&self->rig);
}

TEST_F(object, only_readers_hold_it_together)
{
	struct rig *rig = &self->rig;

	while (rig_next(rig, 0)) {
		bool shares = rig->kind->flags & LWSCALE_LOCK_SHARED;

		ASSERT_EQ(0, lwscale_lock_acquire(rig->first, EXCLUSIVE, 0));
		ASSERT_EQ(1, state_of(rig->lock).exclusive);
		ASSERT_EQ(-EBUSY, lwscale_lock_try(rig->second, SHARED));
		ASSERT_EQ(-EBUSY, lwscale_lock_try(rig->second, EXCLUSIVE));
		ASSERT_EQ(0, lwscale_lock_release(rig->first));

		ASSERT_EQ(0, lwscale_lock_acquire(rig->first, SHARED, 0));
		ASSERT_EQ(-EBUSY, lwscale_lock_try(rig->second, EXCLUSIVE));
		ASSERT_EQ(shares ? 0 : -EBUSY,
			  lwscale_lock_try(rig->second, SHARED));
		ASSERT_EQ(shares ? 2 : 0, state_of(rig->lock).shared);
		ASSERT_EQ(shares ? 0 : 1, state_of(rig->lock).exclusive);
		ASSERT_EQ(0, lwscale_lock_release(rig->first));
		ASSERT_EQ(shares ? 0 : -EPERM,
			  lwscale_lock_release(rig->second));
		ASSERT_TRUE(is_free(rig->lock, rig->first));
	}
}

TEST_F(object, a_release_lets_a_waiter_in)
{
	static const int modes[][2] = { { EXCLUSIVE, SHARED },
					{ EXCLUSIVE, EXCLUSIVE },
					{ SHARED, EXCLUSIVE } };
	struct rig *rig = &self->rig;
	struct call call;

	while (rig_next(rig, 0)) {
		for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
			ASSERT_EQ(0, lwscale_lock_try(rig->first, modes[i][0]));
			call_start(&call, rig->second, modes[i][1]);
			await_sleepers(rig->lock, 1);
			ASSERT_EQ(-EALREADY, lwscale_lock_release(rig->second));
			ASSERT_EQ(0, lwscale_lock_release(rig->first));
			ASSERT_EQ(0, call_finish(&call));
			ASSERT_EQ(-EBUSY,
				  lwscale_lock_try(rig->first, EXCLUSIVE));
			/* The hold is the process's, not that thread's. */
			ASSERT_EQ(0, lwscale_lock_release(rig->second));
		}
	}
}

TEST_F(object, taking_it_again_is_refused_and_keeps_the_hold)
{
	struct rig *rig = &self->rig;

	while (rig_next(rig, 0)) {
		for (int held = SHARED; held <= EXCLUSIVE; held++) {
			ASSERT_EQ(0, lwscale_lock_try(rig->first, held));
			ASSERT_EQ(-EDEADLK, lwscale_lock_try(rig->first, held));
			ASSERT_EQ(-EDEADLK,
				  lwscale_lock_acquire(rig->first, SHARED, 0));
			ASSERT_EQ(-EDEADLK, lwscale_lock_acquire(rig->first,
								 EXCLUSIVE, 0));
			ASSERT_EQ(-EPERM, lwscale_lock_release(rig->second));
			ASSERT_EQ(-EBUSY,
				  lwscale_lock_try(rig->second, EXCLUSIVE));
			ASSERT_EQ(0, lwscale_lock_release(rig->first));
			ASSERT_EQ(-EPERM, lwscale_lock_release(rig->first));
		}
	}
}

TEST_F(object, a_deadline_ends_any_wait)
{
	struct rig *rig = &self->rig;
	uint64_t value = 0;

	while (rig_next(rig, 0)) {
		/* Only a wait looks at it. */
		ASSERT_EQ(0, lwscale_lock_acquire(rig->first, EXCLUSIVE, 1));
		for (int wait = 0; wait < nr_waits(rig->kind); wait++) {
			ASSERT_EQ(-ETIMEDOUT,
				  do_wait(rig->second, wait, &value, 1));
			ASSERT_EQ(-ETIMEDOUT, do_wait(rig->second, wait, &value,
						      from_now(2 * MS)));
		}
		ASSERT_EQ(0, lwscale_lock_release(rig->first));
		ASSERT_TRUE(is_free(rig->lock, rig->second));
	}
}

/* Whether a reader with @deadline sleeps, and then gets the lock. */
static bool outwaits(const struct rig *rig, uint64_t deadline)
{
	int status = -1;
	pid_t child;

	if (lwscale_lock_try(rig->first, EXCLUSIVE))
		return false;
	child = fork();
	if (!child)
		_exit(lwscale_lock_acquire(lwscale_lock_attach(rig->lock),
					   SHARED, deadline));
	while (!state_of(rig->lock).sleeping)
		if (waitpid(child, NULL, WNOHANG))
			return false;
	lwscale_lock_release(rig->first);
	waitpid(child, &status, 0);
	return !status;
}

TEST_F(object, a_distant_deadline_does_not_wrap)
{
	struct rig *rig = &self->rig;

	while (rig_next(rig, LWSCALE_LOCK_SHARED)) {
		ASSERT_TRUE(outwaits(rig, from_now(HOUR)));
		ASSERT_TRUE(outwaits(rig, INT64_MAX));
		ASSERT_TRUE(outwaits(rig, UINT64_MAX));
	}
}

TEST_F(object, a_deadline_is_on_the_callers_clock)
{
	static const char a_day_ahead[] = "monotonic 86400 0";
	struct rig *rig = &self->rig;
	int offsets, status;
	pid_t child;

	if (kernel_is_uml())
		SKIP(return, NOT_IN_UML "has no time namespaces");
	if (unshare(CLONE_NEWTIME))
		SKIP(return, "needs a time namespace");
	offsets = open("/proc/self/timens_offsets", O_WRONLY);
	ASSERT_LT(0, write(offsets, a_day_ahead, strlen(a_day_ahead)));
	while (rig_next(rig, 0)) {
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		child = fork();
		if (!child)
			_exit(-lwscale_lock_acquire(lwscale_lock_attach(
							    rig->lock),
						    SHARED, from_now(MS)));
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_EQ(ETIMEDOUT, WEXITSTATUS(status));
	}
}

TEST_F(object, a_signal_ends_any_wait)
{
	struct rig *rig = &self->rig;
	struct call call;

	catch_signal(SIGUSR1);
	while (rig_next(rig, 0)) {
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		for (int wait = 0; wait < nr_waits(rig->kind); wait++) {
			call_start(&call, rig->second, wait);
			await_sleepers(rig->lock, 1);
			pthread_kill(call.id, SIGUSR1);
			ASSERT_EQ(-EINTR, call_finish(&call));
		}
		ASSERT_EQ(0, lwscale_lock_release(rig->first));
		ASSERT_TRUE(is_free(rig->lock, rig->second));
	}
}

TEST_F(object, acquire_or_wait_does_one_or_the_other)
{
	struct rig *rig = &self->rig;
	struct call call;

	while (rig_next(rig, LWSCALE_LOCK_LWLOCK)) {
		for (int held = SHARED; held <= EXCLUSIVE; held++) {
			ASSERT_EQ(0, lwscale_lock_acquire_or_wait(rig->first,
								  held, 0));
			call_start(&call, rig->second, TAKE_OR_WAIT);
			await_sleepers(rig->lock, 1);
			ASSERT_EQ(0, lwscale_lock_release(rig->first));
			ASSERT_EQ(-EAGAIN, call_finish(&call));
			ASSERT_TRUE(is_free(rig->lock, rig->second));
		}
	}
}

TEST_F(object, a_watcher_sees_an_update_or_the_release)
{
	struct rig *rig = &self->rig;
	struct call call;

	while (rig_next(rig, LWSCALE_LOCK_LWLOCK)) {
		uint64_t value = 5;

		ASSERT_EQ(0, lwscale_lock_wait_var(rig->second, &value, 0));
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		ASSERT_EQ(1, lwscale_lock_wait_var(rig->second, &value, 0));
		ASSERT_EQ(0, value);

		call_start(&call, rig->second, WAIT_VAR);
		await_sleepers(rig->lock, 1);
		ASSERT_EQ(0, lwscale_lock_update_var(rig->first, UINT64_MAX));
		ASSERT_EQ(1, call_finish(&call));
		ASSERT_EQ(UINT64_MAX, call.value);
		ASSERT_EQ(0, lwscale_lock_release_and_clear(rig->first, 0));
		ASSERT_EQ(0, state_of(rig->lock).variable);

		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		call_start(&call, rig->second, WAIT_VAR);
		await_sleepers(rig->lock, 1);
		ASSERT_EQ(0, lwscale_lock_release_and_clear(rig->first, 7));
		ASSERT_EQ(0, call_finish(&call));
		ASSERT_EQ(7, state_of(rig->lock).variable);
		ASSERT_TRUE(is_free(rig->lock, rig->second));
	}
}

TEST_F(object, only_an_lwlocks_exclusive_holder_sets_the_variable)
{
	struct rig *rig = &self->rig;
	uint64_t value = 0;

	while (rig_next(rig, 0)) {
		bool lwlock = rig->kind->flags & LWSCALE_LOCK_LWLOCK;
		int refusal = lwlock ? -EPERM : -EOPNOTSUPP;

		ASSERT_EQ(0, lwscale_lock_try(rig->first, SHARED));
		ASSERT_EQ(refusal, lwscale_lock_update_var(rig->first, 1));
		ASSERT_EQ(refusal,
			  lwscale_lock_release_and_clear(rig->first, 1));
		ASSERT_EQ(0, lwscale_lock_release(rig->first));

		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		ASSERT_EQ(refusal, lwscale_lock_update_var(rig->second, 1));
		ASSERT_EQ(refusal,
			  lwscale_lock_release_and_clear(rig->second, 1));
		ASSERT_EQ(0, state_of(rig->lock).variable);

		refusal = lwlock ? -EDEADLK : -EOPNOTSUPP;
		ASSERT_EQ(refusal, do_wait(rig->first, WAIT_VAR, &value, 0));
		ASSERT_EQ(refusal, do_wait(rig->first, TAKE_OR_WAIT, NULL, 0));
	}
}

/* One of the first holder's counts. */
static long long count_of(const struct rig *rig, const char *name, int mode)
{
	const struct lwscale_describe *counter =
		lwscale_find_entry(rig->lws, LWSCALE_TABLE_COUNTERS, 0, name);
	struct lwscale_record records[128];
	struct lwscale_results request = {
		.record_size = sizeof(records[0]),
		.capacity = ARRAY_SIZE(records),
		.records = (uintptr_t)records,
	};
	long long sum = 0;

	if (ioctl(rig->lock, LWSCALE_IOC_RESULTS, &request) ||
	    request.count > request.capacity)
		return ABSENT;
	for (uint32_t i = 0; i < request.count; i++)
		if (records[i].counter == counter->index &&
		    records[i].mode == mode)
			sum += records[i].value;
	return sum;
}

TEST_F(object, a_number_is_counted_by_the_mode_asked_for)
{
	struct rig *rig = &self->rig;

	while (rig_next(rig, 0)) {
		for (int i = 0; i < 3; i++) {
			ASSERT_EQ(0, lwscale_lock_try(rig->first, i % 2));
			ASSERT_EQ(0, lwscale_lock_release(rig->first));
			close(rig->first);
			rig->first = lwscale_lock_attach(rig->lock);
		}
		ASSERT_EQ(0, lwscale_lock_try(rig->second, EXCLUSIVE));
		ASSERT_EQ(-ETIMEDOUT,
			  lwscale_lock_acquire(rig->first, SHARED, 1));
		ASSERT_EQ(2, count_of(rig, "acquired", SHARED));
		ASSERT_EQ(2, count_of(rig, "hold_histogram", SHARED));
		ASSERT_EQ(1, count_of(rig, "contended", SHARED));
		ASSERT_EQ(1, count_of(rig, "acquired", EXCLUSIVE));
		ASSERT_EQ(0, count_of(rig, "contended", EXCLUSIVE));
	}
}

TEST_F(object, the_example_counts_and_repairs)
{
	char own[PATH_MAX] = {}, line[PATH_MAX + 64];
	struct command command;

	ASSERT_LT(0, readlink("/proc/self/exe", own, sizeof(own) - 1));
	snprintf(line, sizeof(line), "'%s/../../examples/shared_counter'",
		 dirname(own));
	EXPECT_EQ(0, command_run(&command, line));
	EXPECT_STREQ("count 3500, repairs 1\n", command.out);
	EXPECT_STREQ("", command.err);
}

TEST_HARNESS_MAIN
