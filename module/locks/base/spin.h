/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Spinning on a word, with PostgreSQL's back-off.
 *
 * A spinner pauses after each failed retry. When it has paused spins_per_delay
 * times it concludes that the holder is not running, and sleeps: first for
 * 1 ms, then each time one to two times as long, and past 1 s from 1 ms again.
 * After 1000 sleeps the lock is stuck.
 *
 * spins_per_delay is learnt. It rises quickly while spinning pays, as it does
 * with a CPU for everyone, and sinks slowly while it does not.
 */
#ifndef LWSCALE_LOCKS_BASE_SPIN_H
#define LWSCALE_LOCKS_BASE_SPIN_H

#include "locks/base/wait.h"

#define SPINS_PER_DELAY_MIN 10
#define SPINS_PER_DELAY_FIRST 100
#define SPINS_PER_DELAY_MAX 1000
#define SPIN_DELAY_MIN_NS 1000000U
#define SPIN_DELAY_MAX_NS 1000000000U
#define SPIN_MAX_SLEEPS 1000

struct backoff {
	u32 sleeps;
	u32 delay_ns;
	enum run_state run_state; /* as it stood at the last sleep */
};

int spin_back_off(struct lock_ctx *me, struct backoff *backoff, bool optional);
void spin_learn(struct lock_ctx *me, const struct backoff *backoff);

/*
 * Retry @try until it succeeds, after the first has failed. Before each
 * retry, read @word until it has none of the @busy bits; with no such bits,
 * do not read at all.
 */
static __always_inline int spin_retry(atomic_t *word, int busy,
				      bool (*try)(atomic_t *word),
				      struct lock_ctx *me, bool optional)
{
	struct backoff backoff = {};
	u32 limit = me->spins_per_delay;
	u32 spins = 0;
	int err;

	for (;;) {
		if (busy)
			spins += host_spin_on(word, busy, limit - spins);
		if (spins == limit) {
			stat_add(me, COUNT_SPINS, spins);
			spins = 0;
			err = spin_back_off(me, &backoff, optional);
			if (err)
				return err;
			continue;
		}
		/* Or a preemption that came due now would hit us as holder. */
		preempt_point(me);
		if (try(word))
			break;
		host_spin_delay();
		spins++;
	}
	stat_add(me, COUNT_SPINS, spins);
	spin_learn(me, &backoff);
	return 0;
}

/* One whole back-off, which ends as soon as @word has none of the @busy bits. */
static __always_inline int spin_until_clear(atomic_t *word, int busy,
					    struct lock_ctx *me)
{
	struct backoff backoff = {};
	u32 spins;
	int err;

	for (;;) {
		spins = host_spin_on(word, busy, me->spins_per_delay);
		stat_add(me, COUNT_SPINS, spins);
		if (spins < me->spins_per_delay)
			break;
		err = spin_back_off(me, &backoff, false);
		if (err)
			return err;
	}
	spin_learn(me, &backoff);
	return 0;
}

#endif
