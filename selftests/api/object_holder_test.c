// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whose a holder is, and how it ends, with each of our locks. */
#include <kselftest_harness.h>
#include <sched.h>

#include "lib/objects.h"
#include "lib/runs.h"

#define SHARED LWSCALE_SHARED
#define EXCLUSIVE LWSCALE_EXCLUSIVE
#define RACES 20

FIXTURE(holder)
{
	struct rig rig;
};

FIXTURE_SETUP(holder)
{
	if (!have_device())
		SKIP(return, "needs /dev/lwscale");
}

FIXTURE_TEARDOWN(holder)
{
	rig_close(&self->rig);
}

TEST_F(holder, a_lock_is_inherited_or_passed_over_a_socket)
{
	struct rig *rig = &self->rig;
	struct process other;

	while (rig_next(rig, 0)) {
		for (int by_socket = 0; by_socket < 2; by_socket++) {
			process_start(&other, rig->lock, by_socket);
			ASSERT_EQ(3, state_of(rig->lock).attached);
			ASSERT_EQ(0, lwscale_lock_try(rig->first, SHARED));
			process_tell(&other, TAKE_EXCLUSIVE);
			await_sleepers(rig->lock, 1);
			ASSERT_EQ(0, lwscale_lock_release(rig->first));
			ASSERT_EQ(0, process_answer(&other));
			ASSERT_EQ(-EBUSY, lwscale_lock_try(rig->first, SHARED));
			ASSERT_EQ(0, process_ask(&other, RELEASE));
			process_end(&other);
			ASSERT_TRUE(is_free(rig->lock, rig->first));
		}
	}
}

TEST_F(holder, a_forked_copy_is_of_no_use_and_does_no_harm)
{
	struct rig *rig = &self->rig;
	int status;
	pid_t child;

	while (rig_next(rig, 0)) {
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		child = fork();
		if (!child)
			_exit(lwscale_lock_release(rig->first) != -EPERM ||
			      lwscale_lock_try(rig->second, SHARED) != -EPERM ||
			      close(rig->first));
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_EQ(0, status);
		ASSERT_EQ(-EBUSY, lwscale_lock_try(rig->second, SHARED));
		ASSERT_EQ(0, lwscale_lock_release(rig->first));
	}
}

TEST_F(holder, a_copy_from_a_socket_is_of_no_use_and_keeps_nothing)
{
	struct rig *rig = &self->rig;
	struct process other;
	int copy;

	while (rig_next(rig, 0)) {
		process_start(&other, rig->lock, false);
		ASSERT_EQ(0, process_ask(&other, TAKE_EXCLUSIVE));
		process_tell(&other, SEND_HOLDER);
		copy = receive_descriptor(other.socket);
		ASSERT_EQ(-EPERM, lwscale_lock_release(copy));
		close(dup(copy));
		ASSERT_EQ(-EBUSY, lwscale_lock_try(rig->first, SHARED));

		process_end(&other);
		ASSERT_EQ(-EOWNERDEAD, lwscale_lock_try(rig->first, EXCLUSIVE));
		ASSERT_EQ(-ECANCELED, lwscale_lock_release(copy));
		close(copy);
		ASSERT_EQ(0, lwscale_lock_release(rig->first));
	}
}

static void await_attached(int lock, unsigned int count)
{
	while (state_of(lock).attached != count)
		sched_yield();
}

/* The holder's forked child has a copy of its descriptor all the while. */
static void end_a_hold(struct __test_metadata *_metadata, struct rig *rig,
		       enum action take, enum action end)
{
	bool died = take == TAKE_EXCLUSIVE ||
		    !(rig->kind->flags & LWSCALE_LOCK_SHARED);
	struct process other;
	struct call next;

	process_start(&other, rig->lock, false);
	ASSERT_EQ(0, process_ask(&other, FORK));
	ASSERT_EQ(0, process_ask(&other, take));
	call_start(&next, rig->first, TAKE_EXCLUSIVE);
	await_sleepers(rig->lock, 1);

