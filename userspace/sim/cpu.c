// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * CPUs: each runs its own tasks in turn, as workers are pinned.
 *
 * A task that wakes up cuts the running one's slice short, and goes ahead of those
 * that were preempted less than a slice ago. Any switch waits for the running task
 * to reach a preemption point, as in the module.
 */
#include "model.h"

/* An idle state pays off after about three times its exit latency, so Linux goes no deeper. */
#define IDLE_PER_EXIT 3

static struct cpu {
	struct task *current;
	struct task *queue;
	u64 started_at;
	u64 slice_end;
	u64 idle_since;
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
		if (core[i].current)
			core[i].current->slowdown = (u32)(1024 * busy / speed);
}

u64 cpu_time(const struct task *task)
{
	return task->ran + model.costs.context_switch + task->now -
	       cpus[task->cpu].started_at;
}

static void run_next(u32 number, u64 now)
{
	struct cpu *cpu = &cpus[number];
	struct task *task = cpu->queue;

	if (cpu->current)
		cpu->current->ran = cpu_time(cpu->current);
	cpu->current = task;
	share_core(number);
	if (!task) {
		cpu->idle_since = now;
		return;
	}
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

/* The longer a core has been idle, the deeper the state that it must come out of. */
static u64 idle_exit(const struct task *task)
{
	struct cpu *core = &cpus[model.first_of[task->cpu][SAME_CORE]];
	u64 since = 0;

	for (u32 i = 0; i < model.costs.unit[SAME_CORE]; i++) {
		if (core[i].current)
			return 0;
		since = greatest_of(since, core[i].idle_since);
	}
	if (!task->guarded || since > task->now)
		return 0;
	return least_of((task->now - since) / IDLE_PER_EXIT,
			model.costs.idle_exit);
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
		run_next(task->cpu, task->now + idle_exit(task));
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
