// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/system/system.h"
#include "userspace/common/error.h"

/* hwloc gives little more than EINVAL, and its variables are the usual cause. */
static void must_succeed(int failed, const char *what)
{
	const char *cause = errno ? strerror(errno) : "it gave no reason";
	struct names variables = {};

	if (!failed)
		return;
	for (char **variable = environ; *variable; variable++)
		if (!strncmp(*variable, "HWLOC_", strlen("HWLOC_")))
			names_add(&variables, *variable);
	if (variables.count)
		die(STATUS_FAILED, "hwloc cannot %s: %s; try without %s", what,
		    cause, names_join(&variables, " "));
	die(STATUS_FAILED,
	    "hwloc cannot %s: %s; check that /sys and /proc are mounted, and what 'lstopo' says",
	    what, cause);
}

/* hwloc numbers the CPUs as the model does: siblings are neighbours. */
static void describe_model(hwloc_topology_t topology,
			   const struct lwscale_machine *shape)
{
	struct text levels =
		text_printf("package:%u [numa] l3:%u core:%u pu:%u",
			    shape->sockets, shape->clusters, shape->cores,
			    shape->threads);

	must_succeed(hwloc_topology_set_synthetic(topology, levels.s),
		     "take the modelled machine's shape");
}

static void drop_offline_cpus(hwloc_topology_t topology,
			      const struct machine_model *model)
{
	hwloc_bitmap_t online = must(hwloc_bitmap_alloc());

	for (uint32_t cpu = 0; cpu < machine_cpus(&model->shape); cpu++)
		if (!model->offline[cpu])
			hwloc_bitmap_set(online, cpu);
	must_succeed(hwloc_topology_restrict(topology, online,
					     HWLOC_RESTRICT_FLAG_REMOVE_CPULESS),
		     "leave out the modelled machine's offline CPUs");
	hwloc_bitmap_free(online);
}

/* hwloc's x86 component would move this thread to each CPU in turn. */
static int stay_on_this_cpu(hwloc_topology_t topology)
{
	int err = hwloc_topology_set_components(
		topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");

	/* Other architectures have no such component. */
	return err && errno != EINVAL;
}

static hwloc_topology_t topology_new(void)
{
	/* To tell a CPU that is forbidden from one that is offline. */
	unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
	hwloc_topology_t topology;

	must_succeed(hwloc_topology_init(&topology) ||
			     hwloc_topology_set_flags(topology, flags) ||
			     stay_on_this_cpu(topology),
		     "start");
	errno = 0;
	return topology;
}

hwloc_topology_t topology_load(const struct machine_model *model)
{
	hwloc_topology_t topology = topology_new();

	if (model)
		describe_model(topology, &model->shape);
	must_succeed(hwloc_topology_load(topology),
		     model ? "build the modelled machine" :
			     "read this machine's topology");
	if (model)
		drop_offline_cpus(topology, model);
	return topology;
}

/* A cluster is the cores under one L3 cache. A level that hwloc lacks is like its neighbour. */
static struct cpu_units units_of(hwloc_topology_t topology, hwloc_obj_t pu)
{
	hwloc_obj_t core, cache, socket;

	core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, pu);
	cache = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_L3CACHE, pu);
	socket =
		hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, pu);
	if (!socket)
		socket = must(hwloc_get_root_obj(topology));
	if (!cache || !hwloc_bitmap_isincluded(cache->cpuset, socket->cpuset))
		cache = socket;
	return (struct cpu_units){ { hwloc_bitmap_first((core ?: pu)->cpuset),
				     hwloc_bitmap_first(cache->cpuset),
				     hwloc_bitmap_first(socket->cpuset) } };
}

struct cpu_units *topology_units(hwloc_topology_t topology,
				 const uint32_t *cpus, unsigned int count)
{
	struct cpu_units *units = xcalloc(count, sizeof(*units));

	for (unsigned int i = 0; i < count; i++) {
		hwloc_obj_t pu =
			cpus ? hwloc_get_pu_obj_by_os_index(topology, cpus[i]) :
			       hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, i);

		units[i] = units_of(topology, must(pu));
	}
	return units;
}

uint32_t topology_line_bytes(hwloc_topology_t topology)
{
	hwloc_obj_t cache =
		hwloc_get_obj_by_type(topology, HWLOC_OBJ_L1CACHE, 0);

	return cache && cache->attr->cache.linesize >= MACHINE_MAX_LINE ?
		       MACHINE_MAX_LINE :
		       MACHINE_USUAL_LINE;
}

int topology_read_xml(const char *path, const char *xml, size_t size,
		      struct machine_model *model)
{
	hwloc_topology_t topology = topology_new();
	struct cpu_units *units = NULL;
	int count, err;

	if (hwloc_topology_set_xmlbuffer(topology, xml, (int)size + 1) ||
	    hwloc_topology_load(topology)) {
		err = lws_fail(
			-EINVAL,
			"%s: hwloc %d.%d cannot read this as a topology, since it is %s",
			path, HWLOC_VERSION_MAJOR, HWLOC_VERSION_MINOR,
			!strstr(xml, "<topology") ?
				"not one; make it with 'lstopo FILE.xml'" :
			!strstr(xml, "</topology>") ?
				"cut short" :
				"damaged, or of a newer format; HWLOC_XML_VERBOSE=1 shows which");
	} else {
		count = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
		units = topology_units(topology, NULL, count);
		model->line_bytes = topology_line_bytes(topology);
		err = lws_machine_fit(model, units, count, path);
	}
	free(units);
	hwloc_topology_destroy(topology);
	return err;
}
