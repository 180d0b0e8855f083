/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The timing model: a scheduler for the stepper that keeps a clock for each
 * task, and always lets the earliest go next.
 *
 *	event_queue.c	who is the earliest
 *	cache.c		what a memory access costs
 *	cpu.c		which tasks have a CPU
 *	model.c		each kind of step, from those three
 *
 * There is one model in a process, since the engine has one run at a time.
 */
#ifndef LWSCALE_SIM_MODEL_H
#define LWSCALE_SIM_MODEL_H

#include "stats/random.h"
#include "userspace/sim/machine/machine.h"

/* Times are in ticks, of which a nanosecond has 1024. */
#define TICK_SHIFT 10
#define NEVER U64_MAX

enum task_state {
	TASK_RUNNING,
	TASK_POLLING, /* on its CPU, until its line changes */
	TASK_SLEEPING,
	TASK_WAKING,
	TASK_QUEUED, /* for its CPU */
	TASK_DONE,
};

enum atomic_stage {
	ATOMIC_NEW,
	ATOMIC_READY,
	ATOMIC_LINKED, /* the load of a load-linked/store-conditional is done */
};

struct task {
	u64 now;
	u64 steps;
	enum task_state state;
	u32 cpu;
	u32 place; /* in the event queue */
	struct host_thread *thread;
	bool guarded; /* only then does it pay for anything but delays */
	bool resumed; /* from the sleep that is its step */
	enum atomic_stage stage;

	/* cache.c */
	struct line *leased;
	u64 lease_end;
	u64 drained_at; /* its stores are complete */
	u64 streams[2]; /* the lines that it read last */

	struct line *watched;
	struct task *next; /* among that line's watchers, or in its CPU's queue */
	struct stepped stepped;
};

struct line {
	u64 number; /* its address over the size of a line */
	u64 free_at; /* it has served all who have asked so far */
	u64 moved_at;
	u64 transfers;
	u64 waited;
	struct task *watchers; /* who poll it, or sleep on it */
	u32 next; /* in its hash chain */
	bool exclusive; /* to its one sharer */
	u64 sharers[]; /* a bit for each CPU */
};

/* struct machine_model, ready for use. */
struct costs {
	u32 cpus;
	u32 unit[OTHER_SOCKET]; /* the CPUs in a core, a cluster and a socket */
	u64 transfer[NR_DISTANCES];
	u64 memory, tenure;
	u64 hit, atomic, pause, clock;
	u64 slice, min_slice, context_switch, wake_call, wake_latency;
	double overlap, smt_speedup;
	bool llsc;
};

extern struct model {
	struct costs costs;
	struct random random;
	struct task *tasks;
	u32 nr_tasks;
	struct task *current;
	bool deadlocked;
} model;

/* model.c. @cpus may be NULL. @bytes is the most memory that will be touched. */
int model_create(const struct machine_model *machine, u32 tasks,
		 const u32 *cpus, u64 bytes, u64 seed);
/* Runs @body as each task, until all have returned. */
void model_run(void (*body)(struct stepped *));
void model_destroy(void);

/* event_queue.c */
void event_queue_reset(struct task *tasks, u32 count);
void event_queue_set(struct task *task, u64 due);
struct task *event_queue_first(u64 *due);
/* When the first task other than @task is due. */
u64 event_queue_horizon(const struct task *task);

/* cache.c */
int cache_create(u64 bytes);
void cache_destroy(void);
struct line *line_of(const void *address);
/* Enumerates those that have been touched; NULL past the last. */
struct line *line_at(u32 index);
bool cache_has(const struct task *task, const struct line *line, bool to_write);
/* These bring the line in if need be, and advance the task's clock by that. */
void cache_load(struct task *task, struct line *line, bool may_overlap);
void cache_store(struct task *task, struct line *line);
void cache_update(struct task *task, struct line *line, u64 cost);

/* cpu.c */
void cpus_reset(void);
/* What @ticks of work take on the task's CPU, as its siblings now stand. */
u64 cpu_work(const struct task *task, u64 ticks);
void cpu_arrive(struct task *task);
void cpu_leave(struct task *task, enum task_state state);
/* Returns whether the task has lost its CPU. */
bool cpu_preempt_point(struct task *task);

#endif
