/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Lining up waiters at one lock, in a known order.
 *
 * The test's own thread does what cannot block, on behalf of any thread. What can block
 * gets a thread, and the test goes on only when that is asleep or done.
 */
#ifndef LWSCALE_SELFTESTS_FIXTURE_H
#define LWSCALE_SELFTESTS_FIXTURE_H

#include <sched.h>
#include <stdlib.h>

#include "locks/lwlock.h"
#include "locks/setup.h"

#undef ARRAY_SIZE
#include <kselftest_harness.h>

#define S LWSCALE_SHARED
#define X LWSCALE_EXCLUSIVE
#define THREADS 12

enum op {
	ACQUIRE,
	ACQUIRE_OR_WAIT,
	WAIT_FOR_VARIABLE
};

struct test_thread {
	struct lock_ctx ctx;
	struct lock_stats stats[NR_MODES];
	pthread_t id;
	bool running;
	atomic_t done;
	enum op op;
	enum lwscale_mode mode;
	int result;
	u64 value;
};

static struct {
	struct lock_domain domain;
	union {
		struct waiter waiters[THREADS];
		char domain_memory[32768];
	};
	union {
		struct lw lw;
		struct guarded guarded;
		struct lw_scale scale;
		char bytes[4096];
	} lock __aligned(PAD_BYTES);
	enum lock_id id;
	atomic64_t variable;
} fixture;

static struct test_thread threads[THREADS];

static inline void fixture_open(enum lock_id id)
{
	memset(&fixture, 0, sizeof(fixture));
	memset(threads, 0, sizeof(threads));
	fixture.id = id;
	assert(domain_bytes(THREADS) <= sizeof(fixture.domain_memory));
	domain_init(&fixture.domain, fixture.waiters, THREADS, false, NULL);
	if (lock_kinds[id]->init)
		lock_kinds[id]->init(&fixture.lock, &fixture.domain);
	for (int i = 0; i < THREADS; i++) {
		lock_ctx_init(&threads[i].ctx, &fixture.domain, i, 1);
		stat_init(&threads[i].ctx, threads[i].stats);
	}
}

/* Opens the fixture for the first LWLock from @id on whose name has @part. */
static inline bool fixture_next(int *id, const char *part)
{
	for (; *id < NR_LOCKS; ++*id) {
		if (lock_kinds[*id]->watching &&
		    strstr(lock_kinds[*id]->name, part)) {
			printf("# %s\n", lock_kinds[*id]->name);
			fflush(stdout);
			fixture_open(*id);
			return true;
		}
	}
	return false;
}

#define for_each_lwlock(part) for (int id_ = 0; fixture_next(&id_, part); id_++)

static inline bool try_as(int who, enum lwscale_mode mode)
{
	struct test_thread *thread = &threads[who];

	thread->mode = mode;
	thread->result = lock_kinds[fixture.id]->try_acquire(&fixture.lock,
							     &thread->ctx, mode,
							     ATTEMPT_FIRST);
	return thread->result >= 0;
}

static inline void release_as(int who)
{
	struct test_thread *thread = &threads[who];

	lock_release_by_id(fixture.id, &fixture.lock, &thread->ctx,
			   thread->mode, thread->result);
}

static inline void *run_op(void *arg)
{
	struct test_thread *thread = arg;
	struct lock_ctx *me = &thread->ctx;

	if (thread->op == ACQUIRE)
		thread->result = lock_acquire_by_id(fixture.id, &fixture.lock,
						    me, thread->mode);
	else if (thread->op == ACQUIRE_OR_WAIT)
		thread->result = lwlock_acquire_or_wait(fixture.id,
							&fixture.lock, me,
							thread->mode);
	else
		thread->result = lwlock_wait_for_variable(fixture.id,
							  &fixture.lock, me,
							  &fixture.variable,
							  &thread->value);
	atomic_set_release(&thread->done, 1);
	return NULL;
}

static inline void launch(int who, enum op op, enum lwscale_mode mode)
{
	struct test_thread *thread = &threads[who];

	thread->op = op;
	thread->mode = mode;
	thread->running = true;
	atomic_set(&thread->done, 0);
	if (pthread_create(&thread->id, NULL, run_op, thread))
		abort();
}

/* In a queue, or in a spinlock's back-off. */
static inline bool parked(int who)
{
	return atomic_read(&fixture.waiters[who].event.parked);
}

/* Waits for it to return, and gives what it did. */
static inline int finish(int who)
{
	if (threads[who].running)
		pthread_join(threads[who].id, NULL);
	threads[who].running = false;
	return threads[who].result;
}

/* Waits until it is either asleep in the queue, and not woken, or done. */
static inline bool sleeps(int who)
{
	while (!atomic_read_acquire(&threads[who].done)) {
		if (atomic_read_acquire(&fixture.waiters[who].waiting) &&
		    parked(who))
			return true;
		sched_yield();
	}
	finish(who);
	return false;
}

static inline bool holds(int who)
{
	return !sleeps(who) && threads[who].result >= 0;
}

/* Starts @op, and says whether it went to sleep. */
static inline bool blocks(int who, enum op op, enum lwscale_mode mode)
{
	launch(who, op, mode);
	return sleeps(who);
}

static inline u64 counted(enum counter what)
{
	u64 sum = 0;

	for (int i = 0; i < THREADS; i++)
		sum += threads[i].stats[S].count[what] +
		       threads[i].stats[X].count[what];
	return sum;
}

/* Nobody holds it or waits for it, and it works. */
static inline bool at_rest(void)
{
	for (int i = 0; i < THREADS; i++)
		if (threads[i].running || fixture.waiters[i].queued)
			return false;
	if (!try_as(0, X))
		return false;
	release_as(0);
	return true;
}

#endif
