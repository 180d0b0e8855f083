/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * lw-cas+fair and lw-xadd+fair: with Alexander Korotkov's LW_FLAG_FAIR of 2018.
 *
 * While the first reader of a run holds the lock, other readers may take it
 * ahead of any waiting writer. Its release sets FAIR, and from then on a newcomer
 * queues if anyone else has, so the readers drain and the writer gets in.
 *
 *	FAIR clear -> set	the first reader's release, in its subtraction
 *	FAIR set -> clear	a writer's Try; in lw-cas+fair also a reader's,
 *				which makes that reader the next first
 *
 * A reader that is ATTEMPT_WOKEN ignores FAIR, or it could wait for ever behind its
 * own HAS_WAITERS. Writers still overtake, and waking is that of lw_retry.h.
 *
 * Adding FAIR instead of or-ing it saves an atomic operation, and is sound as
 * long as the bit is clear and only one reader means to add it. So a reader's
 * token is LW_FAIR just if it saw the bit clear, or cleared it, and no other
 * first is inside; and no writer can come before its release.
 *
 * Only part of the published patch was available, so who counts as first is a
 * reconstruction.
 */
#ifndef LWSCALE_LOCKS_LW_FAIR_H
#define LWSCALE_LOCKS_LW_FAIR_H

#include "locks/lw_retry.h"

extern const struct lock_kind lw_cas_fair_kind, lw_xadd_fair_kind;

int lw_cas_fair_wait(struct lw *lock, struct lock_ctx *me,
		     enum lwscale_mode mode);
int lw_xadd_fair_wait(struct lw *lock, struct lock_ctx *me,
		      enum lwscale_mode mode);

static __always_inline bool lw_fair_admits(int state, enum lwscale_mode mode,
					   enum attempt attempt)
{
	const int shut = LW_FAIR | LW_HAS_WAITERS;

	if (state & lw_conflicts(mode))
		return false;
	return mode == LWSCALE_EXCLUSIVE || attempt == ATTEMPT_WOKEN ||
	       (state & shut) != shut;
}

static __always_inline int lw_cas_fair_try(void *memory, struct lock_ctx *me,
					   enum lwscale_mode mode,
					   enum attempt attempt)
{
	struct lw *lock = memory;
	int old = atomic_read(&lock->state);

	for (;;) {
		if (likely(lw_fair_admits(old, mode, attempt))) {
			if (lw_swap(lock, me, mode, &old,
				    (old & ~LW_FAIR) + lw_share(mode)))
				break;
		} else if (lw_swap(lock, me, mode, &old, old)) {
			return -EBUSY;
		}
	}
	lw_count_overtake(me, mode, attempt, old);
	if (mode == LWSCALE_EXCLUSIVE)
		return 0;
	return (old & LW_FAIR) || !(old & LW_READERS) ? LW_FAIR : 0;
}

static __always_inline int lw_cas_fair_acquire(void *lock, struct lock_ctx *me,
					       enum lwscale_mode mode)
{
	int token = lw_cas_fair_try(lock, me, mode, ATTEMPT_FIRST);

	return likely(token >= 0) ? token : lw_cas_fair_wait(lock, me, mode);
}

static __always_inline void lw_cas_fair_release(void *lock, struct lock_ctx *me,
						enum lwscale_mode mode,
						int token)
{
	lw_subtract(lock, me, mode, lw_share(mode) - token, LW_HOLDERS,
		    lw_wake);
}

static __always_inline void lw_xadd_fair_release(void *lock,
						 struct lock_ctx *me,
						 enum lwscale_mode mode,
						 int token)
{
	lw_subtract(lock, me, mode, lw_share(mode) - token, lw_others(mode),
		    lw_wake);
}

static __always_inline int lw_xadd_fair_try(void *memory, struct lock_ctx *me,
					    enum lwscale_mode mode,
					    enum attempt attempt)
{
	struct lw *lock = memory;
	int old, token;

	if (mode == LWSCALE_EXCLUSIVE)
		return lw_cas_fair_try(lock, me, mode, attempt);
	old = atomic_fetch_add(LW_READER, &lock->state);
	/*
	 * Even a reader that is only passing can be first. Those who come in
	 * behind it do not find zero, so nobody else would ever set FAIR.
	 */
	token = old & (LW_READERS | LW_FAIR) ? 0 : LW_FAIR;
	if (unlikely(!lw_fair_admits(old, mode, attempt))) {
		stat_inc(me, mode, COUNT_BACKOUTS);
		lw_xadd_fair_release(lock, me, mode, token);
		return -EBUSY;
	}
	lw_count_overtake(me, mode, attempt, old);
	return token;
}

static __always_inline int lw_xadd_fair_acquire(void *lock, struct lock_ctx *me,
						enum lwscale_mode mode)
{
	int token = lw_xadd_fair_try(lock, me, mode, ATTEMPT_FIRST);

	return likely(token >= 0) ? token : lw_xadd_fair_wait(lock, me, mode);
}

#endif
