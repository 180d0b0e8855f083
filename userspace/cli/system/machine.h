/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The CPUs that workers may use, and the order in which they take them. */
#ifndef LWSCALE_CLI_SYSTEM_MACHINE_H
#define LWSCALE_CLI_SYSTEM_MACHINE_H

#include <hwloc.h>
#include <stdint.h>

#include "userspace/cli/base/names.h"
#include "userspace/lib/liblwscale.h"

enum placement {
	PLACEMENT_COMPACT, /* fill each core, then each socket */
	PLACEMENT_SPREAD, /* sockets in turn; sibling threads last */
	PLACEMENT_CORES, /* socket by socket; sibling threads last */
	NR_PLACEMENTS,
};

extern const char *const placement_names[NR_PLACEMENTS];

struct machine {
	const struct lwscale_machine *model; /* NULL for the host */
	uint64_t digest; /* of the model's file; 0 if it has none */
	struct names files; /* that the model was read from */
	hwloc_topology_t topology;
	unsigned int nr_cpus;
	uint32_t *order[NR_PLACEMENTS]; /* each has @nr_cpus CPU numbers */
};

/*
 * Fills in the rest of @machine from its @model, or else from the host. @cpus is
 * a list like "0-3,8"; NULL is the inherited mask, or all of a model. May die.
 */
void machine_survey(struct machine *machine, const char *cpus);
void machine_free(struct machine *machine);

/* A CPU for each worker, starting over when they run out. The caller frees. */
uint32_t *machine_place(const struct machine *machine, enum placement placement,
			unsigned int workers);

unsigned int machine_socket(const struct machine *machine, uint32_t cpu);

/* Dies unless the machine has this NUMA node. */
void machine_check_node(const struct machine *machine, uint32_t node);

#endif
