/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What one process of lwscale stress does with the lock. */
#ifndef LWSCALE_CLI_STRESS_CLIENT_H
#define LWSCALE_CLI_STRESS_CLIENT_H

#include "userspace/cli/stress/checker.h"

/* The same for all clients of a run. */
struct workload {
	struct checker *checker;
	int lock; /* its descriptor */
	uint32_t lock_flags; /* LWSCALE_LOCK_* */
	uint64_t writes_ppm;
	uint64_t hold_ns;
	uint64_t think_ns;
	bool mix;
};

/* Contends until the checker says stop. Returns 0, or the error that ended it. */
int client_work(const struct workload *workload, int holder, uint32_t slot,
		uint64_t seed);

#endif
