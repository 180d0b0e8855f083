// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Taking and dropping a lock of any class, with its counts and samples. */
#include "scenarios/transaction.h"

void hold_ask(struct hold *hold, struct worker *worker,
	      const struct lock_array *locks, u32 index, enum lwscale_mode mode)
{
	locker_offer(locker_for(worker, locks));
	hold->locks = locks;
	hold->lock = lock_at(locks, index);
	hold->mode = mode;
	hold->since =
		locks->lock_class == worker->sampled_class ? host_clock() : 0;
}

void hold_count(struct hold *hold, struct worker *worker)
{
	struct lock_stats *stats = &worker->locker.stats[hold->mode];
	u64 asked = hold->since;

	stats->count[COUNT_ACQUIRED]++;
	if (unlikely(asked)) {
		hold->since = host_clock();
		histogram_add(&stats->acquires,
			      worker_interval(worker, asked, hold->since));
	}
}

int hold_got(struct hold *hold, struct worker *worker, int note)
{
	if (note < 0)
		return note;
	hold->note = note;
	worker->locker.held++;
	hold_count(hold, worker);
	return 0;
}

void hold_end(struct hold *hold, struct worker *worker)
{
	struct locker *me = locker_for(worker, hold->locks);

	locker_linger(me);
	me->held--;
	if (unlikely(hold->since))
		histogram_add(&me->stats[hold->mode].holds,
			      worker_interval(worker, hold->since,
					      host_clock()));
}

int hold_take(struct hold *hold, struct worker *worker,
	      const struct lock_array *locks, u32 index, enum lwscale_mode mode)
{
	hold_ask(hold, worker, locks, index, mode);
	return hold_got(hold, worker,
			lock_acquire_by_id(locks->id, hold->lock,
					   &worker->locker, mode));
}

void hold_drop(struct hold *hold, struct worker *worker)
{
	hold_end(hold, worker);
	lock_release_by_id(hold->locks->id, hold->lock, &worker->locker,
			   hold->mode, hold->note);
}
