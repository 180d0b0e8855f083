// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "engine/arrivals.h"
#include "engine/run.h"

#define GAP_SHIFT 16
/* In means. So that a gap fits in 64 bits; one in 10^13 would be longer. */
#define LONGEST_GAP 30
/* The longest spin between two preemption points, and between two looks for signals. */
#define SPIN_STEP_NS (50 * NSEC_PER_USEC)
#define SPIN_NS NSEC_PER_MSEC
#define STEP_SLACK_NS (5 * NSEC_PER_USEC)
#define BACKLOG_STEPS 256

void arrivals_init(struct arrivals *arrivals, const struct setup *setup,
		   u32 worker)
{
	u64 rate = setup_get(setup, &param_rate);

	*arrivals = (struct arrivals){};
	if (!rate)
		return;
	arrivals->mean_gap =
		div64_u64((u64)setup->workers * NSEC_PER_SEC << GAP_SHIFT,
			  rate);
	random_seed(&arrivals->random, setup->seed, MAX_WORKERS + 1 + worker);
	arrivals_advance(arrivals);
}

/* Is the falling run of random numbers that starts with @last of odd length? */
static bool run_is_odd(struct random *random, u32 last)
{
	bool odd = true;
	u32 next;

	for (; (next = random_next(random)) < last; last = next)
		odd = !odd;
	return odd;
}

/*
 * Von Neumann's method, which needs no logarithm: the run that starts with x is
 * odd with probability exp(-x). Each refusal adds one mean to the gap.
 */
static u64 exponential(struct random *random, u64 mean)
{
	u32 whole = 0, part = random_next(random);

	for (; !run_is_odd(random, part) && whole < LONGEST_GAP; whole++)
		part = random_next(random);
	return whole * mean + mul_u64_u32_shr(mean, part, 32);
}

void arrivals_advance(struct arrivals *arrivals)
{
	u64 gap = exponential(&arrivals->random, arrivals->mean_gap) +
		  arrivals->fraction;

	arrivals->due += gap >> GAP_SHIFT;
	arrivals->fraction = gap & (BIT(GAP_SHIFT) - 1);
}

/*
 * Each step pauses for half of the time that is left, going by what the last step
 * took. A coarse clock may say that it took nothing, so steps at most double.
 */
static u64 spin_until(struct worker *worker, u64 now, u64 until)
{
	const atomic_t *run_state = &worker->lock_ctx.domain->run_state;
	u32 pauses = 1, planned = 0, took, pause_ns;
	u64 before;

	for (;;) {
		host_spin_while(run_state, worker->run_state, pauses);
		before = now;
		now = host_clock();
		took = min_t(u64, now - before, SPIN_NS);
		/* For the rest of a step that took far longer, we had no CPU. */
		worker->idle_ns +=
			min_t(u32, took, 2 * planned + STEP_SLACK_NS);
		if (now >= until || !worker_may_start(worker))
			return now;
		pause_ns = took / pauses + 1;
		planned = min_t(u64, (until - now) / 2, SPIN_STEP_NS);
		pauses = min_t(u32, planned / pause_ns + 1, 2 * pauses);
		host_cond_resched(&worker->lock_ctx.thread);
	}
}

/*
 * A worker spins if it can, since the time to wake it would count as latency.
 * One that shares its CPU sleeps, or it would keep the others from their work.
 */
u64 arrivals_wait(struct worker *worker, u64 now, u64 until, bool may_spin)
{
	if (may_spin)
		return spin_until(worker, now,
				  min_t(u64, until, now + SPIN_NS));
	/* We may have lost the CPU since the caller read the clock. */
	now = host_clock();
	if (now < until)
		sleep_for(&worker->lock_ctx, until - now, RUN_RUNNING, true);
	return host_clock();
}

/* There may be billions, so they are taken to be evenly spaced, and added in groups. */
void arrivals_count_backlog(const struct arrivals *arrivals,
			    struct worker *worker, u64 end, u64 now)
{
	u64 first = arrivals_due(arrivals), left, count;
	u32 steps;

	if (first >= end)
		return;
	left = 1 + div64_u64((end - first) << GAP_SHIFT, arrivals->mean_gap);
	worker->backlog = left;
	for (steps = min_t(u64, left, BACKLOG_STEPS); steps; steps--) {
		count = div_u64(left, steps);
		histogram_add_many(&worker->latencies, now - first, count);
		left -= count;
		first += div_u64(end - first, steps);
	}
}
