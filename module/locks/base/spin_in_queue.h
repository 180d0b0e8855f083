/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Spinning by a waiter that has a place in a spinlock's queue.
 *
 * It cannot back off as spin.h does, since all behind it would have to wait for
 * it to wake. So it only spins, until it has waited for so long that whoever is ahead
 * must be asleep or in need of this CPU. From then on it naps between its looks,
 * for a thousandth of the time that it has waited.
 */
#ifndef LWSCALE_LOCKS_BASE_SPIN_IN_QUEUE_H
#define LWSCALE_LOCKS_BASE_SPIN_IN_QUEUE_H

#include "locks/base/wait.h"

/* One whole wait. All but @optional starts out zeroed. */
struct queue_spin {
	bool optional; /* as for wait_check() */
	bool naps;
	u32 pauses; /* in this round */
	u64 since; /* the end of its first round */
};

/* Waits a while, unless @word is no longer @value. On 0, look at it again. */
int spin_in_queue(struct queue_spin *spin, struct lock_ctx *me,
		  const atomic_t *word, int value);

#endif
