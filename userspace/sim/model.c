// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * What each step takes.
 *
 * A step that others could notice must wait until its task is the earliest.
 * Switching tasks for every one would be slow, so a hit may run ahead where
 * that is right or nearly so: see may_run_ahead().
 */
#include <stdlib.h>

#include "model.h"

#define NS(n) ((u64)(n) << TICK_SHIFT)
/* A line that has not moved for QUIET may be used SLACK ahead of the others. */
#define QUIET NS(10000)
#define SLACK NS(250)
/* Or tasks with equal delays would settle into a rota, and never meet. */
#define JITTER_PERCENT 10
/* A real core ensures progress, by keeping the line once its store-conditionals fail. */
#define MAX_LINKS 4
/* What it costs the host to go on with another task. */
#define STEPS_PER_SWITCH 8

struct model model;

/* When the next other task is due. */
static u64 horizon;

static struct task *task_of(struct stepped *stepped)
{
	return container_of(stepped, struct task, stepped);
}

static void watch(struct task *task, struct line *line, u64 until)
{
	struct task **link = &line->watchers;

	while (*link)
		link = &(*link)->next;
	*link = task;
	task->next = NULL;
	task->watched = line;
	event_queue_set(task, until);
}

static void unwatch(struct task *task)
{
	struct task **link = &task->watched->watchers;

	while (*link != task)
		link = &(*link)->next;
	*link = task->next;
}

/* It has been pausing since it last looked, and looks again. */
static void stop_polling(struct task *task, u64 now)
{
	u64 pause = model.costs.pause;
	u64 spins = now > task->now ? DIV_ROUND_UP(now - task->now, pause) : 1;

	spins = least_of(spins, task->stepped.spins);
	unwatch(task);
	task->stepped.spins -= spins;
	task->now += spins * pause;
	task->state = TASK_RUNNING;
	event_queue_set(task, task->now);
}

static void stop_sleeping(struct task *task, u64 now)
{
	unwatch(task);
	task->now = greatest_of(task->now, now);
	task->state = TASK_WAKING;
	task->resumed = true;
	event_queue_set(task, task->now);
}

static void wake_pollers(const struct task *writer, struct line *line)
{
	for (struct task *task = line->watchers, *next; task; task = next) {
		next = task->next;
		if (task->state == TASK_POLLING)
			stop_polling(task, line->free_at);
	}
	horizon = event_queue_horizon(writer);
}

static bool may_run_ahead(const struct task *task, const struct line *line,
			  bool to_write)
{
	if (!cache_has(task, line, to_write))
		return false;
	if (task->now < task->lease_end && line == task->leased)
		return true;
	return line->moved_at + QUIET < task->now &&
	       (task->now - SLACK < horizon || task->now < task->lease_end);
}

/* Each of these returns whether the step is done, and the task can go on. */

/* Whether an atomic has yet to load the line, before its store-conditional. */
static bool must_link(const struct task *task, const struct line *line)
{
	/* A store-conditional fails if the line was written since the load. */
	return model.costs.llsc && task->links < MAX_LINKS &&
	       !cache_has(task, line, task->stage != ATOMIC_LINKED);
}

static bool do_update(struct task *task, struct line *line)
{
	if (must_link(task, line)) {
		cache_load(task, line, false);
		task->now += cpu_work(task, model.costs.hit);
		task->stage = ATOMIC_LINKED;
		task->links++;
		return false;
	}
	cache_update(task, line, cpu_work(task, model.costs.atomic / 4));
	task->stage = ATOMIC_NEW;
	task->links = 0;
	return true;
}

static bool do_poll(struct task *task, struct line *line)
{
	if (!task->stepped.spins)
		return true;
	cache_load(task, line, false);
	if (stepper_is_ready(&task->stepped))
		return true;
	task->state = TASK_POLLING;
	watch(task, line, task->now + task->stepped.spins * model.costs.pause);
	return false;
}

static __always_inline bool touch(struct task *task, struct line *line,
				  bool writes)
{
	enum step step = task->stepped.step;

	if (step == STEP_POLL)
		return do_poll(task, line);
	if (step == STEP_READ)
		cache_load(task, line, true);
	else if (step == STEP_WRITE)
		cache_store(task, line);
	else if (!do_update(task, line))
		return false;
	if (step != STEP_UPDATE)
		task->now += cpu_work(task, model.costs.hit);
	if (writes && line->watchers)
		wake_pollers(task, line);
	return true;
}

static bool must_queue(const struct task *task, const struct line *line)
{
	enum step step = task->stepped.step;

	/* The first in line has nobody to pass, so its turn can be booked at once. */
	if (!line->requests && line->moved_at <= task->now)
		return false;
	if (step == STEP_POLL && !task->stepped.spins)
		return false;
	return !cache_has(task, line,
			  step == STEP_WRITE || (step == STEP_UPDATE &&
						 !must_link(task, line)));
}

