// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/base/spinners.h"

#define PLACE_BIT_SHIFT 16
/* About one transfer of a cache line. */
#define FIRST_PAUSE_NS 100
/* Others wait for it, so it looks about once for each change of holder. */
#define HURRIED_PAUSE_NS 500

void spinner_join(struct spinner *spinner, struct lock_ctx *me, atomic_t *last,
		  u32 still_ns, u32 limit_ns)
{
	/* A new bit each time, since a word may still name an old place of ours. */
	u32 bit = me->places_taken++ % 31;

	*spinner = (struct spinner){
		.me = me,
		.last = last,
		.place = (int)(bit << PLACE_BIT_SHIFT | me->number),
		.queued = true,
		.pause_ns = FIRST_PAUSE_NS,
		.progress = -1,
		.still.ns = still_ns,
		.limit = spin_budget_of(limit_ns),
	};
	atomic_set(&me->waiter->spinning, (int)BIT(bit));
	spinner->ahead = atomic_xchg_relaxed(last, spinner->place);
}

static const atomic_t *word_of(const struct spinner *spinner, int place)
{
	return &domain_waiter(spinner->me->domain, (u16)place)->spinning;
}

static int bit_of(int place)
{
	return (int)BIT(place >> PLACE_BIT_SHIFT);
}

static bool has_left(const struct spinner *spinner, int place)
{
	return !place || (u16)place == spinner->me->number ||
	       !(atomic_read(word_of(spinner, place)) & bit_of(place));
}

/* Returns whether the one ahead has left within @ns. */
static bool poll_ahead(struct spinner *spinner, u32 ns)
{
	struct spin_budget round = spin_budget_of(ns);
	int ahead = spinner->ahead;
	bool goes_on, left;

	do {
		goes_on = spin_budget_poll(&round, spinner->me,
					   word_of(spinner, ahead),
					   bit_of(ahead));
		left = has_left(spinner, ahead);
	} while (goes_on && !left);
	spinner->limit.pauses += round.pauses;
	return left;
}

/* The one ahead may have lost its CPU. Looks at the word cost the holder, so they get rarer. */
void spinner_await_turn(struct spinner *spinner, const atomic_t *word,
			int progress)
{
	u32 ns = min_t(u32, spinner->still.ns, spinner->limit.ns);
	int seen, before;

	if (has_left(spinner, spinner->ahead))
		return;
	seen = atomic_read(word) & progress;
	while (!poll_ahead(spinner, ns) && spin_budget_lasts(&spinner->limit)) {
		before = seen;
		seen = atomic_read(word) & progress;
		if (seen == before)
			break;
		ns *= 2;
	}
}

bool spinner_is_alone(const struct spinner *spinner)
{
	int last = atomic_read(spinner->last);
	u16 ahead = spinner->ahead;
	bool of_two = ahead == (u16)last || ahead == spinner->me->number;

	return last == spinner->place || (of_two && has_left(spinner, last));
}

/* For a random time around @ns, in steps that grow. Returns how many pauses that took. */
static u32 pause_about(struct lock_ctx *me, u32 ns)
{
	struct spin_budget pause =
		spin_budget_of(ns / 2 + random_below(&me->random, ns));

	do {
		host_pause(1 + pause.pauses / 8);
		spin_budget_spend(&pause, me, 1 + pause.pauses / 8);
	} while (spin_budget_lasts(&pause));
	return pause.pauses;
}

bool spinner_back_off(struct spinner *spinner, int progress, bool patient)
{
	u32 ns = spinner->pause_ns, pauses;

	if (progress != spinner->progress)
		spinner->still = spin_budget_of(spinner->still.ns);
	spinner->progress = progress;
	if (!spin_budget_lasts(&spinner->still) ||
	    !spin_budget_lasts(&spinner->limit))
		return false;
	if (!patient)
		ns = min_t(u32, ns, HURRIED_PAUSE_NS);
	pauses = pause_about(spinner->me, ns);
	spinner->pause_ns = 2 * ns;
	spinner->still.pauses += pauses;
	spinner->limit.pauses += pauses;
	return true;
}

void spinner_leave(struct spinner *spinner)
{
	if (spinner->queued)
		atomic_set(&spinner->me->waiter->spinning, 0);
	spinner->queued = false;
}
