// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A binary heap of all tasks, by when each is due. */
#include "engine/run.h"
#include "model.h"

/* With room for the children of a heap of one. */
static struct entry {
	u64 due;
	struct task *task;
} heap[MAX_WORKERS + 2];

static u32 size;

static void put(u32 place, struct entry entry)
{
	heap[place] = entry;
	entry.task->place = place;
}

void event_queue_reset(struct task *tasks, u32 count)
{
	for (size = 0; size < count; size++)
		put(size, (struct entry){ NEVER, &tasks[size] });
	heap[size].due = NEVER;
	heap[size + 1].due = NEVER;
}

void event_queue_set(struct task *task, u64 due)
{
	u32 place = task->place, child;

	for (; place && heap[(place - 1) / 2].due > due;
	     place = (place - 1) / 2)
		put(place, heap[(place - 1) / 2]);
	for (; (child = 2 * place + 1) < size; place = child) {
		child += heap[child + 1].due < heap[child].due;
		if (heap[child].due >= due)
			break;
		put(place, heap[child]);
	}
	put(place, (struct entry){ due, task });
}

struct task *event_queue_first(u64 *due)
{
	*due = heap[0].due;
	return heap[0].task;
}

u64 event_queue_horizon(const struct task *task)
{
	return task->place ? heap[0].due : least_of(heap[1].due, heap[2].due);
}
