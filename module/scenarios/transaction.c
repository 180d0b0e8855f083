// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Taking and dropping a lock of any class, with its counts and samples. */
#include "scenarios/transaction.h"

void hold_ask(struct hold *hold, struct worker *worker,
	      const struct lock_array *locks, u32 index, enum lwscale_mode mode)
{
	preempt_point(ctx_for(worker, locks));
	hold->locks = locks;
	hold->lock = lock_at(locks, index);
	hold->mode = mode;
	hold->witness = NULL;
	hold->asked_at = 0;
	if (unlikely(locks->lock_class == worker->sampled_class)) {
		hold->waits = worker->lock_ctx.stats.by_mode[mode]
				      .count[COUNT_CONTENDED];
		hold->asked_at = host_sample_clock();
	}
}

static void count_acquisition(struct hold *hold, struct worker *worker)
{
	worker->lock_ctx.stats.by_mode[hold->mode].count[COUNT_ACQUIRED]++;
	if (unlikely(hold->asked_at))
		hold->got_at = host_sample_clock();
}

/* Not within the hold, which a miss on the histogram would lengthen. */
static void record_acquire_time(struct hold *hold, struct worker *worker)
{
	lock_stats_add_acquire(&worker->lock_ctx.stats.by_mode[hold->mode],
			       worker_interval(worker, hold->asked_at,
					       hold->got_at),
			       hold->waits);
}

void hold_count(struct hold *hold, struct worker *worker)
{
	count_acquisition(hold, worker);
	if (unlikely(hold->asked_at))
		record_acquire_time(hold, worker);
}

int hold_got(struct hold *hold, struct worker *worker, int token)
{
	if (token < 0)
		return token;
	hold->token = token;
	worker->lock_ctx.held++;
	count_acquisition(hold, worker);
	return 0;
}

void hold_end(struct hold *hold, struct worker *worker)
{
	struct lock_ctx *me = ctx_for(worker, hold->locks);

	preempt_point_held(me);
	if (hold->witness)
		witness_leave(hold->witness, worker, hold->mode, hold->version);
	me->held--;
	if (unlikely(hold->asked_at)) {
		histogram_add(&me->stats.by_mode[hold->mode].holds,
			      worker_interval(worker, hold->got_at,
					      host_sample_clock()));
		record_acquire_time(hold, worker);
	}
}

int hold_take(struct hold *hold, struct worker *worker,
	      const struct lock_array *locks, u32 index, enum lwscale_mode mode)
{
	hold_ask(hold, worker, locks, index, mode);
	return hold_got(hold, worker,
			lock_acquire_by_id(locks->id, hold->lock,
					   &worker->lock_ctx, mode));
}

void hold_drop(struct hold *hold, struct worker *worker)
{
	hold_end(hold, worker);
	lock_release_by_id(hold->locks->id, hold->lock, &worker->lock_ctx,
			   hold->mode, hold->token);
}
