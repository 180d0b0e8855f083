// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Setting a worker up, its calibrated delays, and its work between operations. */
#include "scenarios/worker.h"

#define CALIBRATION_LOOPS 16384
#define CALIBRATION_TRIES 6
/* No CPU multiplies this fast. */
#define MAX_LOOPS_PER_NS 4
#define LINES_PER_STEP (DELAY_STEP_NS / PRIVATE_LINE_NS)

static size_t stats_bytes(const struct setup *setup)
{
	return setup->nr_classes * sizeof(struct lock_stats[NR_MODES]);
}

static size_t scratch_offset(const struct setup *setup)
{
	return ALIGN(sizeof(struct worker) + stats_bytes(setup), PAD_BYTES);
}

static size_t footprint_offset(const struct setup *setup)
{
	return scratch_offset(setup) + ALIGN(setup->private_bytes, PAD_BYTES);
}

/* However long the run. */
static_assert(sizeof(struct worker) + sizeof(struct lock_stats[NR_MODES]) <=
	      60 << 10);

size_t worker_bytes(const struct setup *setup)
{
	return footprint_offset(setup) +
	       ALIGN(setup_get(setup, &param_footprint), host_line_bytes());
}

static void touch_footprint(struct worker *worker, u32 from, u32 to)
{
	for (; from < to; from++) {
		u8 *byte = worker->footprint + (size_t)from * host_line_bytes();

		WRITE_ONCE(*byte, READ_ONCE(*byte) + 1);
	}
}

void worker_init(struct worker *worker, const struct setup *setup,
		 struct lock_domain *domain, u32 index)
{
	struct lock_ctx *me = &worker->lock_ctx;
	u64 stall = setup_get(setup, &param_stall);
	bool atomic = lock_kinds[setup->lock]->flags & LWSCALE_LOCK_ATOMIC;

	host_thread_init(&me->thread, setup->isolation,
			 setup->isolation == LWSCALE_ISOLATION_NONE && !atomic);
	lock_ctx_init(me, domain, index, ~setup->seed);
	stat_init(me, worker->stats[0]);
	me->stall.chance = chance_of(LWSCALE_STALL_PPB(stall), PPB);
	me->stall.ns = LWSCALE_STALL_NS(stall);

	worker->index = index;
	/* So that even a short run samples every class. */
	worker->samples = index;
	worker->nr_classes = setup->nr_classes;
	random_seed(&worker->random, setup->seed, index);
	worker->think_ns = setup_get(setup, &param_think);
	worker->think_sleep_ns = setup_get(setup, &param_think_sleep);
	worker->stagger_ns = setup->stagger_ns;
	worker->scratch = (u8 *)worker + scratch_offset(setup);
	worker->footprint = (u8 *)worker + footprint_offset(setup);
	worker->footprint_lines =
		(worker_bytes(setup) - footprint_offset(setup)) /
		host_line_bytes();
	worker->thinks = worker->think_ns || worker->think_sleep_ns ||
			 worker->footprint_lines;
	/* Take any page faults now. */
	touch_footprint(worker, 0, worker->footprint_lines);
}

/* The fastest try is the one that nothing interrupted. */
static u64 time_burn(u32 loops)
{
	u64 best = U64_MAX, began;
	int i;

	for (i = 0; i < CALIBRATION_TRIES; i++) {
		began = host_sample_clock();
		if (loops)
			host_burn(loops);
		best = min_t(u64, best, host_sample_clock() - began);
	}
	return best;
}

static void forget_counts(struct worker *worker)
{
	struct lock_ctx *me = &worker->lock_ctx;

	worker->ops = 0;
	worker->busy_ns = 0;
	worker->idle_ns = 0;
	worker->backlog = 0;
	me->stall.count = 0;
	me->stats.backoff_ns = 0;
	me->thread.preemptions = 0;
	me->thread.holder_preemptions = 0;
	me->thread.voluntary_switches = 0;
	me->thread.cpu_ns = 0;
	me->thread.interrupts = 0;
	me->thread.stolen_ns = 0;
	memset(worker->count, 0, sizeof(worker->count));
	memset(worker->ops_by_interval, 0, sizeof(worker->ops_by_interval));
}

