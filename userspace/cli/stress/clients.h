/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The processes of one stress run: forked, watched, killed and replaced. */
#ifndef LWSCALE_CLI_STRESS_CLIENTS_H
#define LWSCALE_CLI_STRESS_CLIENTS_H

#include "userspace/cli/stress/client.h"
#include "userspace/lib/liblwscale.h"

struct clients_report {
	uint64_t elapsed_ns;
	uint64_t kills;
	/* A client was killed from outside, which the checks cannot allow for. */
	bool tampered;
	char *error; /* the caller frees it */
};

/*
 * Runs @spec's workers for its duration, and on until @min_kills have been
 * killed; none is if that is 0. Returns 0, -ECANCELED if measure_disturbed(),
 * or -EIO with the @error of @report. The clients are gone in every case.
 */
int clients_run(const struct workload *workload,
		const struct lwscale_spec *spec, uint64_t min_kills,
		struct clients_report *report);

#endif
