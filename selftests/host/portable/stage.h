/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Staging waiters at one lock, in a known order.
 *
 * The test's own thread does what cannot block, as any actor. What can block
 * gets a thread, and the test goes on only when that is asleep or done.
 */
#ifndef LWSCALE_SELFTESTS_STAGE_H
#define LWSCALE_SELFTESTS_STAGE_H

#include <sched.h>
#include <stdlib.h>

#include "locks/lwlock.h"

#undef ARRAY_SIZE
#include <kselftest_harness.h>

#define S LWSCALE_SHARED
#define X LWSCALE_EXCLUSIVE
#define ACTORS 12

enum deed {
	ACQUIRE,
	ACQUIRE_OR_WAIT,
	WAIT_FOR_VARIABLE
};

struct actor {
	struct locker locker;
	struct lock_stats stats[NR_MODES];
	pthread_t thread;
	bool running;
	atomic_t done;
	enum deed deed;
	enum lwscale_mode mode;
	int result;
	u64 value;
};

static struct {
	struct lock_domain domain;
	union {
		struct waiter waiters[ACTORS];
		char domain_memory[DOMAIN_BYTES(ACTORS)];
	};
	union {
		struct lw lw;
		struct guarded guarded;
		struct lw_scale scale;
		char bytes[4096];
	} lock __aligned(PAD_BYTES);
	enum lock_id id;
	atomic64_t variable;
} stage;

static struct actor actors[ACTORS];

static inline void stage_open(enum lock_id id)
{
	memset(&stage, 0, sizeof(stage));
	memset(actors, 0, sizeof(actors));
	stage.id = id;
	domain_init(&stage.domain, stage.waiters, ACTORS, false);
	if (lock_kinds[id]->init)
		lock_kinds[id]->init(&stage.lock, &stage.domain);
	for (int i = 0; i < ACTORS; i++) {
		locker_init(&actors[i].locker, &stage.domain, i,
			    actors[i].stats, 1);
	}
}

/* Opens the stage for the first LWLock from @id on whose name has @part. */
static inline bool stage_next(int *id, const char *part)
{
	for (; *id < NR_LOCKS; ++*id) {
		if (lock_kinds[*id]->watching &&
		    strstr(lock_kinds[*id]->name, part)) {
			printf("# %s\n", lock_kinds[*id]->name);
			fflush(stdout);
			stage_open(*id);
			return true;
		}
	}
	return false;
}

#define for_each_lwlock(part) for (int id_ = 0; stage_next(&id_, part); id_++)

static inline bool try_as(int who, enum lwscale_mode mode)
{
	struct actor *actor = &actors[who];

	actor->mode = mode;
	actor->result = lock_kinds[stage.id]->try_acquire(&stage.lock,
							  &actor->locker, mode,
							  NEWCOMER);
	return actor->result >= 0;
}

static inline void release_as(int who)
{
	struct actor *actor = &actors[who];

	lock_release_by_id(stage.id, &stage.lock, &actor->locker, actor->mode,
			   actor->result);
}

static inline void *act(void *arg)
{
	struct actor *actor = arg;
	struct locker *me = &actor->locker;

	if (actor->deed == ACQUIRE)
		actor->result = lock_acquire_by_id(stage.id, &stage.lock, me,
						   actor->mode);
	else if (actor->deed == ACQUIRE_OR_WAIT)
		actor->result = lwlock_acquire_or_wait(stage.id, &stage.lock,
						       me, actor->mode);
	else
		actor->result = lwlock_wait_for_variable(stage.id, &stage.lock,
							 me, &stage.variable,
							 &actor->value);
	atomic_set_release(&actor->done, 1);
	return NULL;
}

static inline void launch(int who, enum deed deed, enum lwscale_mode mode)
{
	struct actor *actor = &actors[who];

	actor->deed = deed;
	actor->mode = mode;
	actor->running = true;
	atomic_set(&actor->done, 0);
	if (pthread_create(&actor->thread, NULL, act, actor))
		abort();
}

/* In a queue, or in a spinlock's back-off. */
static inline bool parked(int who)
{
	return atomic_read(&stage.waiters[who].event.parked);
}

/* Waits for it to return, and gives what it did. */
static inline int finish(int who)
{
	if (actors[who].running)
		pthread_join(actors[who].thread, NULL);
	actors[who].running = false;
	return actors[who].result;
}

/* Waits until it is either asleep in the queue, and not woken, or done. */
static inline bool sleeps(int who)
{
	while (!atomic_read_acquire(&actors[who].done)) {
		if (atomic_read_acquire(&stage.waiters[who].waiting) &&
		    parked(who))
			return true;
		sched_yield();
	}
	finish(who);
	return false;
}

static inline bool holds(int who)
{
	return !sleeps(who) && actors[who].result >= 0;
}

/* Starts @deed, and says whether it went to sleep. */
static inline bool blocks(int who, enum deed deed, enum lwscale_mode mode)
{
	launch(who, deed, mode);
	return sleeps(who);
}

static inline u64 counted(enum counter what)
{
	u64 sum = 0;

	for (int i = 0; i < ACTORS; i++)
		sum += actors[i].stats[S].count[what] +
		       actors[i].stats[X].count[what];
	return sum;
}

/* Nobody holds it or waits for it, and it works. */
static inline bool at_rest(void)
{
	for (int i = 0; i < ACTORS; i++)
		if (actors[i].running || stage.waiters[i].queued)
			return false;
	if (!try_as(0, X))
		return false;
	release_as(0);
	return true;
}

#endif
