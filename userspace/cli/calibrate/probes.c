// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "stats/random.h"
#include "userspace/cli/calibrate/probes.h"
#include "userspace/cli/calibrate/trial.h"

/* Rounds between two readings of the clock. */
#define BATCH 1024
#define BURN_LOOPS 64
/* For the other thread to have fallen asleep. */
#define ASLEEP_NS (20 * NSEC_PER_USEC)
#define DEEP_ASLEEP_NS NSEC_PER_MSEC

/* Or the loop around it would take longer than the load. */
static __always_inline void load_four_times(const atomic_t *word)
{
	(void)atomic_read(word);
	(void)atomic_read(word);
	(void)atomic_read(word);
	(void)atomic_read(word);
}

/* A loop, each of whose rounds evaluates @expression. */
#define DEFINE_LOOP(name, expression)                   \
	static void name(struct trial_thread *me)       \
	{                                               \
		atomic_t *word = me->trial->word;       \
		OPTIMIZER_HIDE_VAR(word);               \
		do {                                    \
			for (u32 i = 0; i < BATCH; i++) \
				(void)(expression);     \
			me->rounds += BATCH;            \
		} while (trial_goes_on(me));            \
	}

DEFINE_LOOP(load, load_four_times(word))
DEFINE_LOOP(add, atomic_fetch_add(1, word))
DEFINE_LOOP(relax, host_spin_delay())
DEFINE_LOOP(read_clock, host_clock())
DEFINE_LOOP(burn, cpu_burn(BURN_LOOPS))

static double total(const struct trial *trial, bool of_events)
{
	double sum = 0;

	for (u32 i = 0; i < trial->count; i++)
		sum += (double)(of_events ? trial->threads[i].events :
					    trial->threads[i].rounds);
	return sum;
}

static double time_per_round(const struct trial *trial)
{
	return (double)trial->threads->ns / total(trial, false);
}

static double time_per_event(const struct trial *trial)
{
	return (double)trial->threads->ns / total(trial, true);
}

static double rounds_per_event(const struct trial *trial)
{
	return total(trial, false) / total(trial, true);
}

static double time_loop(void (*loop)(struct trial_thread *), const u32 *cpus,
			u32 count)
{
	return trial_median(&(struct trial){ .loop = loop,
					     .figure = time_per_round,
					     .cpus = cpus,
					     .count = count });
}

void probe_warm_up(uint32_t cpu)
{
	trial_median(&(struct trial){ .loop = burn,
				      .figure = time_per_round,
				      .cpus = &cpu,
				      .count = 1,
				      .duration_ns = 10 * NSEC_PER_MSEC,
				      .one_cpu = true });
}

double probe_hit(uint32_t cpu)
{
	return time_loop(load, &cpu, 1) / 4;
}

double probe_atomic(uint32_t cpu)
{
	return time_loop(add, &cpu, 1);
}

double probe_pause(uint32_t cpu)
{
	return time_loop(relax, &cpu, 1);
}

double probe_clock(uint32_t cpu)
{
	return time_loop(read_clock, &cpu, 1);
}

double probe_smt_speedup(const uint32_t *cpus, unsigned int count)
{
	return time_loop(burn, cpus, 1) /
	       time_loop(burn, cpus, min_t(u32, count, TRIAL_MAX_THREADS));
}

bool probe_llsc(void)
{
#if defined(__aarch64__)
	return !(getauxval(AT_HWCAP) & HWCAP_ATOMICS);
#elif defined(__x86_64__) || defined(__i386__) || defined(__s390__)
	return false;
#else
	return true;
#endif
}

/* Goes on from where the last try ended, so that it meets no line that is still cached. */
static void chase(struct trial_thread *me)
{
	void **at = me->trial->data;

	do {
		for (u32 i = 0; i < BATCH; i++)
			at = *at;
		me->rounds += BATCH;
	} while (trial_goes_on(me));
	me->trial->data = at;
}

struct link {
	struct link *next;
} __aligned(PAD_BYTES);

struct chain {
	struct link *links;
	u32 count;
};

/* Each link joins one cycle at a random place. The pages come from this CPU's node. */
static void *join_links(void *argument)
{
	const struct chain *chain = argument;
	struct link *links = chain->links;
	struct random random;

	random_seed(&random, 1, 0);
	links->next = links;
	for (u32 i = 1; i < chain->count; i++) {
		struct link *before = &links[random_below(&random, i)];

		links[i].next = before->next;
		before->next = &links[i];
	}
	return NULL;
}

double probe_memory(uint32_t cpu, uint64_t bytes)
{
	struct link *links = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	double ns;

	if (links == MAP_FAILED)
		return NAN;
	madvise(links, bytes, MADV_HUGEPAGE);
	run_on_cpu(cpu, join_links,
		   &(struct chain){ links, bytes / sizeof(*links) });
	ns = trial_median(&(struct trial){ .loop = chase,
					   .figure = time_per_round,
					   .cpus = &cpu,
					   .count = 1,
					   .data = links });
	munmap(links, bytes);
	return ns;
}