void worker_reset(struct worker *worker, const struct setup *setup,
		  bool warming_up)
{
	forget_counts(worker);
	memset(&worker->latencies, 0, sizeof(worker->latencies));
	memset(&worker->think_times, 0, sizeof(worker->think_times));
	memset(worker->stats, 0, stats_bytes(setup));
	worker->run_state = warming_up ? RUN_WARMING_UP : RUN_RUNNING;
	worker->lock_ctx.stats.warmup = worker->stats[0];
	worker->lock_ctx.stats.nr_warmup =
		warming_up ? worker->nr_classes * NR_MODES : 0;
}

void worker_end_warmup(struct worker *worker)
{
	u32 i, mode;

	forget_counts(worker);
	stat_end_warmup(&worker->lock_ctx);
	/* A wait may have done that already, in an operation that does not count. */
	for (i = 0; i < worker->nr_classes; i++)
		for (mode = 0; mode < NR_MODES; mode++)
			worker->stats[i][mode].count[COUNT_ACQUIRED] = 0;
	worker->run_state = RUN_RUNNING;
}

int worker_calibrate(struct worker *worker, const struct setup *setup)
{
	u64 ns;

	worker->clock_cost = time_burn(0);
	if (!setup->hold_ns && !worker->think_ns)
		return 0;
	ns = worker_interval(worker, 0, time_burn(CALIBRATION_LOOPS));
	/* Every limit on a hold would be void with a rate far too high. */
	if (ns < CALIBRATION_LOOPS / MAX_LOOPS_PER_NS)
		return -EOPNOTSUPP;
	worker->burn_rate =
		div64_u64((u64)CALIBRATION_LOOPS << BURN_RATE_SHIFT, ns);
	return 0;
}

bool worker_carry_on(struct worker *worker, bool holding)
{
	struct lock_ctx *me = &worker->lock_ctx;

	if (holding)
		host_preempt_point(&me->thread, true);
	else
		host_cond_resched(&me->thread);
	return domain_state(me->domain) < RUN_ABORTED && !host_signalled();
}

bool worker_has_time(struct worker *worker)
{
	return worker_carry_on(worker, false) &&
	       host_clock() < worker->lock_ctx.closing_time;
}

void worker_delay_long(struct worker *worker, u32 ns, bool holding)
{
	for (; ns > DELAY_STEP_NS; ns -= DELAY_STEP_NS) {
		worker_burn(worker, DELAY_STEP_NS);
		if (!worker_carry_on(worker, holding))
			return;
	}
	worker_burn(worker, ns);
}

void worker_think_partly(struct worker *worker)
{
	struct lock_ctx *me = &worker->lock_ctx;
	u32 left = random_below(&me->random, worker->think_ns +
						     worker->think_sleep_ns +
						     worker->stagger_ns);
	u32 asleep = min_t(u32, left, worker->think_sleep_ns);

	worker_delay(worker, left - asleep, false);
	if (asleep)
		sleep_for(me, asleep, RUN_RUNNING, true);
}

noinline void worker_think(struct worker *worker, bool sample)
{
	struct lock_ctx *me = &worker->lock_ctx;
	u32 lines = worker->footprint_lines;
	u64 began = sample ? host_sample_clock() : 0;
	u32 line;

	for (line = 0; lines - line > LINES_PER_STEP; line += LINES_PER_STEP) {
		touch_footprint(worker, line, line + LINES_PER_STEP);
		if (!worker_carry_on(worker, false))
			return;
	}
	touch_footprint(worker, line, lines);
	worker_delay(worker, worker->think_ns, false);
	if (worker->think_sleep_ns)
		sleep_for(me, worker->think_sleep_ns, RUN_STOPPING, true);
	if (sample)
		histogram_add(&worker->think_times,
			      worker_interval(worker, began,
					      host_sample_clock()));
}