static noinline bool use_turn(struct task *task, struct line *line, bool writes)
{
	bool done = touch(task, line, writes);

	task->granted = false;
	if (line->requests) {
		event_queue_set(line->requests, line->free_at);
		horizon = least_of(horizon, line->free_at);
	}
	return done;
}

static bool do_access(struct task *task)
{
	enum step step = task->stepped.step;
	bool writes = step == STEP_WRITE || step == STEP_UPDATE;
	struct line *line = line_of(task, task->stepped.address);

	if (task->granted)
		return use_turn(task, line, writes);
	/* An atomic empties the store buffer, and takes most of its time before the line. */
	if (step == STEP_UPDATE && task->stage == ATOMIC_NEW) {
		task->now = greatest_of(task->now, task->drained_at) +
			    cpu_work(task, model.costs.atomic * 3 / 4);
		task->stage = ATOMIC_READY;
	}
	if (task->now > horizon && !may_run_ahead(task, line, writes))
		return false;
	if (cache_has(task, line, writes) || !must_queue(task, line))
		return touch(task, line, writes);
	request_add(task, line);
	return false;
}

static bool do_sleep(struct task *task)
{
	u64 deadline = task->stepped.deadline;

	if (task->resumed || stepper_is_ready(&task->stepped)) {
		task->resumed = false;
		return true;
	}
	if (task->guarded)
		task->thread->voluntary_switches++;
	cpu_leave(task, TASK_SLEEPING);
	watch(task, line_of(task, task->stepped.address),
	      deadline == HOST_FOREVER ? NEVER :
					 greatest_of(NS(deadline), task->now) +
						 model.costs.wake_latency);
	return false;
}

/* The engine's own wake-ups are free, so that all workers start together. */
static bool do_wake(struct task *waker)
{
	struct line *line = line_of(waker, waker->stepped.address);
	bool pays = waker->stepped.operand;

	for (struct task *task = line->watchers, *next; task; task = next) {
		next = task->next;
		if (task->state != TASK_SLEEPING ||
		    task->stepped.address != waker->stepped.address)
			continue;
		waker->now += pays ? cpu_work(waker, model.costs.wake_call) : 0;
		stop_sleeping(task,
			      waker->now +
				      (pays ? model.costs.wake_latency : 0));
	}
	horizon = event_queue_horizon(waker);
	return true;
}

/* A loop is a nanosecond's work. Calibration sees it on an idle core. */
static bool do_burn(struct task *task)
{
	u64 ticks = NS((u32)task->stepped.operand);

	if (task->guarded) {
		u64 spread = ticks * JITTER_PERCENT / 100;

		ticks +=
			(2 * spread * random_below(&model.random, 1024) >> 10) -
			spread;
		ticks = cpu_work(task, ticks);
	}
	task->now += ticks;
	return true;
}

static bool do_preempt_point(struct task *task)
{
	if (!cpu_preempt_point(task))
		return true;
	task->thread->preemptions++;
	task->thread->holder_preemptions += task->stepped.operand;
	return false;
}

static bool do_step(struct task *task)
{
	switch (task->stepped.step) {
	case STEP_BURN:
		return do_burn(task);
	case STEP_REST:
		task->now += model.costs.pause * task->stepped.operand;
		return true;
	case STEP_CLOCK:
		task->now += model.costs.clock * task->stepped.operand / 2;
		return true;
	case STEP_PREEMPT_POINT:
		return do_preempt_point(task);
	case STEP_PAUSE:
		task->now += model.costs.pause;
		return true;
	case STEP_WAKE:
		return task->now <= horizon && do_wake(task);
	case STEP_SLEEP:
		return task->now <= horizon && do_sleep(task);
	case STEP_DONE:
		cpu_leave(task, TASK_DONE);
		event_queue_set(task, NEVER);
		return false;
	default:
		return task->guarded ? do_access(task) : task->now <= horizon;
	}
}

/* Nobody is left to wake the sleepers, so do as Ctrl-C would. */
static bool break_deadlock(void)
{
	bool found = false;

	for (u32 i = 0; i < model.nr_tasks; i++) {
		struct task *task = &model.tasks[i];

		if (task->state != TASK_SLEEPING)
			continue;
		task->stepped.signalled = true;
		stop_sleeping(task, task->now);
		found = true;
	}
	model.deadlocked |= found;
	return found;
}

/* The earliest that can take a step, or NULL when all are done. */
static struct task *earliest_task(void)
{
	for (;;) {
		struct task *task = event_queue_first();
		u64 due = task->due;

		if (due == NEVER) {
			if (!break_deadlock())
				return NULL;
		} else if (task->state == TASK_POLLING) {
			stop_polling(task, due);
		} else if (task->state == TASK_SLEEPING) {
			stop_sleeping(task, due);
		} else if (task->state == TASK_WAKING) {
			cpu_arrive(task);
		} else if (task->state == TASK_STALLED &&
			   due < task->watched->free_at) {
			event_queue_set(task, task->watched->free_at);
		} else {
			if (task->state == TASK_STALLED)
				request_grant(task);
			horizon = event_queue_horizon(task);
			return task;
		}
	}
}

