/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What lw-scale adds to an execution: a pool of one column, and a neighbour. */
#ifndef LWSCALE_EXPLORER_SPREADING_H
#define LWSCALE_EXPLORER_SPREADING_H

#include "execution.h"

/* Returns what is wrong with the idle locks and their pool, or NULL. */
const char *check_idle_pool(const struct lock_domain *domain,
			    const struct lw_scale *lock,
			    const struct lw_scale *neighbour);

#endif
