/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-handoff: an LWLock whose waiters spin, then sleep in order, and are overtaken only so long.
 *
 * Readers fetch-add and writers swap, as in lw-xadd. One that fails goes through these states:
 *
 *    SPINNING  waits behind earlier spinners (spinners.h), and then looks at growing intervals
 *       | after backoff if it is alone, or else urgent-after
 *    URGENT    sets URGENT, which makes newcomers spin behind it, and looks often
 *       | after spin-limit, or spin-time with no progress, or if it is alone and others sleep
 *    QUEUED    sleeps, until a release finds RELEASE_OK, clears it, and wakes the head
 *       | as first waiter. If that reads, the other readers go back to SPINNING, once each
 *    FIRST     spins  --- the spin ends --->  WATCHING  sleeps at the head, and sets WATCHED
 *       |             <--- a release ------
 *       | it gets the lock, or gives up: it sets RELEASE_OK, and clears CLAIMED
 *
 * A first waiter that has waited for handoff-after sets CLAIMED before it sleeps. Then all others
 * fail, except a reader that holds this lock or another, since to refuse it could deadlock.
 *
 * Whatever makes a wake-up due is an atomic on the word, and its thread checks the result, so none
 * is lost. URGENT is only a hint: anybody may clear it, and no sleeper relies on it.
 */
#ifndef LWSCALE_LOCKS_LW_HANDOFF_H
#define LWSCALE_LOCKS_LW_HANDOFF_H

#include "locks/list.h"
#include "locks/lw_retry.h"

/* Beside the bits of lw_word.h. Here HAS_WAITERS leaves out those who watch. */
enum {
	HANDOFF_READERS = BIT(18) - 1,
	HANDOFF_HOLDERS = HANDOFF_READERS | LW_EXCLUSIVE,
	HANDOFF_ONE_WRITE = BIT(18),
	HANDOFF_WRITES = 31 * HANDOFF_ONE_WRITE,
	HANDOFF_WATCHED = BIT(25),
	HANDOFF_CLAIMED = BIT(26),
	HANDOFF_URGENT = BIT(27),
	HANDOFF_SLEEPERS = LW_HAS_WAITERS | HANDOFF_WATCHED,
	HANDOFF_YIELD = HANDOFF_CLAIMED | HANDOFF_URGENT,
};

/* clang-format off */
enum { SPIN_TIME, SPIN_LIMIT, BACKOFF, URGENT_AFTER, HANDOFF_AFTER, NR_HANDOFF_TUNABLES };
#define HANDOFF_TIME(name, help, ns) { name, help, LWSCALE_PARAM_NS, 0, 10000000, ns, NULL }
#define HANDOFF_TUNABLES \
	HANDOFF_TIME("spin-time", "how long a waiter spins on a lock that stands still", 24000), \
	HANDOFF_TIME("spin-limit", "how long it spins on one that changes hands", 1000000), \
	HANDOFF_TIME("backoff", "how long a lone spinner lets itself be overtaken", 4000), \
	HANDOFF_TIME("urgent-after", "how long a spinner in a crowd does", 60000), \
	HANDOFF_TIME("handoff-after", "how long the first waiter does", 4000000)
/* clang-format on */

struct lw_handoff {
	struct lw lw;
	atomic_t last_spinner;
};

struct lw_handoff_thread {
	u64 woke_at; /* see lw_handoff_wake() */
	u32 holds; /* of any locks of this kind */
};

extern const struct lock_kind lw_handoff_kind;
extern const struct watch_ops lw_handoff_watching;

lock_try_fn lw_handoff_try;
lock_acquire_fn lw_handoff_wait;
int lw_handoff_contend(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		       const u64 *tunables);
void lw_handoff_wake(struct lw *lock, struct lock_ctx *me,
		     enum lwscale_mode released, int state);

static __always_inline void lw_handoff_release(void *lock, struct lock_ctx *me,
					       enum lwscale_mode mode,
					       int token)
{
	atomic_t *word = &((struct lw *)lock)->state;
	/* Pairs with lw_handoff_take(), or the next holder could miss our accesses. */
	int state = atomic_sub_return(lw_share(mode), word);

	thread_state(me, lw_handoff)->holds--;
	if (unlikely(state & HANDOFF_SLEEPERS))
		lw_handoff_wake(lock, me, mode, state);
}

/* Yields to the bits in @yield. A writer that has @waited adds to WRITES, which spinners watch. */
static __always_inline bool lw_handoff_take(struct lw *lock,
					    struct lock_ctx *me,
					    enum lwscale_mode mode, int yield,
					    bool waited)
{
	u32 *holds = &thread_state(me, lw_handoff)->holds;
	int old, new;

	if (mode == LWSCALE_SHARED) {
		/* Pairs with a writer's release. */
		old = atomic_fetch_add(LW_READER, &lock->state);
		++*holds;
		if (unlikely(old & (LW_EXCLUSIVE | yield)) &&
		    ((old & LW_EXCLUSIVE) || *holds == 1)) {
			stat_inc(me, mode, COUNT_BACKOUTS);
			lw_handoff_release(lock, me, mode, 0);
			return false;
		}
	} else {
		old = atomic_read(&lock->state);
		do {
			if (unlikely(old & (HANDOFF_HOLDERS | yield)))
				return false;
			new = waited ? old + HANDOFF_ONE_WRITE : old;
			new = (new &HANDOFF_WRITES) | (old & ~HANDOFF_WRITES);
		} while (!lw_swap(lock, me, mode, &old, new + LW_EXCLUSIVE));
		++*holds;
	}
	if (!waited)
		lw_count_overtake(me, mode, ATTEMPT_FIRST, old);
	return true;
}

static __always_inline int lw_handoff_acquire(void *lock, struct lock_ctx *me,
					      enum lwscale_mode mode)
{
	if (likely(lw_handoff_take(lock, me, mode, HANDOFF_YIELD, false)))
		return 0;
	return lw_handoff_wait(lock, me, mode);
}

#endif