static struct stepped *next_task(struct stepped *running)
{
	struct task *task = running ? task_of(running) : earliest_task();

	while (task && !do_step(task)) {
		task->steps += STEPS_PER_SWITCH;
		if (task->state == TASK_RUNNING)
			event_queue_set(task, task->now);
		task = earliest_task();
	}
	model.current = task;
	if (!task)
		return NULL;
	task->steps++;
	stepper_now = task->now >> TICK_SHIFT;
	return &task->stepped;
}

u64 model_steps(void)
{
	return model.current->steps;
}

void model_forget_transfers(void)
{
	struct line *line;

	for (u32 i = 0; (line = line_at(i)); i++) {
		line->transfers = 0;
		line->waited = 0;
	}
}

void model_run(void (*body)(struct stepped *))
{
	u64 now = SLACK;

	for (u32 i = 0; i < model.nr_tasks; i++)
		now = greatest_of(now, model.tasks[i].now);
	cpus_reset();
	requests_reset();
	event_queue_reset(model.nr_tasks);
	for (u32 i = 0; i < model.nr_tasks; i++) {
		model.tasks[i].now = now;
		stepper_prepare(&model.tasks[i].stepped, body);
		cpu_arrive(&model.tasks[i]);
	}
	stepper_run(next_task);
}

/* Nothing may be free, or a loop of it would never end. */
static u64 ticks(double ns)
{
	return greatest_of((u64)(ns * NS(1)), 1);
}

static struct costs costs_of(const struct machine_model *machine)
{
	const struct lwscale_machine *shape = &machine->shape;
	struct costs costs = {
		.unit = { shape->threads, shape->threads * shape->cores,
			  shape->threads * shape->cores * shape->clusters },
		.line_shift = __builtin_ctz(machine->line_bytes),
		.agent = shape->clusters > 1 ? SAME_CLUSTER : SAME_CORE,
		.memory = ticks(machine->memory),
		.retention = ticks(machine->retention),
		.tenure = ticks(machine->tenure),
		.hit = ticks(machine->hit),
		.atomic = ticks(machine->atomic),
		.pause = ticks(machine->pause),
		.clock = greatest_of(ticks(machine->clock), NS(1)),
		.slice = ticks(machine->slice),
		.min_slice = ticks(machine->min_slice),
		.context_switch = ticks(machine->context_switch),
		.wake_call = ticks(machine->wake_call),
		.wake_latency = ticks(machine->wake_latency),
		.idle_exit = ticks(machine->idle_exit),
		.overlapped = (u64)(1024 / machine->overlap),
		.smt_speedup = machine->smt_speedup,
		.llsc = machine->llsc,
	};

	costs.cpus = machine_cpus(shape);
	for (int d = 0; d < NR_DISTANCES; d++) {
		costs.transfer[d] = ticks(machine->transfer[d]);
		costs.occupied[d] =
			ticks(machine->transfer[d] * machine->occupancy);
	}
	return costs;
}

/* Where nobody pins it, a task gets a core of its own while there is one. */
static u32 next_default_cpu(const struct machine_model *machine, u32 *turn)
{
	u32 threads = model.costs.unit[SAME_CORE];
	u32 cores = model.costs.cpus / threads, cpu;

	do {
		cpu = *turn % cores * threads + *turn / cores % threads;
		++*turn;
	} while (machine->offline[cpu]);
	return cpu;
}

int model_create(const struct machine_model *machine, u32 tasks,
		 const u32 *cpus, u64 bytes, u64 seed)
{
	model = (struct model){ .costs = costs_of(machine), .nr_tasks = tasks };
	for (u32 cpu = 0; cpu < model.costs.cpus; cpu++)
		for (int d = 0; d < OTHER_SOCKET; d++)
			model.first_of[cpu][d] =
				cpu - cpu % model.costs.unit[d];
	random_seed(&model.random, seed, U32_MAX - 1);
	model.tasks = calloc(tasks, sizeof(*model.tasks));
	if (cache_create(bytes) || !model.tasks) {
		model_destroy();
		return -ENOMEM;
	}
	for (u32 i = 0, turn = 0; i < tasks; i++) {
		model.tasks[i].index = i;
		model.tasks[i].cpu = next_default_cpu(machine, &turn);
		if (cpus && cpus[i] != LWSCALE_CPU_ANY)
			model.tasks[i].cpu = cpus[i];
	}
	return 0;
}

void model_destroy(void)
{
	cache_destroy();
	free(model.tasks);
	model.tasks = NULL;
}
