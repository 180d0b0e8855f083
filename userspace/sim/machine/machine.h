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

/* Times are in nanoseconds. docs/machines.md says what each does. */
struct machine_model {
	struct lwscale_machine shape;
	/* The CPUs of that shape that are not there, as when its groups are uneven. */
	bool offline[MACHINE_MAX_CPUS];
	char source[PATH_MAX]; /* the matrix or topology that it came from, or "" */
	/* What in the shape is only a guess, or ""; at the end, all that a heading must say. */
	char caveat[640];
	char misfits[96]; /* how far the costs are from those measured, if that is far */
	bool is_own[NR_DISTANCES]; /* that cost was measured or set, and is no base's */
	const char *lender; /* the shipped machine that gave the others */
	uint32_t line_bytes;

	double transfer[NR_DISTANCES];
	double memory; /* to fetch a line that no CPU has touched */
	double retention; /* after which an idle line has gone back there */
	double occupancy; /* the share of a transfer for which its line is busy */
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
	double idle_exit; /* the most that a CPU adds to that, once it has long been idle */
};

static inline uint32_t machine_cpus(const struct lwscale_machine *shape)
{
	return shape->sockets * shape->clusters * shape->cores * shape->threads;
}

/* How many units of the distance below make up one of @distance. */
static inline uint32_t machine_count(const struct lwscale_machine *shape,
				     enum distance distance)
{
	const uint32_t counts[] = { shape->threads, shape->cores,
				    shape->clusters, shape->sockets };

	return counts[distance];
}

/* Where a real CPU is: any numbers that tell its core, cluster and socket from all others. */
struct cpu_units {
	unsigned int of[OTHER_SOCKET];
};

static inline enum distance units_distance(const struct cpu_units *a,
					   const struct cpu_units *b)
{
	enum distance d = SAME_CORE;

	while (d < OTHER_SOCKET && a->of[d] != b->of[d])
		d++;
	return d;
}

/*
 * Gives @model the least shape that has room for these CPUs, with the rest offline.
 * Reorders them. @path is for the message if that would be too large.
 */
int lws_machine_fit(struct machine_model *model, struct cpu_units *cpus,
		    unsigned int count, const char *path);

/* Sets @model's shape from hwloc's XML. Only the command has one, so the library needs no hwloc. */
typedef int topology_reader(const char *path, const char *xml, size_t size,
			    struct machine_model *model);

/* Reads a shipped machine, a machine file, a latency matrix, or with @read_xml a topology. */
int lws_machine_load(const char *name, topology_reader *read_xml,
		     struct machine_model *model);

/* The key of each distance in a machine file. */
extern const char *const lws_distance_keys[NR_DISTANCES];

#endif
