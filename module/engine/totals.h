/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Each lock's counts over all measured time since the back end was loaded. */
#ifndef LWSCALE_ENGINE_TOTALS_H
#define LWSCALE_ENGINE_TOTALS_H

#include "locks/all.h"

/* Adds what @stats have counted since they were last added. */
void totals_add(enum lock_id lock, struct lock_stats stats[NR_MODES]);
/* @mode may be LWSCALE_ALL. */
u64 totals_read(enum lock_id lock, u32 mode, enum counter counter);

#endif
