// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <hwloc/linux.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/system/system.h"

/* Where a CPU stands among those in use. */
struct cpu_place {
	uint32_t cpu;
	unsigned int position; /* in hwloc's order, where neighbours are near */
	unsigned int core; /* in its socket */
	unsigned int thread; /* in its core */
};

/* Returns @message, which it frees, with the list of @set after it. */
static char *with_list(char *message, hwloc_const_bitmap_t set)
{
	char *list = NULL, *whole;

	hwloc_bitmap_list_asprintf(&list, set);
	whole = xasprintf("%s %s", message, (char *)must(list));
	free(list);
	free(message);
	return whole;
}

static char *add_cpu(const struct machine *machine, hwloc_bitmap_t set,
		     unsigned long long cpu)
{
	hwloc_const_bitmap_t online, allowed;

	online = hwloc_topology_get_topology_cpuset(machine->topology);
	allowed = hwloc_topology_get_allowed_cpuset(machine->topology);
	if (machine->model &&
	    (cpu > INT_MAX || !hwloc_bitmap_isset(online, cpu)))
		return with_list(
			xasprintf("--cpus: %s has no CPU %llu; its CPUs are",
				  machine->model->shape.name, cpu),
			online);
	if (cpu > INT_MAX || !hwloc_bitmap_isset(online, cpu))
		return with_list(
			xasprintf(
				"--cpus: CPU %llu is offline or does not exist; the online CPUs are",
				cpu),
			online);
	if (!hwloc_bitmap_isset(allowed, cpu))
		return with_list(
			xasprintf(
				"--cpus: CPU %llu is outside this process's cpuset cgroup, which allows",
				cpu),
			allowed);
	hwloc_bitmap_set(set, cpu);
	return NULL;
}

/* hwloc's own list parser lets "3-1" and trailing junk through. */
static char *add_range(const struct machine *machine, hwloc_bitmap_t set,
		       const char *range)
{
	struct names ends = names_split(range, '-');
	uint64_t first = 0, last = 0;
	char *error = NULL;

	if (ends.count > 2 ||
	    lws_quantity_parse(QUANTITY_COUNT, ends.words[0], &first) ||
	    lws_quantity_parse(QUANTITY_COUNT, ends.words[ends.count - 1],
			       &last) ||
	    first > last)
		error = xasprintf(
			"--cpus '%s': expected CPU numbers and rising ranges, such as 0-3,8",
			range);
	for (uint64_t cpu = first; !error && cpu <= last; cpu++)
		error = add_cpu(machine, set, cpu);
	names_free(&ends);
	return error;
}

static char *choose_cpus(const struct machine *machine, const char *cpus,
			 hwloc_bitmap_t set)
{
	hwloc_topology_t topology = machine->topology;
	char *error = NULL;

	if (cpus) {
		struct names ranges = names_split(cpus, ',');

		for (size_t i = 0; !error && i < ranges.count; i++)
			error = add_range(machine, set, ranges.words[i]);
		names_free(&ranges);
		return error;
	}
	if (machine->model) {
		hwloc_bitmap_copy(set,
				  hwloc_topology_get_topology_cpuset(topology));
		return NULL;
	}

	/* Unlike hwloc_get_cpubind(), this is real on a synthetic topology. */
	if (hwloc_linux_get_tid_cpubind(topology, 0, set))
		die(STATUS_FAILED, "cannot read the CPU mask: %s",
		    strerror(errno));
	hwloc_bitmap_and(set, set,
			 hwloc_topology_get_topology_cpuset(topology));
	if (hwloc_bitmap_iszero(set))
		die(STATUS_FAILED,
		    "hwloc sees none of this process's CPUs; check the HWLOC_* variables");
	return NULL;
}

static struct cpu_place *find_places(hwloc_topology_t topology,
				     hwloc_bitmap_t set)
{
	struct cpu_place *places =
		xcalloc(hwloc_bitmap_weight(set), sizeof(*places));
	hwloc_obj_t pu = NULL, last_core = NULL, last_socket = NULL;
	struct cpu_place place = {};

	while ((pu = hwloc_get_next_obj_inside_cpuset_by_type(topology, set,
							      HWLOC_OBJ_PU,
							      pu))) {
		hwloc_obj_t core, socket;

		core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE,
						      pu);
		socket = hwloc_get_ancestor_obj_by_type(topology,
							HWLOC_OBJ_PACKAGE, pu);
		if (!place.position || socket != last_socket) {
			place.core = 0;
			place.thread = 0;
		} else if (!core || core != last_core) {
			place.core++;
			place.thread = 0;
		} else {
			place.thread++;
		}
		place.cpu = pu->os_index;
		places[place.position] = place;
		place.position++;
		last_core = core;
		last_socket = socket;
	}
	return places;
}

static int compare_places(const void *left, const void *right, void *arg)
{
	enum placement placement = *(enum placement *)arg;
	const struct cpu_place *a = left, *b = right;

	if (placement != PLACEMENT_COMPACT && a->thread != b->thread)
		return a->thread < b->thread ? -1 : 1;
	if (placement == PLACEMENT_SPREAD && a->core != b->core)
		return a->core < b->core ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

char *machine_survey(struct machine *machine, const char *cpus)
{
	struct cpu_place *places;
	hwloc_bitmap_t set = must(hwloc_bitmap_alloc());
	char *error;

	machine->topology = topology_load(machine->model);
	error = choose_cpus(machine, cpus, set);
	places = find_places(machine->topology, set);
	machine->nr_cpus = hwloc_bitmap_weight(set);
	for (enum placement p = 0; p < NR_PLACEMENTS; p++) {
		qsort_r(places, machine->nr_cpus, sizeof(*places),
			compare_places, &p);
		machine->order[p] = xcalloc(machine->nr_cpus, sizeof(uint32_t));
		for (unsigned int i = 0; i < machine->nr_cpus; i++)
			machine->order[p][i] = places[i].cpu;
	}
	free(places);
	hwloc_bitmap_free(set);
	return error;
}

void machine_free(struct machine *machine)
{
	for (enum placement p = 0; p < NR_PLACEMENTS; p++)
		free(machine->order[p]);
	hwloc_topology_destroy(machine->topology);
}

uint32_t *machine_place(const struct machine *machine, enum placement placement,
			unsigned int workers)
{
	uint32_t *cpus = xcalloc(workers, sizeof(*cpus));

	for (unsigned int i = 0; i < workers; i++)
		cpus[i] = machine->order[placement][i % machine->nr_cpus];
	return cpus;
}

unsigned int machine_socket(const struct machine *machine, uint32_t cpu)
{
	hwloc_obj_t socket = NULL;

	while ((socket = hwloc_get_next_obj_by_type(machine->topology,
						    HWLOC_OBJ_PACKAGE,
						    socket))) {
		if (!hwloc_bitmap_isset(socket->cpuset, cpu))
			continue;
		if (socket->os_index == HWLOC_UNKNOWN_INDEX)
			return socket->logical_index;
		return socket->os_index;
	}
	return 0;
}

char *machine_check_node(const struct machine *machine, uint32_t node)
{
	hwloc_const_bitmap_t nodes;

	nodes = hwloc_topology_get_allowed_nodeset(machine->topology);
	if (hwloc_bitmap_isset(nodes, node))
		return NULL;
	return with_list(
		xasprintf(
			"--mem-node: there is no NUMA node %u for this process; choose 'interleave', or from",
			node),
		nodes);
}
