/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Checking mutual exclusion through data that only the lock protects. */
#ifndef LWSCALE_SCENARIOS_WITNESS_H
#define LWSCALE_SCENARIOS_WITNESS_H

#include "scenarios/worker.h"

struct witness {
	u64 version; /* how many writers there have been */
	u32 writer; /* who is inside */
};

/* No writer may be inside when we come. Returns the version to expect. */
static inline u64 witness_enter(struct witness *witness, struct worker *worker,
				enum lwscale_mode mode)
{
	u64 version = READ_PROTECTED(witness->version);

	worker->violations += !!READ_PROTECTED(witness->writer);
	if (mode == LWSCALE_EXCLUSIVE) {
		WRITE_PROTECTED(witness->writer, worker->lock_ctx.number);
		WRITE_PROTECTED(witness->version, ++version);
	}
	return version;
}

/* Nor may one have come since. */
static inline void witness_leave(struct witness *witness, struct worker *worker,
				 enum lwscale_mode mode, u64 version)
{
	u32 writer = mode == LWSCALE_EXCLUSIVE ? worker->lock_ctx.number : 0;

	worker->violations += READ_PROTECTED(witness->writer) != writer ||
			      READ_PROTECTED(witness->version) != version;
	if (writer)
		WRITE_PROTECTED(witness->writer, 0);
}

#endif
