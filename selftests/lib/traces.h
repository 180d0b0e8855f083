/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Traces written by hand. */
#ifndef LWSCALE_SELFTESTS_LIB_TRACES_H
#define LWSCALE_SELFTESTS_LIB_TRACES_H

#include "userspace/lib/liblwscale.h"

/*
 * @groups has a word for each group, which is also a class of its own, named g0, g1 and
 * so on: "shared", "private", "cold" or "worker", perhaps with "=COUNT"; or "spin".
 *
 * @events has a word for each event:
 *
 *	S0 X0 T0	acquire group 0 shared, exclusively, or conditionally; X0.2 is member 2
 *	O0 o0		acquire-or-wait that got it, and that did not
 *	V0 U0		wait for its variable, and update that
 *	R0 C0		release it, and release it and clear the variable
 *	w500 z500	so many nanoseconds of work before the next event, or of sleep
 *	;		the end of a transaction
 *
 * The caller frees the bytes.
 */
struct lwscale_data trace_of(const char *groups, const char *events);

#endif