static double on_pair(struct cpu_pair pair, struct trial *trial)
{
	trial->cpus = (const u32[]){ pair.a, pair.b };
	trial->count = 2;
	return trial_median(trial);
}

static void pass_turn(struct trial_thread *me)
{
	atomic_t *word = me->trial->word;
	int mine = (int)me->index;
	u64 passed = 0;

	do {
		for (u32 i = 0; i < BATCH; i++)
			passed += atomic_cmpxchg(word, mine, !mine) == mine;
	} while (trial_goes_on(me));
	me->rounds = passed;
}

double probe_transfer(struct cpu_pair pair)
{
	return on_pair(pair, &(struct trial){ .loop = pass_turn,
					      .figure = time_per_round });
}

/* A visit begins with each value that does not follow on from the thread's last. */
static void count_visits(struct trial_thread *me)
{
	atomic_t *word = me->trial->word;
	int last = 0, value;
	u64 visits = 0;

	do {
		for (u32 i = 0; i < BATCH; i++, last = value) {
			value = atomic_inc_return(word);
			visits += value != last + 1;
		}
		me->rounds += BATCH;
	} while (trial_goes_on(me));
	me->events = visits;
}

double probe_visit_atomics(struct cpu_pair pair)
{
	return on_pair(pair, &(struct trial){ .loop = count_visits,
					      .figure = rounds_per_event });
}

double probe_visit_time(struct cpu_pair pair)
{
	return on_pair(pair, &(struct trial){ .loop = count_visits,
					      .figure = time_per_event });
}

/* A semaphore is what a backend sleeps on. */
struct wakeups {
	u64 asleep_ns;
	sem_t semaphore;
	atomic64_t posted_at; /* 0 once it has arrived, and -1 for the end */
};

/* The waker counts the time of its calls as events, and the sleeper that until it ran. */
static void wake_or_sleep(struct trial_thread *me)
{
	struct wakeups *wakeups = me->trial->data;
	s64 at;

	while (me->index) {
		if (sem_wait(&wakeups->semaphore))
			continue;
		at = atomic64_xchg(&wakeups->posted_at, 0);
		if (at < 0)
			return;
		me->events += host_clock() - at;
		me->rounds++;
	}
	do {
		for (at = (s64)host_clock();
		     host_clock() - at < wakeups->asleep_ns;)
			host_spin_delay();
		at = trial_goes_on(me) ? (s64)host_clock() : -1;
		atomic64_set(&wakeups->posted_at, at);
		sem_post(&wakeups->semaphore);
		me->events += at < 0 ? 0 : host_clock() - at;
		while (atomic64_read(&wakeups->posted_at))
			host_spin_delay();
	} while (at >= 0);
}

static double wake_call(const struct trial *trial)
{
	return (double)trial->threads[0].events / total(trial, false);
}

static double wake_time(const struct trial *trial)
{
	return (double)trial->threads[1].events / total(trial, false);
}

static double time_wakeups(struct cpu_pair pair, u64 asleep_ns,
			   double (*figure)(const struct trial *))
{
	struct wakeups wakeups = { .asleep_ns = asleep_ns };
	double ns;

	sem_init(&wakeups.semaphore, 0, 0);
	ns = on_pair(pair, &(struct trial){ .loop = wake_or_sleep,
					    .figure = figure,
					    .duration_ns = NSEC_PER_MSEC +
							   5 * asleep_ns,
					    .second_sleeps = true,
					    .data = &wakeups });
	sem_destroy(&wakeups.semaphore);
	return ns;
}

double probe_wake_call(struct cpu_pair pair)
{
	return time_wakeups(pair, ASLEEP_NS, wake_call);
}

double probe_wake_time(struct cpu_pair pair)
{
	return time_wakeups(pair, ASLEEP_NS, wake_time);
}

double probe_deep_wake_time(struct cpu_pair pair)
{
	return time_wakeups(pair, DEEP_ASLEEP_NS, wake_time);
}

/*
 * Two threads share a CPU. Each adds up, as events, the time from one occasion on which
 * it finds that the other has run to the next. That is two turns.
 */
static void take_turns(struct trial_thread *me)
{
	int mine = (int)me->index + 1, last;
	u64 began = 0, now;

	do {
		last = atomic_xchg(me->trial->word, mine);
		if (last && last != mine) {
			now = host_clock();
			me->events += began ? now - began : 0;
			me->rounds += began ? 2 : 0;
			began = now;
		}
		if (me->trial->data)
			sched_yield();
	} while (trial_goes_on(me));
}

static double time_per_turn(const struct trial *trial)
{
	return 1 / rounds_per_event(trial);
}

double probe_context_switch(uint32_t cpu)
{
	bool yield = true;

	return on_pair((struct cpu_pair){ cpu, cpu },
		       &(struct trial){ .loop = take_turns,
					.figure = time_per_turn,
					.one_cpu = true,
					.data = &yield });
}

double probe_slice(uint32_t cpu)
{
	return on_pair((struct cpu_pair){ cpu, cpu },
		       &(struct trial){ .loop = take_turns,
					.figure = time_per_turn,
					.duration_ns = 100 * NSEC_PER_MSEC,
					.one_cpu = true });
}
