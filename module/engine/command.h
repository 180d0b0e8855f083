/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Carrying out an ioctl whose struct may be older or newer than ours. */
#ifndef LWSCALE_ENGINE_COMMAND_H
#define LWSCALE_ENGINE_COMMAND_H

#include "host.h"

struct command {
	unsigned int cmd; /* as this version has it */
	u32 first_size; /* of its struct, when it was first released */
	int (*handle)(void *owner, void *arg);
};

/* Copies in, calls the handler, and copies out even if that failed. */
int command_run(const struct command *table, u32 count, void *owner,
		unsigned int cmd, u64 user_arg);

#endif
