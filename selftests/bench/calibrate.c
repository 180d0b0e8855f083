// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Prints a machine file for the first two CPUs that this process may use. The
 * figures come from bare loops of instructions, and none from a lock.
 */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "host.h"

#define ROUNDS 20000
#define TRIES 9
/* The share of a CPU's time with a contended line that counts as tenure. It is fitted. */
#define TENURE_SHARE (1 / 3.0)

static struct {
	atomic_t word __aligned(128);
	atomic_t arrived __aligned(128);
} shared;

static int cpus[2];

/* Does ROUNDS of something, as thread 0 or 1. */
typedef void loop_fn(int me);

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void load(int me)
{
	for (int i = 0; i < ROUNDS; i++)
		(void)atomic_read(&shared.word);
}

static void add(int me)
{
	for (int i = 0; i < ROUNDS; i++)
		atomic_fetch_add(1, &shared.word);
}

static void relax(int me)
{
	for (int i = 0; i < ROUNDS; i++)
		host_spin_delay();
}

static void read_clock(int me)
{
	for (int i = 0; i < ROUNDS; i++)
		now();
}

/* Each round moves the line there and back, as core-to-core-latency does. */
static void pass_turn(int me)
{
	for (int i = 0; i < ROUNDS; i++)
		while (atomic_cmpxchg(&shared.word, me, !me) != me)
			;
}

struct runner {
	loop_fn *loop;
	int me, threads;
	double ns;
};

static void *run(void *arg)
{
	struct runner *runner = arg;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpus[runner->me], &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		abort();
	atomic_inc_return(&shared.arrived);
	while (atomic_read(&shared.arrived) < runner->threads)
		host_spin_delay();
	runner->ns = -now();
	runner->loop(runner->me);
	runner->ns += now();
	return NULL;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* The median time of a round, for the slower thread. */
static double time_round(loop_fn *loop, int threads)
{
	double times[TRIES];

	for (int i = 0; i < TRIES; i++) {
		struct runner runners[] = { { loop, 0, threads, 0 },
					    { loop, 1, threads, 0 } };
		pthread_t other;

		memset(&shared, 0, sizeof(shared));
		if (threads > 1 &&
		    pthread_create(&other, NULL, run, &runners[1]))
			abort();
		run(&runners[0]);
		if (threads > 1)
			pthread_join(other, NULL);
		times[i] = runners[runners[1].ns > runners[0].ns].ns / ROUNDS;
	}
	qsort(times, TRIES, sizeof(times[0]), compare);
	return times[TRIES / 2];
}

static bool find_two_cpus(void)
{
	cpu_set_t set;
	int found = 0;

	if (sched_getaffinity(0, sizeof(set), &set))
		return false;
	for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
		if (CPU_ISSET(cpu, &set))
			cpus[found++] = cpu;
	return found == 2;
}

static void print_time(const char *key, double ns)
{
	printf("%s = %.2fns ; measured\n", key, ns > 0.01 ? ns : 0.01);
}

int main(void)
{
	double atomic, turn;

	if (!find_two_cpus()) {
		fputs("calibrate: this needs two CPUs\n", stderr);
		return 1;
	}
	atomic = time_round(add, 1);
	turn = time_round(pass_turn, 2) / 2;

	printf("[machine]\ntitle = CPUs %d and %d of a real machine\n"
	       "base = xeon-4s-64\nsockets = 1\ncores = 2\nthreads = 1\n",
	       cpus[0], cpus[1]);
	print_time("cluster", turn * (1 - TENURE_SHARE) - atomic / 2);
	print_time("tenure", turn * TENURE_SHARE);
	print_time("atomic", atomic);
	print_time("hit", time_round(load, 1));
	print_time("pause", time_round(relax, 1));
	print_time("clock", time_round(read_clock, 1));
	return 0;
}
