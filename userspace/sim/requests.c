// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The requests that wait for a busy cache line.
 *
 * They are served in order of arrival, except that a cache asks only once on
 * behalf of all its CPUs. A request therefore joins one that its sibling thread
 * has waiting, or else one from its cluster. Once such a group's turn has come
 * nobody can join it any more, so those further away do not starve.
 *
 * A plain store joins no group. On real machines the release of a spinlock waits
 * for all who spin on it, even if its sibling is one of them.
 */
#include "model.h"

/* By CPU: its request, if others may still join that. */
static struct {
	struct line *line;
	struct task *task;
} open_requests[MACHINE_MAX_CPUS];

void requests_reset(void)
{
	memset(open_requests, 0, model.costs.cpus * sizeof(open_requests[0]));
}

/* The last request for @line in the open group of @cpu's @unit, or NULL. */
static struct task *last_in_unit(const struct line *line, u32 cpu,
				 enum distance unit)
{
	u32 other = model.first_of[cpu][unit];
	u32 end = other + model.costs.unit[unit];
	struct task *last;

	while (open_requests[other].line != line)
		if (++other == end)
			return NULL;
	last = open_requests[other].task;
	while (last->next && cpus_share(last->next->cpu, cpu, unit))
		last = last->next;
	return last;
}

static struct task *group_to_join(const struct task *task,
				  const struct line *line)
{
	struct task *last;

	if (task->stepped.step == STEP_WRITE)
		return NULL;
	last = last_in_unit(line, task->cpu, SAME_CORE);
	if (last || model.costs.agent == SAME_CORE)
		return last;
	return last_in_unit(line, task->cpu, model.costs.agent);
}

void request_add(struct task *task, struct line *line)
{
	struct task *before = group_to_join(task, line);

	if (!before && line->requests) {
		before = line->last_request;
		line->socket_changes +=
			!cpus_share(before->cpu, task->cpu, SAME_SOCKET);
	}
	task->next = before ? before->next : NULL;
	*(before ? &before->next : &line->requests) = task;
	if (!task->next)
		line->last_request = task;

	open_requests[task->cpu].line = line;
	open_requests[task->cpu].task = task;
	task->watched = line;
	task->state = TASK_STALLED;
	event_queue_set(task, before ? NEVER : line->free_at);
}

void request_grant(struct task *task)
{
	struct line *line = task->watched;

	for (struct task *member = task;
	     member && open_requests[member->cpu].line &&
	     cpus_share(member->cpu, task->cpu, model.costs.agent);
	     member = member->next)
		open_requests[member->cpu].line = NULL;

	task->rivalled = line->socket_changes;
	line->requests = task->next;
	if (task->next)
		line->socket_changes -=
			!cpus_share(task->next->cpu, task->cpu, SAME_SOCKET);
	task->granted = true;
	task->state = TASK_RUNNING;
}
