/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A few pinned threads that run one loop for a moment, again and again. */
#ifndef LWSCALE_CLI_CALIBRATE_TRIAL_H
#define LWSCALE_CLI_CALIBRATE_TRIAL_H

#include "host_locks.h"

#define TRIAL_MAX_THREADS 16

struct trial;

/* One of its threads, and what that has found. */
struct trial_thread {
	struct trial *trial;
	u32 index;
	u64 rounds;
	u64 events; /* whatever else its loop counts */
	u64 ns;
	u64 busy_ns; /* of that, on its CPU */
	pthread_t id;
} __aligned(PAD_BYTES);

struct trial {
	struct trial_thread threads[TRIAL_MAX_THREADS];

	/* Its loop ends once trial_goes_on() has said so. */
	void (*loop)(struct trial_thread *me);
	double (*figure)(const struct trial *trial);
	const u32 *cpus;
	u32 count;
	u64 duration_ns; /* 0 for the usual */
	bool one_cpu; /* its threads take turns on it */
	bool second_sleeps;
	void *data;

	/* Set up for each try: */
	atomic_t *word; /* zeroed, and alone in its cache line */
	u64 ends_at;
	atomic_t arrived; /* written only before the loops begin */
};

/* Reads the clock, so call it only every so many rounds. */
static inline bool trial_goes_on(const struct trial_thread *me)
{
	return host_clock() < me->trial->ends_at;
}

/* Calls @function on a thread that runs on @cpu. */
void run_on_cpu(u32 cpu, void *(*function)(void *), void *argument);

/* The median figure of the tries that nothing disturbed, or NAN if those were too few. */
double trial_median(struct trial *trial);

#endif