	process_tell(&other, end);
	ASSERT_EQ(died ? -EOWNERDEAD : 0, call_finish(&next));
	await_attached(rig->lock, 2);
	ASSERT_EQ(0, lwscale_lock_release(rig->first));
	ASSERT_TRUE(is_free(rig->lock, rig->second));
	process_end(&other);
}

TEST_F(holder, a_hold_ends_with_its_holder)
{
	while (rig_next(&self->rig, 0)) {
		for (int end = CLOSE; end < NR_ACTIONS; end++)
			end_a_hold(_metadata, &self->rig, TAKE_EXCLUSIVE, end);
		end_a_hold(_metadata, &self->rig, TAKE_SHARED, BE_KILLED);
	}
}

/* Another waits behind it, and must not be stranded. */
static void end_a_wait(struct __test_metadata *_metadata, struct rig *rig,
		       enum action wait, enum action end)
{
	struct process other;
	struct call next;

	process_start(&other, rig->lock, false);
	ASSERT_EQ(0, process_ask(&other, FORK));
	ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
	process_tell(&other, wait);
	await_sleepers(rig->lock, 1);
	call_start(&next, rig->second, TAKE_EXCLUSIVE);
	await_sleepers(rig->lock, 2);

	process_tell(&other, end);
	await_attached(rig->lock, 2);
	ASSERT_EQ(0, lwscale_lock_release(rig->first));
	ASSERT_EQ(0, call_finish(&next));
	ASSERT_EQ(0, lwscale_lock_release(rig->second));
	ASSERT_TRUE(is_free(rig->lock, rig->first));
	process_end(&other);
}

TEST_F(holder, a_wait_ends_with_its_holder)
{
	struct rig *rig = &self->rig;

	/* Five ends and four waits, so the pairs differ from lock to lock. */
	for (int turn = 0; rig_next(rig, 0);)
		for (int end = CLOSE; end < NR_ACTIONS; end++)
			end_a_wait(_metadata, rig, turn++ % nr_waits(rig->kind),
				   end);
}

TEST_F(holder, a_death_is_told_until_a_writer_has_heard)
{
	struct rig *rig = &self->rig;

	while (rig_next(rig, LWSCALE_LOCK_SHARED)) {
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		close(rig->first);
		rig->first = lwscale_lock_attach(rig->lock);
		ASSERT_EQ(LWSCALE_STATE_OWNER_DIED, state_of(rig->lock).flags);
		ASSERT_EQ(-EOWNERDEAD, lwscale_lock_try(rig->first, SHARED));
		ASSERT_EQ(-EOWNERDEAD, lwscale_lock_try(rig->second, SHARED));
		ASSERT_EQ(0, lwscale_lock_release(rig->first));
		ASSERT_EQ(0, lwscale_lock_release(rig->second));

		/* A writer that dies in mid-repair passes it on. */
		ASSERT_EQ(-EOWNERDEAD, lwscale_lock_try(rig->first, EXCLUSIVE));
		close(rig->first);
		rig->first = lwscale_lock_attach(rig->lock);
		ASSERT_EQ(-EOWNERDEAD,
			  do_wait(rig->second, TAKE_OR_WAIT, NULL, 0));
		ASSERT_EQ(0, lwscale_lock_release(rig->second));
		ASSERT_TRUE(is_free(rig->lock, rig->first));
	}
}

