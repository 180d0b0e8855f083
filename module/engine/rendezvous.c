// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Bringing the workers together.
 *
 * Measured time comes in windows; without preempt or irq, a phase is usually
 * one long window. Before and after each, the workers gather asleep, and the
 * last to arrive does the books and plans the next.
 *
 * Gathering empties the locks' queues and ends every back-off, and those can
 * take a second to build up again. So a continuous run's warm-up is joined to
 * its one window, and each worker passes from one to the other on its own.
 *
 * Waking takes an unknown time, and a window that one worker entered late would
 * show the others uncontended. So under preempt and irq they also meet,
 * spinning with preemption off. Interrupts are still on then, or a cross-CPU
 * call that one latecomer is waiting for would never be answered. The meeting
 * word lets all reach the same verdict:
 *
 *	PENDING|n -> PENDING|n+1	one more has come
 *	PENDING|workers-1 -> 0		the last has come: the window is open
 *	PENDING|n -> MISSED		someone has waited too long
 */
#include "engine/run.h"

enum {
	MEETING_MISSED = BIT(29),
	MEETING_PENDING = BIT(30),
};

#define MEETING_SPINS 200
#define MEETING_TIMEOUT_NS (50ULL * NSEC_PER_MSEC)
#define GATHER_TIMEOUT_NS (5ULL * NSEC_PER_SEC)

/*
 * The operations that count are those begun in the window. One that opened with
 * everyone at work ends in the same way, when the first worker leaves. One that
 * opened with the locks idle lasts until they are idle again: until its last
 * operation ends, less the thinking that the stagger has already stood for.
 */
static u64 window_end(const struct run *run, u64 opened_at, u64 first_out)
{
	bool whole = domain_state(&run->domain) == RUN_STOPPING;
	u64 end = opened_at + (whole ? run->rendezvous.window_ns : 0);
	u64 thinking = whole ? run->stagger_ns : 0;
	u32 i;

	if (whole && run_joins_phases(run))
		return max_t(u64, end, first_out);
	for (i = 0; i < run->setup.workers; i++)
		if (run->slots[i].finished_at > end + thinking)
			end = run->slots[i].finished_at - thinking;
	return end;
}

void run_account_window(struct run *run)
{
	struct rendezvous *r = &run->rendezvous;
	u64 opened_at = (u64)atomic64_read(&run->domain.warmup_end) ?:
				r->opened_at;
	u64 all_in = opened_at, first_out = U64_MAX, end;
	struct worker_slot *slots = run->slots;
	u32 i;

	if (!r->opened_at)
		return;
	for (i = 0; i < run->setup.workers; i++) {
		all_in = max_t(u64, all_in, slots[i].entered_at);
		first_out = min_t(u64, first_out, slots[i].left_at);
	}
	end = window_end(run, opened_at, first_out);
	for (i = 0; i < run->setup.workers; i++)
		slots[i].drain_ns += max_t(u64, slots[i].left_at, end) - end;
	r->phase->elapsed_ns += end - opened_at;
	first_out = min_t(u64, first_out, end);
	if (first_out > all_in)
		r->phase->overlap_ns += first_out - all_in;
	r->opened_at = 0;
}

static int close_window(struct run *run, u64 now)
{
	struct rendezvous *r = &run->rendezvous;

	if (atomic_read(&r->meeting) == MEETING_MISSED) {
		r->phase->windows_missed++;
		r->opened_at = 0;
		return now - r->last_window_at > GATHER_TIMEOUT_NS ?
			       -ETIMEDOUT :
			       0;
	}
	run_account_window(run);
	r->phase->windows++;
	r->last_window_at = now;
	return 0;
}

static void plan_window(struct run *run)
{
	struct rendezvous *r = &run->rendezvous;

	r->window_ns = r->phase->length_ns - r->phase->elapsed_ns;
	if (run_joins_phases(run))
		atomic_cmpxchg(&run->domain.run_state, RUN_RUNNING,
			       RUN_WARMING_UP);
	else
		atomic_cmpxchg(&run->domain.run_state, RUN_STOPPING,
			       RUN_RUNNING);
	if (run->window_ns)
		r->window_ns = min_t(u64, r->window_ns, run->window_ns);
	if (setup_has_windows(&run->setup))
		atomic_set(&r->meeting, MEETING_PENDING);
	else
		r->opened_at = host_clock();
}

static void announce_start(struct run *run, const struct phase *phase)
{
	const struct trace_run event = {
		.scenario = run->setup.scenario->name,
		.lock = lock_kinds[run->setup.lock]->name,
		.duration_ns = phase->length_ns,
		.workers = run->setup.workers,
		.isolation = run->setup.isolation,
		.measured = phase == &run->phases[LWSCALE_PHASE_MEASURE],
	};

	host_trace_run_start(&event);
	atomic_set(&run->traced_phase, 1 + event.measured);
	if (event.measured)
		host_model_start_measuring();
}

