/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The timing model: a scheduler for the stepper that keeps a clock for each
 * task, and always lets the earliest go next.
 *
 *	event_queue.c	who is the earliest
 *	cache.c		what a memory access costs
 *	requests.c	who gets a busy line next
 *	cpu.c		which tasks have a CPU
 *	model.c		each kind of step, from those four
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
#define RECENT_LINES 8
/* A load continues a stream if it is at most this many lines on. */
#define STREAM_STEP 2

enum task_state {
	TASK_RUNNING,
	TASK_STALLED, /* on its CPU, in the queue of a busy line */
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
	u64 due; /* in the event queue */
	u64 steps;
	enum task_state state;
	u32 cpu;
	u32 index; /* among the tasks */
	u32 slowdown; /* of its work by its siblings, in 1/1024 */
	struct host_thread *thread;
	bool guarded; /* only then does it pay for anything but delays */
	bool resumed; /* from the sleep that is its step */
	enum atomic_stage stage;
	u64 ran; /* before its present turn on the CPU */
	u64 entered_at; /* its CPU time at host_enter() */
	u8 links; /* the loads that its present atomic has linked */

	/* cache.c */
	struct line *recent[RECENT_LINES]; /* by the low bits of their numbers */
	struct line *leased;
	u64 lease_end;
	u64 drained_at; /* its stores are complete */
	u64 streams[2]; /* the lines that it read last */

	/* requests.c */
	bool granted; /* its turn has come, and the line is yet to be fetched */
	bool rivalled; /* at that moment, by a request from another socket */

	struct line *watched; /* that it polls, sleeps on, or is stalled for */
	struct task *
		next; /* among that line's watchers or requests, or in its CPU's queue */
	struct stepped stepped;
};

struct line {
	u64 number; /* its address over the size of a line */
	u64 free_at; /* for the next request */
	u64 moved_at;
	u64 transfers;
	u64 waited;
	struct task *watchers; /* who poll it, or sleep on it */
	struct task *requests, *last_request;
	u32 next; /* in its hash chain */
	u16 socket_changes; /* from one of those requests to the next */
	bool exclusive; /* to its one sharer */
	u64 sharers[]; /* a bit for each CPU */
};

/* struct machine_model, ready for use. */
struct costs {
	u32 cpus;
	u32 line_shift;
	u32 unit[OTHER_SOCKET]; /* the CPUs in a core, a cluster and a socket */
	/* A cache that asks for lines on behalf of all its CPUs: a core's, or a cluster's. */
	enum distance agent;
	u64 transfer[NR_DISTANCES];
	u64 occupied[NR_DISTANCES]; /* for how much of that the line serves nobody else */
	u64 memory, retention, tenure;
	u64 hit, atomic, pause, clock;
	u64 slice, min_slice, context_switch, wake_call, wake_latency,
		idle_exit;
	u64 overlapped; /* 1 over the overlap, in 1/1024 */
	double smt_speedup;
	bool llsc;
};

extern struct model {
	struct costs costs;
	/* For each CPU, the first CPU of its core, its cluster and its socket. */
	u16 first_of[MACHINE_MAX_CPUS][OTHER_SOCKET];
	struct random random;
	struct task *tasks;
	u32 nr_tasks;
	struct task *current;
	bool deadlocked;
} model;

static inline bool cpus_share(u32 a, u32 b, enum distance unit)
{
	return model.first_of[a][unit] == model.first_of[b][unit];
}

/* model.c. @cpus may be NULL. @bytes is the most memory that will be touched. */
int model_create(const struct machine_model *machine, u32 tasks,
		 const u32 *cpus, u64 bytes, u64 seed);
/* Runs @body as each task, until all have returned. */
void model_run(void (*body)(struct stepped *));
void model_destroy(void);

/* event_queue.c */
void event_queue_reset(u32 count);
void event_queue_set(struct task *task, u64 due);
struct task *event_queue_first(void);
/* When the first task other than @task is due. */
u64 event_queue_horizon(const struct task *task);

/* cache.c */
int cache_create(u64 bytes);
void cache_destroy(void);
struct line *line_find(u64 number);

static inline struct line *line_of(struct task *task, const void *address)
{
	u64 number = (uintptr_t)address >> model.costs.line_shift;
	struct line **recent = &task->recent[number % RECENT_LINES];

	if (unlikely(!*recent || (*recent)->number != number))
		*recent = line_find(number);
	return *recent;
}

/* Enumerates those that have been touched; NULL past the last. */
struct line *line_at(u32 index);

static inline bool cache_has(const struct task *task, const struct line *line,
			     bool to_write)
{
	return (line->sharers[task->cpu / 64] >> task->cpu % 64 & 1) &&
	       (line->exclusive || !to_write);
}

/* These bring the line in if need be, and advance the task's clock by that. */
void cache_store(struct task *task, struct line *line);
void cache_update(struct task *task, struct line *line, u64 cost);
void cache_load_miss(struct task *task, struct line *line, bool streaming);

/* A load that walks on through memory does not wait for the one before. */
static inline bool continues_stream(struct task *task, u64 number)
{
	u64 *last = task->streams;

	for (u32 i = 0; i < ARRAY_SIZE(task->streams); i++) {
		if (number - last[i] <= STREAM_STEP) {
			bool onwards = number != last[i];

			last[i] = number;
			return onwards;
		}
	}
	last[1] = last[0];
	last[0] = number;
	return false;
}

static inline void cache_load(struct task *task, struct line *line,
			      bool may_overlap)
{
	bool streaming = continues_stream(task, line->number) && may_overlap;

	if (!cache_has(task, line, false))
		cache_load_miss(task, line, streaming);
}

/* requests.c */
void requests_reset(void);
/* Stalls the task. It is due again once it is first, and the line is free. */
void request_add(struct task *task, struct line *line);
/* Takes the first of a line's requests off the queue. */
void request_grant(struct task *task);

/* cpu.c */
void cpus_reset(void);

/* What @ticks of work take on the task's CPU, as its siblings now stand. */
static inline u64 cpu_work(const struct task *task, u64 ticks)
{
	return ticks * task->slowdown >> 10;
}

void cpu_arrive(struct task *task);
/* In ticks, of a task that is running, with the switches to it. */
u64 cpu_time(const struct task *task);
void cpu_leave(struct task *task, enum task_state state);
/* Returns whether the task has lost its CPU. */
bool cpu_preempt_point(struct task *task);

#endif
