// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A sample from a few clients must stand for many. So a lock's address becomes one of:
 *
 *	private		it is in the backend's PGPROC, or in dynamic shared memory
 *	by worker	it is one of the log's insertion locks, which backends share out
 *	cold		its class is large, and just one transaction of the sample took it
 *	shared		any other
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/trace/trace.h"

/* No class of partitions has more locks than this, and a sample meets most of those. */
#define SMALL_CLASS 256
#define NR_SCOPES (LWSCALE_TRACE_BY_WORKER + 1)
#define MAX_MEMBERS (UINT16_MAX + 1)

struct lock {
	uint64_t address;
	uint8_t lock_class;
	bool is_private;
	uint32_t transactions; /* that took it */
	uint32_t seen_in; /* the latest of those, counted from 1 */
	uint32_t group; /* from 1 */
	uint16_t member;
};

/* The one group of a class that has a scope other than shared. */
struct pool {
	uint32_t group; /* from 1 */
	uint32_t seen_in;
	uint32_t members; /* that this transaction has met so far */
};

static int by_identity(const void *a, const void *b)
{
	const struct lock *one = a, *other = b;

	if (one->address != other->address)
		return one->address < other->address ? -1 : 1;
	return (one->lock_class * 2 + one->is_private) -
	       (other->lock_class * 2 + other->is_private);
}

static struct lock *find_lock(void **tree, const struct recorded_step *step)
{
	struct lock wanted = { .address = step->address,
			       .lock_class = step->lock_class,
			       .is_private = step->is_private };
	struct lock **found = tfind(&wanted, tree, by_identity), *lock;

	if (found)
		return *found;
	lock = xcalloc(1, sizeof(*lock));
	*lock = wanted;
	must(tsearch(lock, tree, by_identity));
	return lock;
}

static enum lwscale_trace_scope scope_of(const struct trace_draft *draft,
					 const struct lock *lock)
{
	uint32_t locks = draft->class_locks[lock->lock_class];

	if (lock->is_private)
		return LWSCALE_TRACE_PRIVATE;
	if (locks &&
	    !strcmp(draft->classes[lock->lock_class].name, "WALInsert"))
		return LWSCALE_TRACE_BY_WORKER;
	return locks > SMALL_CLASS && lock->transactions == 1 ?
		       LWSCALE_TRACE_COLD :
		       LWSCALE_TRACE_SHARED;
}

static uint32_t add_group(struct trace_draft *draft, uint8_t lock_class,
			  enum lwscale_trace_scope scope)
{
	uint32_t count = 1;

	if (scope == LWSCALE_TRACE_COLD || scope == LWSCALE_TRACE_BY_WORKER)
		count = draft->class_locks[lock_class];
	draft->groups[draft->nr_groups] = (struct lwscale_trace_group){
		.lock_class = lock_class,
		.scope = scope,
		.count = count < LWSCALE_TRACE_MAX_GROUP ?
				 count :
				 LWSCALE_TRACE_MAX_GROUP,
	};
	return ++draft->nr_groups;
}

/* Each transaction numbers the members of a pool in the order in which it meets them. */
static void place_in_pool(struct trace_draft *draft, struct pool *pool,
			  struct lock *lock, uint32_t transaction)
{
	struct lwscale_trace_group *group = &draft->groups[pool->group - 1];

	if (pool->seen_in != transaction)
		pool->members = 0;
	pool->seen_in = transaction;
	if (group->scope == LWSCALE_TRACE_PRIVATE &&
	    pool->members == group->count && group->count < MAX_MEMBERS)
		group->count++;
	lock->group = pool->group;
	lock->member = pool->members++ % group->count % MAX_MEMBERS;
}

static void place_lock(struct trace_draft *draft, struct pool pools[NR_SCOPES],
		       struct lock *lock, uint32_t transaction)
{
	enum lwscale_trace_scope scope = scope_of(draft, lock);

	if (scope == LWSCALE_TRACE_SHARED) {
		lock->group = lock->group ?:
				      add_group(draft, lock->lock_class, scope);
	} else if (!lock->group || lock->seen_in != transaction) {
		if (!pools[scope].group)
			pools[scope].group =
				add_group(draft, lock->lock_class, scope);
		place_in_pool(draft, &pools[scope], lock, transaction);
	}
	lock->seen_in = transaction;
}

/* Returns the tree of all locks. */
static void *count_transactions(const struct recorded_step *steps,
				uint32_t count, size_t *nr_locks)
{
	uint32_t transaction = 1;
	void *tree = NULL;

	for (uint32_t i = 0; i < count; i++) {
		struct lock *lock;

		transaction += steps[i].op == LWSCALE_TRACE_END;
		if (steps[i].op < LWSCALE_TRACE_ACQUIRE)
			continue;
		lock = find_lock(&tree, &steps[i]);
		*nr_locks += !lock->transactions;
		lock->transactions += lock->seen_in != transaction;
		lock->seen_in = transaction;
	}
	return tree;
}

void draft_group_locks(struct trace_draft *draft,
		       const struct recorded_step *steps)
{
	struct pool pools[LWSCALE_TRACE_MAX_CLASSES][NR_SCOPES] = {};
	size_t nr_locks = 0;
	void *tree = count_transactions(steps, draft->nr_events, &nr_locks);
	uint32_t transaction = 1;

	draft->groups = xcalloc(nr_locks, sizeof(*draft->groups));
	draft->events = xcalloc(draft->nr_events, sizeof(*draft->events));
	for (uint32_t i = 0; i < draft->nr_events; i++) {
		struct lwscale_trace_event *event = &draft->events[i];
		struct lock *lock;

		*event = (struct lwscale_trace_event){ .work_ns =
							       steps[i].work_ns,
						       .op = steps[i].op,
						       .mode = steps[i].mode };
		transaction += event->op == LWSCALE_TRACE_END;
		if (event->op == LWSCALE_TRACE_SLEEP)
			event->sleep_ns = steps[i].sleep_ns;
		if (event->op < LWSCALE_TRACE_ACQUIRE)
			continue;
		lock = find_lock(&tree, &steps[i]);
		place_lock(draft, pools[lock->lock_class], lock, transaction);
		event->group = lock->group - 1;
		event->member = lock->member;
	}
	tdestroy(tree, free);
}
