// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow path of lw-cas. */
#include "locks/lw_cas.h"

int lw_cas_wait(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	return lw_wait(lock, me, mode, lw_cas_try);
}

const struct lock_kind lw_cas_kind = {
	.name = "lw-cas",
	.help = "the LWLock since PostgreSQL 9.6: a compare-and-swap loop",
	.flags = KIND_LWLOCK,
	.size = sizeof(struct lw),
	.init = lw_init,
	.try_acquire = lw_cas_try,
	.watching = &lw_watching,
};