TEST_F(holder, a_close_cancels_any_wait_and_all_later_calls)
{
	struct rig *rig = &self->rig;
	struct call call;

	while (rig_next(rig, 0)) {
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		for (int wait = 0; wait < nr_waits(rig->kind); wait++) {
			call_start(&call, rig->second, wait);
			await_sleepers(rig->lock, 1);
			close(dup(rig->second));
			ASSERT_EQ(1, state_of(rig->lock).attached);
			ASSERT_EQ(-ECANCELED, call_finish(&call));
			ASSERT_EQ(-ECANCELED,
				  lwscale_lock_release(rig->second));
			close(rig->second);
			/* The same number, which must start afresh. */
			rig->second = lwscale_lock_attach(rig->lock);
		}
		ASSERT_EQ(0, lwscale_lock_release(rig->first));
		ASSERT_TRUE(is_free(rig->lock, rig->second));
	}
}

/* The wake-up, or the lock itself, is on its way to the one that is closed. */
static void race_a_close(struct __test_metadata *_metadata, struct rig *rig,
			 enum action wait)
{
	int closing = lwscale_lock_attach(rig->lock), result;
	struct call call, next;

	ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
	call_start(&call, closing, wait);
	await_sleepers(rig->lock, 1);
	call_start(&next, rig->second, TAKE_EXCLUSIVE);
	await_sleepers(rig->lock, 2);
	ASSERT_EQ(0, lwscale_lock_release(rig->first));
	close(closing);

	result = call_finish(&call);
	ASSERT_TRUE(!result || result == -ECANCELED);
	if (call_finish(&next)) {
		ASSERT_EQ(-EOWNERDEAD, next.result);
		ASSERT_EQ(0, result);
	}
	ASSERT_EQ(0, lwscale_lock_release(rig->second));
	ASSERT_TRUE(is_free(rig->lock, rig->first));
}

TEST_F(holder, a_close_that_races_a_release_strands_nobody)
{
	while (rig_next(&self->rig, 0))
		for (int i = 0; i < RACES; i++)
			race_a_close(_metadata, &self->rig, i % 2);
}

struct closer {
	pthread_t id;
	pthread_barrier_t *start;
	int lock, holder;
	unsigned int attached;
};

static void *close_and_look(void *arg)
{
	struct closer *closer = arg;

	pthread_barrier_wait(closer->start);
	close(closer->holder);
	closer->attached = state_of(closer->lock).attached;
	return NULL;
}

TEST_F(holder, it_has_ended_when_any_of_several_closes_returns)
{
	struct rig *rig = &self->rig;
	struct closer closers[3];
	pthread_barrier_t start;
	struct call call;

	pthread_barrier_init(&start, NULL, ARRAY_SIZE(closers));
	while (rig_next(rig, 0)) {
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		call_start(&call, rig->second, TAKE_SHARED);
		await_sleepers(rig->lock, 1);
		/* The first to close has to wait for it, so make it slow. */
		pthread_setschedparam(call.id, SCHED_IDLE,
				      &(struct sched_param){});
		for (size_t i = 0; i < ARRAY_SIZE(closers); i++) {
			closers[i] =
				(struct closer){ .start = &start,
						 .lock = rig->lock,
						 .holder = dup(rig->second) };
			ASSERT_EQ(0,
				  pthread_create(&closers[i].id, NULL,
						 close_and_look, &closers[i]));
		}
		for (size_t i = 0; i < ARRAY_SIZE(closers); i++)
			pthread_join(closers[i].id, NULL);
		ASSERT_EQ(-ECANCELED, call_finish(&call));
		for (size_t i = 0; i < ARRAY_SIZE(closers); i++)
			ASSERT_EQ(1, closers[i].attached);
	}
}

TEST_F(holder, holders_keep_their_lock_alive)
{
	struct rig *rig = &self->rig;

	while (rig_next(rig, 0)) {
		close(rig->lock);
		rig->lock = -1;
		ASSERT_EQ(0, lwscale_lock_try(rig->first, EXCLUSIVE));
		ASSERT_EQ(-EBUSY, lwscale_lock_try(rig->second, EXCLUSIVE));
		close(dup(rig->first));
		ASSERT_EQ(-EOWNERDEAD,
			  lwscale_lock_try(rig->second, EXCLUSIVE));
	}
}

TEST_HARNESS_MAIN
