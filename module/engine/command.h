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

/* A command's struct is copied to the stack. */
#define MAX_ARGUMENT_BYTES 512

#define COMMAND(number, size_at_first, handler)                          \
	{                                                                \
		.cmd = (number) + BUILD_BUG_ON_ZERO(_IOC_SIZE(number) >  \
						    MAX_ARGUMENT_BYTES), \
		.first_size = (size_at_first), .handle = (handler),      \
	}

/* Copies in, calls the handler, and copies out even if that failed. */
int command_run(const struct command *table, u32 count, void *owner,
		unsigned int cmd, u64 user_arg);

#endif
