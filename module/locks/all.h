/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Every lock, and calling one by its place in the list. */
#ifndef LWSCALE_LOCKS_ALL_H
#define LWSCALE_LOCKS_ALL_H

#include "locks/list.h"
#include "locks/lw_cas.h"
#include "locks/lw_cas_spin.h"
#include "locks/lw_fair.h"
#include "locks/lw_fifo.h"
#include "locks/lw_handoff.h"
#include "locks/lw_scale.h"
#include "locks/lw_split.h"
#include "locks/lw_tas.h"
#include "locks/lw_xadd.h"
#include "locks/mcs.h"
#include "locks/none.h"
#include "locks/tas.h"
#include "locks/ticket.h"

extern const struct lock_kind *const lock_kinds[NR_LOCKS];

/* Returns an enum lock_id, or -ENOENT. */
int lock_find(const char *name);
/* Returns an index into @kind's tunables, or -ENOENT. */
int lock_find_tunable(const struct lock_kind *kind, const char *name);

/* Direct calls, for code that has no loop of its own for each lock. */
int lock_acquire_by_id(enum lock_id id, void *lock, struct lock_ctx *me,
		       enum lwscale_mode mode);
void lock_release_by_id(enum lock_id id, void *lock, struct lock_ctx *me,
			enum lwscale_mode mode, int token);

#endif
