// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The sleeping half of a spinlock's back-off. */
#include "locks/base/spin.h"

static u32 next_delay(struct lock_ctx *me, u32 last)
{
	u32 delay = last + random_below(&me->random, last);

	return delay && delay <= SPIN_DELAY_MAX_NS ? delay : SPIN_DELAY_MIN_NS;
}

int spin_back_off(struct lock_ctx *me, struct backoff *backoff, bool optional)
{
	enum run_state run_state = domain_state(me->domain);
	int err = wait_check(me, optional);

	if (err || me->domain->polls)
		return err;
	/* Giving up on an inner spinlock leaves its lock in no state to use. */
	if (backoff->sleeps == SPIN_MAX_SLEEPS)
		return optional ? -EDEADLK : mark_stuck(me);

	/* Once the run is over, a long sleep would only hold up its end. */
	if (run_state != backoff->run_state)
		backoff->delay_ns = 0;
	backoff->run_state = run_state;
	backoff->delay_ns = next_delay(me, backoff->delay_ns);
	backoff->sleeps++;
	stat_sleep(me, backoff->delay_ns);
	/*
	 * A signal either ends the wait or is ignored. If it merely shortened
	 * the sleep, a healthy lock would soon be declared stuck.
	 */
	return sleep_for(me, backoff->delay_ns, run_state, optional);
}

void spin_learn(struct lock_ctx *me, const struct backoff *backoff)
{
	u32 spins = me->spins_per_delay;

	spins = backoff->sleeps ? spins - 1 : spins + 100;
	me->spins_per_delay =
		clamp_t(u32, spins, SPINS_PER_DELAY_MIN, SPINS_PER_DELAY_MAX);
}
