/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* For scenarios whose operation takes several locks, of several classes. */
#ifndef LWSCALE_SCENARIOS_TRANSACTION_H
#define LWSCALE_SCENARIOS_TRANSACTION_H

#include "scenarios/scenario.h"
#include "scenarios/witness.h"

/* For spacing the samples: no transaction is quicker. */
#define TRANSACTION_LEAST_NS 50

/* A transaction gave up because its time was over. That is no failure. */
#define ABANDONED (-ETIME)

#define LOCK_PARAM(class_name, initial_lock)                  \
	{                                                     \
		.name = "lock-for-" class_name,               \
		.help = "the lock for the class " class_name, \
		.type = LWSCALE_PARAM_LOCK, .max = NR_LOCKS,  \
		.initial = (initial_lock),                    \
	}
#define THE_RUNS_LOCK 0
#define A_SPINLOCK (LOCK_tas_spin + 1)

struct hold {
	const struct lock_array *locks;
	void *lock;
	enum lwscale_mode mode;
	int token;
	u64 asked_at; /* 0 unless this hold is a sample */
	u64 got_at;
	u64 waits; /* that its class and mode had counted by @asked_at */
	struct witness *witness;
	u64 version;
};

int hold_take(struct hold *hold, struct worker *worker,
	      const struct lock_array *locks, u32 index,
	      enum lwscale_mode mode);
void hold_drop(struct hold *hold, struct worker *worker);

/* Under verification: have @witness watch the rest of this hold. */
static inline void hold_witness(struct hold *hold, struct worker *worker,
				struct witness *witness)
{
	hold->witness = witness;
	hold->version = witness_enter(witness, worker, hold->mode);
}

/* The book-keeping alone, around another way to acquire or release. */
void hold_ask(struct hold *hold, struct worker *worker,
	      const struct lock_array *locks, u32 index,
	      enum lwscale_mode mode);
/* An acquisition that leaves nothing held, such as an atomic pin. */
void hold_count(struct hold *hold, struct worker *worker);
int hold_got(struct hold *hold, struct worker *worker, int token);
void hold_end(struct hold *hold, struct worker *worker);

/* Before any other call on a lock of this class. */
static inline struct lock_ctx *ctx_for(struct worker *worker,
				       const struct lock_array *locks)
{
	worker->lock_ctx.stats.by_mode = worker->stats[locks->lock_class];
	return &worker->lock_ctx;
}

/* For a delay that only some transactions have. */
static inline void transaction_delay(struct worker *worker, u32 ns,
				     bool holding)
{
	worker->delayed_ns += ns;
	worker_delay(worker, ns, holding);
}

/*
 * A scenario's run(). One class at a time is sampled: the clock readings of an
 * inner hold would swamp the outer one.
 *
 * Delays end the batch. Its size suits the quick transactions, and several slow
 * ones would outlast a window by more than the limits allow for.
 */
static __always_inline int run_transactions(
	int (*transact)(const void *state, struct worker *worker, bool writes),
	const void *state, u64 write_chance, struct worker *worker, u32 count,
	bool sample)
{
	bool writes;
	int err;

	worker->delayed_ns = 0;
	for (; count && worker_may_start(worker); count--, sample = false) {
		worker->sampled_class =
			sample ? worker->samples++ % worker->nr_classes :
				 MAX_CLASSES;
		writes = random_hits(&worker->random, write_chance);
		err = transact(state, worker, writes);
		if (err)
			return err == ABANDONED ? 0 : err;
		worker->ops++;
		worker->count[COUNT_WRITE_OPS] += writes;
		if (worker->thinks)
			worker_think(worker, sample);
		if (worker->delayed_ns > DELAY_STEP_NS)
			break;
	}
	return 0;
}

#endif
