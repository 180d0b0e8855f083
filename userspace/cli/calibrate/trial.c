// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/calibrate/trial.h"
#include "userspace/cli/stats/stats.h"

#define USUAL_DURATION_NS NSEC_PER_MSEC
#define GOOD_TRIES 9
#define LEAST_GOOD_TRIES 3
#define RETRY_FOR_NS (250 * NSEC_PER_MSEC)

/* Each try has a line of its own, since a line's cost depends on its home. */
static struct {
	atomic_t word;
} __aligned(PAD_BYTES) lines[GOOD_TRIES];

static u64 cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* It is pinned from the start and not real-time, or it might never get its CPU. */
static pthread_t start_on_cpu(u32 cpu, void *(*function)(void *),
			      void *argument)
{
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *set = xcalloc(1, size);
	pthread_attr_t attributes;
	pthread_t id = 0;

	CPU_SET_S(cpu, size, set);
	errno = pthread_attr_init(&attributes)				    ?:
			pthread_attr_setaffinity_np(&attributes, size, set) ?:
			pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED) ?:
			pthread_attr_setschedpolicy(&attributes, SCHED_OTHER) ?:
			pthread_create(&id, &attributes, function, argument);
	if (errno)
		die(STATUS_FAILED, "cannot start a thread on CPU %u: %m", cpu);
	pthread_attr_destroy(&attributes);
	free(set);
	return id;
}

void run_on_cpu(u32 cpu, void *(*function)(void *), void *argument)
{
	pthread_join(start_on_cpu(cpu, function, argument), NULL);
}

/* The last to come sets the end, and then counts itself a second time. */
static void start_together(struct trial *trial)
{
	if (atomic_inc_return(&trial->arrived) == (int)trial->count) {
		trial->ends_at = host_clock() +
				 (trial->duration_ns ?: USUAL_DURATION_NS);
		atomic_inc_return(&trial->arrived);
	}
	while (atomic_read_acquire(&trial->arrived) <= (int)trial->count)
		if (trial->one_cpu)
			sched_yield();
}

static void *run_thread(void *argument)
{
	struct trial_thread *me = argument;
	struct trial *trial = me->trial;
	u64 began, busy;

	start_together(trial);
	busy = cpu_time();
	began = host_clock();
	trial->loop(me);
	me->ns = host_clock() - began;
	me->busy_ns = cpu_time() - busy;
	return NULL;
}

/* Whether something else had one of its CPUs for a tenth of the time. */
static bool was_disturbed(const struct trial *trial)
{
	const struct trial_thread *threads = trial->threads;
	u64 duration = trial->duration_ns ?: USUAL_DURATION_NS;

	if (trial->one_cpu)
		return threads[0].busy_ns + threads[1].busy_ns <
		       max_t(u64, duration,
			     max_t(u64, threads[0].ns, threads[1].ns)) *
			       9 / 10;
	for (u32 i = 0; i < (trial->second_sleeps ? 1 : trial->count); i++)
		if (threads[i].busy_ns <
		    max_t(u64, threads[i].ns, duration) * 9 / 10)
			return true;
	return false;
}

static double try_once(struct trial *trial, atomic_t *word)
{
	trial->word = word;
	atomic_set(word, 0);
	atomic_set(&trial->arrived, 0);
	for (u32 i = 0; i < trial->count; i++) {
		struct trial_thread *thread = &trial->threads[i];

		*thread = (struct trial_thread){ .trial = trial, .index = i };
		thread->id = start_on_cpu(trial->cpus[i], run_thread, thread);
	}
	for (u32 i = 0; i < trial->count; i++)
		pthread_join(trial->threads[i].id, NULL);
	return was_disturbed(trial) ? NAN : trial->figure(trial);
}

double trial_median(struct trial *trial)
{
	u64 give_up_at =
		host_clock() + RETRY_FOR_NS + GOOD_TRIES * trial->duration_ns;
	double figures[GOOD_TRIES];
	u32 good = 0;

	while (good < GOOD_TRIES && host_clock() < give_up_at) {
		figures[good] = try_once(trial, &lines[good].word);
		good += isfinite(figures[good]);
	}
	return good < LEAST_GOOD_TRIES ? NAN :
					 estimate_finite(figures, good).median;
}
