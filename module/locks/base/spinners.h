/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A queue of spinners, so that a crowd polls cache lines of its own and not a lock's.
 *
 * As in the CLH lock, each exchanges itself into one word, and polls the one before. But the
 * queue excludes nobody: it only says whose turn it is to try. So a spinner may leave early
 * or stop waiting at any time, nothing is unlinked, and nothing needs a barrier.
 */
#ifndef LWSCALE_LOCKS_BASE_SPINNERS_H
#define LWSCALE_LOCKS_BASE_SPINNERS_H

#include "locks/base/spin_budget.h"

struct spinner {
	struct lock_ctx *me;
	const atomic_t *last;
	/* Each is a waiter's number, and the bit that it keeps set in its @spinning. */
	int place, ahead;
	bool queued;
	u32 pause_ns;
	int progress; /* as last seen */
	struct spin_budget still, limit;
};

/* It will spin for @limit_ns at most, and for @still_ns if it sees no progress. */
void spinner_join(struct spinner *spinner, struct lock_ctx *me, atomic_t *last,
		  u32 still_ns, u32 limit_ns);
/* Until the one ahead has left, or the @progress bits of @word stand still. */
void spinner_await_turn(struct spinner *spinner, const atomic_t *word,
			int progress);
/* Pauses, for ever longer if it is @patient. False instead, if it is time to stop. */
bool spinner_back_off(struct spinner *spinner, int progress, bool patient);
/* Lets the next one try. It may go on spinning, and leave again. */
void spinner_leave(struct spinner *spinner);
/* Whether nobody has come since; or only one other thread seems to come, and that has left. */
bool spinner_is_alone(const struct spinner *spinner);

#endif
