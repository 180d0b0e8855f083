// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * CPUs: each runs its own tasks in turn, as workers are pinned.
 *
 * A task that wakes up cuts the running one's slice short, and goes ahead of those
 * that were preempted less than a slice ago. Any switch waits for the running task
 * to reach a preemption point, as in the module.
 */
#include "model.h"

static struct cpu {
	struct task *current;
	struct task *queue;
	u64 started_at;
	u64 slice_end;
	u32 slowdown; /* of work, in 1/1024 */
} cpus[MACHINE_MAX_CPUS];

void cpus_reset(void)
{
	memset(cpus, 0, model.costs.cpus * sizeof(cpus[0]));
}

/* A core's speed grows evenly with its busy threads, and they share it. */
static void share_core(u32 cpu)
{
	u32 threads = model.costs.unit[SAME_CORE], busy = 0;
	struct cpu *core = &cpus[cpu - cpu % threads];
	double speed = 1;

	for (u32 i = 0; i < threads; i++)
		busy += !!core[i].current;
	if (busy > 1)
		speed += (model.costs.smt_speedup - 1) * (busy - 1) /
			 (threads - 1);
	for (u32 i = 0; i < threads; i++)
		core[i].slowdown = (u32)(1024 * busy / speed);
}

u64 cpu_work(const struct task *task, u64 ticks)
{
	return ticks * cpus[task->cpu].slowdown >> 10;
}

static void run_next(u32 number, u64 now)
{
	struct cpu *cpu = &cpus[number];
	struct task *task = cpu->queue;

	cpu->current = task;
	share_core(number);
	if (!task)
		return;
	cpu->queue = task->next;
	task->state = TASK_RUNNING;
	task->now = greatest_of(task->now, now) + model.costs.context_switch;
	cpu->started_at = task->now;
	/* Ticks are not in step from one CPU to the next. */
	cpu->slice_end =
		task->now + model.costs.slice / 2 +
		(model.costs.slice >> 10) * random_below(&model.random, 1024);
	event_queue_set(task, task->now);
}

static void enqueue(struct task *task, struct task **link)
{
	task->state = TASK_QUEUED;
	task->next = *link;
	*link = task;
	event_queue_set(task, NEVER);
}

void cpu_arrive(struct task *task)
{
	struct cpu *cpu = &cpus[task->cpu];
	struct task **link = &cpu->queue;

	for (struct task *other = cpu->queue; other; other = other->next)
		if (other->resumed ||
		    other->now + model.costs.slice <= task->now)
			link = &other->next;
	enqueue(task, link);
	if (!cpu->current)
		run_next(task->cpu, task->now);
	else if (task->resumed)
		cpu->slice_end =
			least_of(cpu->slice_end,
				 cpu->started_at + model.costs.min_slice);
}

void cpu_leave(struct task *task, enum task_state state)
{
	task->state = state;
	run_next(task->cpu, task->now);
}

bool cpu_preempt_point(struct task *task)
{
	struct cpu *cpu = &cpus[task->cpu];
	struct task **link = &cpu->queue;

	if (!cpu->queue || task->now < cpu->slice_end)
		return false;
	while (*link)
		link = &(*link)->next;
	enqueue(task, link);
	run_next(task->cpu, task->now);
	return true;
}
