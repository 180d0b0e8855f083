/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A modelled machine: what the library reads from a file, and sim runs on. */
#ifndef LWSCALE_SIM_MACHINE_MACHINE_H
#define LWSCALE_SIM_MACHINE_MACHINE_H

#include <limits.h>
#include <stdbool.h>

#include "userspace/lib/liblwscale.h"

#define LWS_DEFAULT_MACHINE "xeon-4s-64"
#define MACHINE_MAX_CPUS 4096
/* Bytes in a cache line, unless the file says otherwise; and the most. */
#define MACHINE_USUAL_LINE 64
#define MACHINE_MAX_LINE 128

/* The smallest unit that two CPUs have in common. */
enum distance {
	SAME_CORE,
	SAME_CLUSTER,
	SAME_SOCKET,
	OTHER_SOCKET,
	NR_DISTANCES
};

/* Times are in nanoseconds. docs/simulator.md says what each does. */
struct machine_model {
	struct lwscale_machine shape;
	char matrix[PATH_MAX]; /* the file of its latencies, or "" */
	uint32_t line_bytes;

	double transfer[NR_DISTANCES];
	double memory; /* to fetch a line that no CPU has touched */
	double tenure; /* for which a line stays, however many want it */
	double overlap; /* how many streaming loads are under way at once */

	double hit;
	double atomic;
	double pause;
	double clock;
	bool llsc;
	double smt_speedup; /* of a core with all its threads busy, over one */

	double slice;
	double min_slice; /* until a thread that wakes up may preempt */
	double context_switch;
	double wake_call; /* the waker's own time */
	double wake_latency;
};

/* Reads a shipped machine, a machine file or a latency matrix. */
int lws_machine_load(const char *name, struct machine_model *model);

#endif