/* Once for each start, however the phase ends. */
void run_trace_end(struct run *run, int err)
{
	int phase = atomic_xchg(&run->traced_phase, 0);

	if (phase)
		host_trace_run_end(phase - 1 == LWSCALE_PHASE_MEASURE, err);
}

u64 run_end_warmup(struct run *run, u64 now)
{
	s64 ended = 0;

	if (atomic64_try_cmpxchg(&run->domain.warmup_end, &ended, now) &&
	    domain_state(&run->domain) == RUN_RUNNING) {
		run_trace_end(run, 0);
		announce_start(run, &run->phases[LWSCALE_PHASE_MEASURE]);
	}
	/* By everyone, since the first may have lost its CPU meanwhile. */
	domain_advance(&run->domain, RUN_RUNNING);
	return (u64)ended ?: now;
}

/* By the last to gather, while all others wait. */
static int advance_phase(struct run *run, struct worker *worker,
			 struct phase *entering)
{
	struct rendezvous *r = &run->rendezvous;
	int err;

	if (entering) {
		announce_start(run, run_joins_phases(run) ?
					    &run->phases[LWSCALE_PHASE_WARMUP] :
					    entering);
		r->phase = entering;
		r->last_window_at = host_clock();
	} else {
		err = close_window(run, host_clock());
		if (err)
			return err;
	}
	r->over = r->phase->elapsed_ns >= r->phase->length_ns;
	if (!r->over)
		plan_window(run);
	else if (run->setup.verify)
		worker->violations += run->setup.scenario->audit(run->state);
	/* A signal cuts the audit short, and that must not pass for a pass. */
	return host_signalled() ? -EINTR : 0;
}

static int await_round(struct run *run, struct worker *worker, int round,
		       bool untimed)
{
	struct rendezvous *r = &run->rendezvous;
	u64 deadline = HOST_FOREVER;
	int ticket, err;

	for (;;) {
		ticket = host_ticket(&r->event);
		/* Pairs with run_gather(): we must see the last one's plan. */
		if (atomic_read_acquire(&r->round) != round)
			return 0;
		err = run_failure(run, NULL);
		if (err)
			return err;
		/* Once all are here, only an audit can be taking the time. */
		if (!untimed && atomic_read(&r->arrived))
			deadline = atomic64_read(&r->last_arrival) +
				   GATHER_TIMEOUT_NS;
		else
			deadline = HOST_FOREVER;
		if (host_clock() >= deadline)
			return -ETIMEDOUT;
		if (host_park(&worker->lock_ctx.thread, &r->event, ticket,
			      deadline, true) == -EINTR)
			return -EINTR;
	}
}

/* @entering is the phase that this is the first gathering of, or NULL. */
int run_gather(struct run *run, struct worker *worker, struct phase *entering)
{
	struct rendezvous *r = &run->rendezvous;
	int round = atomic_read(&r->round);
	int err;

	atomic64_set(&r->last_arrival, host_clock());
	/* A full barrier: the last to arrive sees all that the others did. */
	if ((u32)atomic_inc_return(&r->arrived) < run->setup.workers)
		/* Operations that may sleep can take long to finish. */
		return await_round(run, worker, round,
				   !entering &&
					   !setup_has_windows(&run->setup));

	atomic_set(&r->arrived, 0);
	err = run_failure(run, NULL) ?: advance_phase(run, worker, entering);
	if (err)
		return err;
	/* Pairs with the acquire in await_round(). */
	atomic_set_release(&r->round, round + 1);
	host_unpark(NULL, &r->event);
	return 0;
}

static void join_meeting(struct run *run)
{
	struct rendezvous *r = &run->rendezvous;
	int all_others = MEETING_PENDING | (run->setup.workers - 1);
	int old = atomic_read(&r->meeting);
	int new;

	while (old & MEETING_PENDING) {
		new = old + 1;
		if (old == all_others) {
			r->opened_at = host_clock();
			new = 0;
		}
		if (atomic_try_cmpxchg(&r->meeting, &old, new))
			break;
	}
}

/* With preemption off. Returns whether the window is open. */
noinline bool run_meet(struct run *run)
{
	atomic_t *meeting = &run->rendezvous.meeting;
	u64 deadline = host_clock() + MEETING_TIMEOUT_NS;
	int state;

	join_meeting(run);
	for (;;) {
		host_poll(meeting, MEETING_PENDING, MEETING_SPINS);
		/* Pairs with join_meeting()'s swap, which follows opened_at. */
		state = atomic_read_acquire(meeting);
		if (!(state & MEETING_PENDING))
			return !state;
		if (host_clock() > deadline ||
		    domain_state(&run->domain) != RUN_RUNNING)
			atomic_cmpxchg(meeting, state, MEETING_MISSED);
	}
}
