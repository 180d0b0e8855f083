// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The slow path of lw-xadd. */
#include "locks/lw_xadd.h"

int lw_xadd_wait(struct lw *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	return lw_wait(lock, me, mode, lw_xadd_try);
}

const struct lock_kind lw_xadd_kind = {
	.name = "lw-xadd",
	.help = "the wait-free shared acquisition proposed in 2014: one fetch-add",
	.flags = KIND_LWLOCK,
	.size = sizeof(struct lw),
	.init = lw_init,
	.try_acquire = lw_xadd_try,
	.watching = &lw_watching,
};
