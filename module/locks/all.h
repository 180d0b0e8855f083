/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The one list of locks, and the dispatch that it generates. */
#ifndef LWSCALE_LOCKS_ALL_H
#define LWSCALE_LOCKS_ALL_H

#include "locks/lw_cas.h"
#include "locks/lw_fair.h"
#include "locks/lw_fifo.h"
#include "locks/lw_scale/lw_scale.h"
#include "locks/lw_split.h"
#include "locks/lw_tas.h"
#include "locks/lw_xadd.h"
#include "locks/none.h"
#include "locks/tas.h"
#include <host_rivals.h>

/* clang-format off */
#define OUR_LOCKS(X)	\
	X(tas)		\
	X(tas_spin)	\
	X(lw_tas)	\
	X(lw_tas_spin)	\
	X(lw_xadd)	\
	X(lw_cas)	\
	X(lw_xadd_fair)	\
	X(lw_cas_fair)	\
	X(lw_xadd_fifo)	\
	X(lw_cas_fifo)	\
	X(lw_split)	\
	X(lw_scale)

#define ALL_LOCKS(X) OUR_LOCKS(X) HOST_RIVALS(X) X(none)

#define LOCK_ID(name) LOCK_##name,
enum lock_id { ALL_LOCKS(LOCK_ID) NR_LOCKS };
/* clang-format on */

extern const struct lock_kind *const lock_kinds[NR_LOCKS];

/* Returns an enum lock_id, or -ENOENT. */
int lock_find(const char *name);

/* Direct calls, for code that has no loop of its own for each lock. */
int lock_acquire_by_id(enum lock_id id, void *lock, struct lock_ctx *me,
		       enum lwscale_mode mode);
void lock_release_by_id(enum lock_id id, void *lock, struct lock_ctx *me,
			enum lwscale_mode mode, int token);

#endif
