/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One run of a scenario: its request, its memory and its workers' progress. */
#ifndef LWSCALE_ENGINE_RUN_H
#define LWSCALE_ENGINE_RUN_H

#include "scenarios/scenario.h"

#define MAX_WORKERS 4096
#define MAX_DURATION_NS (3600ULL * NSEC_PER_SEC)
#define MAX_MEMORY (16ULL << 30)
#define NR_PHASES 2

static_assert(MAX_WORKERS <= U16_MAX, "waiter numbers are 16 bits");

/* What the engine knows of a worker. */
struct worker_slot {
	struct host_pages pages; /* a struct worker */
	/* Under the session's mutex: */
	bool taken;
	u8 phases_begun;
	/* The worker's own, and others' once it has gathered or left: */
	u64 entered_at; /* the latest window */
	u64 finished_at; /* its last operation there, if any */
	u64 left_at;
	u64 drain_ns; /* by which its operations outlasted the windows */
};

struct phase {
	u64 length_ns;
	u64 elapsed_ns;
	u64 overlap_ns;
	u64 windows;
	u64 windows_missed;
};

/* Where the workers come together. Nobody touches it within a window. */
struct rendezvous {
	/* Gathering, asleep: */
	atomic_t arrived;
	atomic_t round;
	atomic64_t last_arrival;
	struct host_event event;
	/* Meeting, spinning: MEETING_* and a count */
	atomic_t meeting;
	/* Written by the last to gather or meet, while all others wait: */
	struct phase *phase;
	bool over;
	u64 window_ns;
	u64 opened_at; /* 0 once the window is accounted for */
	u64 last_window_at;
} __aligned(PAD_BYTES);

struct run {
	struct lock_domain domain;
	struct rendezvous rendezvous;
	atomic_t failure; /* the first errno, and above it whose */
	atomic_t traced_phase; /* 1 + the one that has begun and not ended */
	struct phase phases[NR_PHASES];

	/* Fixed once the run is built: */
	struct setup setup;
	void *state; /* the scenario's */
	u32 *cpus; /* by worker */
	u64 window_ns; /* 0 if a phase is one long window */
	u64 stagger_ns; /* workers start a window at random times up to this */
	u32 sample_period; /* in operations */
	bool continuous; /* one WORK does both phases */
	bool privileged;
	bool has_own_cpus; /* there is one for each worker */
	struct worker_slot *slots;
	struct host_pages tables; /* the domain's, then the workers' slots */
	struct host_pages shared;
};

static inline struct worker *run_worker(const struct run *run, u32 index)
{
	return run->slots[index].pages.base;
}

/* Windows stop everyone anyway, so with them the phases stay apart. */
static inline bool run_joins_phases(const struct run *run)
{
	return run->continuous && !run->window_ns;
}

/* request.c: fill in @run from the user's request, checking each part. */
int run_read_request(struct run *run, const struct lwscale_create *request);

/* limits.c: refuse what could hurt the machine, or cannot work. */
int run_check_limits(struct run *run);
int check_privilege(char *error);
u64 memory_limit(void);
/* The most that an operation keeps a CPU busy outside its locks. */
u64 setup_busy_ns(const struct setup *setup);

/* run.c */
u64 run_memory(const struct run *run);
int run_build(struct run *run);
/* Takes a run in any state, with no worker inside. */
void run_free(struct run *run);
int run_describe_region(const struct run *run, struct lwscale_region *request);

/* failure.c: ending a run early. Neither is for use inside the guard. */
void run_fail(struct run *run, int err, u32 culprit);
/* Returns the first failure, or 0. Describes it, if @error is given. */
int run_failure(const struct run *run, char *error);

/* rendezvous.c */
int run_gather(struct run *run, struct worker *worker, struct phase *entering);
bool run_meet(struct run *run);
/* Ends a joined warm-up at @now, if nobody has yet. Returns when it ended. */
u64 run_end_warmup(struct run *run, u64 now);
void run_account_window(struct run *run);
void run_trace_end(struct run *run, int err);

/* work.c: be worker @index for one phase. */
int run_work(struct run *run, u32 index, enum lwscale_phase phase);

/* results.c: with no worker inside. */
int run_results(struct run *run, struct lwscale_results *request);

#endif
