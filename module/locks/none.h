/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* none: the harness's own cost, and the control that verification must catch. */
#ifndef LWSCALE_LOCKS_NONE_H
#define LWSCALE_LOCKS_NONE_H

#include "locks/base/lock.h"

extern const struct lock_kind none_kind;

/* The compiler must treat it as it would a lock, or the loop would vanish. */
static __always_inline int none_acquire(void *lock, struct lock_ctx *me,
					enum lwscale_mode mode)
{
	barrier();
	return 0;
}

static __always_inline void none_release(void *lock, struct lock_ctx *me,
					 enum lwscale_mode mode, int token)
{
	barrier();
}

#endif
