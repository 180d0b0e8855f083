/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A value that the user may set: a scenario's parameter, or a lock's tunable. */
#ifndef LWSCALE_PARAM_H
#define LWSCALE_PARAM_H

#include "host_locks.h"

struct param {
	const char *name; /* of its option, without the dashes */
	const char *help;
	enum lwscale_param_type type;
	u64 min;
	u64 max;
	u64 initial; /* the default */
	const char *choices; /* for LWSCALE_PARAM_CHOICE, with '|' between them */
};

#endif
