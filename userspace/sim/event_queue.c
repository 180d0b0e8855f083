// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A tournament tree of all tasks, by when each is due. Each node has the least
 * key below it. Unlike a heap it needs no branch that the host could mispredict.
 */
#include "engine/run.h"
#include "model.h"

/* A key is a time, and then a task's index. Without its finest bits, over four hours fit. */
#define INDEX_BITS 12
#define DROPPED_BITS 2
#define LAST_TIME (U64_MAX >> INDEX_BITS)

static_assert(BIT(INDEX_BITS) >= MAX_WORKERS);

/* The root is node 1. */
static u64 keys[2 * MAX_WORKERS];
static u32 leaves;

void event_queue_reset(u32 count)
{
	leaves = 1U << fls64(count - 1);
	memset(keys, 0xff, 2 * sizeof(*keys) * leaves);
}

void event_queue_set(struct task *task, u64 due)
{
	u64 key = least_of(due >> DROPPED_BITS, LAST_TIME) << INDEX_BITS |
		  task->index;
	u32 node;

	task->due = due;
	for (node = leaves + task->index; node > 1; node /= 2) {
		keys[node] = key;
		key = least_of(key, keys[node ^ 1]);
	}
	keys[1] = key;
}

struct task *event_queue_first(void)
{
	return &model.tasks[keys[1] % BIT(INDEX_BITS)];
}

/* Rounded up, so that the first task is never after its own horizon. */
u64 event_queue_horizon(const struct task *task)
{
	u64 key = U64_MAX;

	for (u32 node = leaves + task->index; node > 1; node /= 2)
		key = least_of(key, keys[node ^ 1]);
	return (((key >> INDEX_BITS) + 1) << DROPPED_BITS) - 1;
}
