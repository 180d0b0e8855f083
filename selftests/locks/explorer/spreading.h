/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the explorer must know of the insides of lw-handoff and lw-scale. */
#ifndef LWSCALE_SELFTESTS_LOCKS_EXPLORER_SPREADING_H
#define LWSCALE_SELFTESTS_LOCKS_EXPLORER_SPREADING_H

#include "execution.h"

/* A place beyond LOCK_ROOM for a second lock, with the column of the @first. */
void *neighbour_of(void *first);
void start_spread(const struct lock_domain *domain, struct lw_scale *lock);

/* At the end. These return what is wrong, or NULL. */
const char *check_idle_handoff(const struct lw_handoff *lock);
const char *check_idle_columns(const struct lock_domain *domain,
			       const struct lw_scale *lock,
			       const struct lw_scale *neighbour);

#endif
