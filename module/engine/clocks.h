/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef LWSCALE_ENGINE_CLOCKS_H
#define LWSCALE_ENGINE_CLOCKS_H

#include "host.h"

/* Whether stamps and samples are fine enough for a short wait. */
bool clocks_time_waits(void);
/*
 * Whether host_clock() is too. The clock source can change at any time,
 * but not while preemption is off.
 */
bool clocks_time_runs(void);

#endif
