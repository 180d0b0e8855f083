// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the CPUs are, how fast they are let run, and who else wants them. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/system/facts.h"
#include "userspace/cli/system/system.h"
#include "userspace/common/text.h"

#define CPUS "/sys/devices/system/cpu"

#ifdef __x86_64__
#include <cpuid.h>

static bool is_emulated(void)
{
	unsigned int leaves, name[3];

	__cpuid(0x40000000, leaves, name[0], name[1], name[2]);
	return !memcmp(name, "TCGTCGTCGTCG", sizeof(name));
}
#elif defined(__aarch64__)
/*
 * No register names the hypervisor. But QEMU's "max" CPU is part 'Q' of
 * implementer 0, and its models of real CPUs have a 62.5 MHz timer, where an
 * accelerated guest sees the host's.
 */
static bool is_emulated(void)
{
	char *text = lws_read_text(
		"/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
	unsigned long midr = text ? strtoul(text, NULL, 16) : 0, hertz;

	free(text);
	asm("mrs %0, cntfrq_el0" : "=r"(hertz));
	return (midr & 0xff00fff0) == 'Q' << 4 || hertz == 62500000;
}
#else
static bool is_emulated(void)
{
	return false;
}
#endif

const char *environment_timing(void)
{
	return is_emulated() || is_foreign_guest() ? "emulated" : "measured";
}

static const char *cpu_fact(hwloc_topology_t topology, const char *name)
{
	hwloc_obj_t object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);

	for (; object; object = object->parent)
		if (hwloc_obj_get_info_by_name(object, name))
			return hwloc_obj_get_info_by_name(object, name);
	return NULL;
}

static json_t *cpu_json(hwloc_topology_t topology)
{
	const char *model = cpu_fact(topology, "CPUModel");
	const char *implementer = cpu_fact(topology, "CPUImplementer");
	const char *part = cpu_fact(topology, "CPUPart");

	if (model)
		return json_string(model);
	if (implementer && part)
		return json_sprintf("implementer %s part %s", implementer,
				    part);
	return NULL;
}

static json_t *count_json(int count)
{
	return count > 0 ? json_integer(count) : json_null();
}

static json_t *topology_json(hwloc_topology_t topology)
{
	static const struct {
		const char *key;
		hwloc_obj_type_t type;
	} levels[] = {
		{ "sockets", HWLOC_OBJ_PACKAGE },
		{ "nodes", HWLOC_OBJ_NUMANODE },
		{ "cores", HWLOC_OBJ_CORE },
		{ "cpus", HWLOC_OBJ_PU },
	};
	json_t *json = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		put(json, levels[i].key,
		    count_json(hwloc_get_nbobjs_by_type(topology,
							levels[i].type)));
	put(json, "allowed_cpus",
	    count_json(hwloc_bitmap_weight(
		    hwloc_topology_get_allowed_cpuset(topology))));
	return json;
}

static void gather_virtualization(json_t *facts)
{
	size_t size;
	/* The first CPU is enough, and the kernel is slow to list them all. */
	char *info = system_bytes("/proc/cpuinfo", 4096, &size) ?:
								  xcalloc(1, 1),
	     *flags;
	json_t *emulated = json_null(), *hypervisor = json_null();

	/* Another root is not of this CPU, so only its files can tell. */
	if (is_foreign_guest())
		emulated = json_true();
	else if (!*system_root())
		emulated = json_boolean(is_emulated());
	else if (strstr(info, "model name"))
		emulated = json_boolean(strstr(info, "QEMU TCG"));

	flags = strstr(info, "\nflags\t");
	if (flags) {
		*strchrnul(flags + 1, '\n') = '\0';
		hypervisor =
			json_boolean(lws_has_word(flags, ' ', "hypervisor"));
	}
	put(facts, "emulated", emulated);
	put(facts, "hypervisor", hypervisor);
	free(info);
}

static int is_policy(const struct dirent *entry)
{
	return !strncmp(entry->d_name, "policy", strlen("policy"));
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void gather_frequency(json_t *facts)
{
	json_t *no_turbo = flag_fact(CPUS "/intel_pstate/no_turbo");
	json_t *turbo = flag_fact(CPUS "/cpufreq/boost");
	char *directory = system_path(CPUS "/cpufreq");
	struct dirent **policies = NULL;
	struct names governors = {};
	int count = scandir(directory, &policies, is_policy, NULL);

	for (int i = 0; i < count; i++) {
		char *path = xasprintf(CPUS "/cpufreq/%s/scaling_governor",
				       policies[i]->d_name);
		char *governor = system_word(path);

		if (governor)
			names_add_once(&governors, governor);
		free(governor);
		free(path);
		free(policies[i]);
	}
	if (json_is_boolean(no_turbo))
		turbo = json_boolean(json_is_false(no_turbo));
	if (governors.count)
		qsort(governors.words, governors.count, sizeof(char *),
		      by_name);
	put(facts, "governor", json_joined(&governors, ","));
	put(facts, "turbo", turbo);
	free(policies);
	free(directory);
}

/* "0.20 0.18 0.12 1/80 11206", where the 1 counts the reader. */
static void gather_load(json_t *facts)
{
	char *text = system_text("/proc/loadavg"), *rest = text, *end = NULL;
	const char *first = strsep(&rest, " ");
	double average = first ? strtod(first, &end) : -1;
	long long running = 0;

	strsep(&rest, " ");
	strsep(&rest, " ");
	parse_integer(strsep(&rest, "/"), &running);
	put(facts, "load_average",
	    end != first && !*end && average >= 0 ? json_measure(average) :
						    json_null());
	put(facts, "other_tasks",
	    running > 0 ? json_integer(running - 1) : json_null());
	free(text);
}

void gather_cpus(json_t *facts, hwloc_topology_t topology)
{
	put(facts, "cpu", json_pack("o?", cpu_json(topology)));
	put(facts, "topology", topology_json(topology));
	put(facts, "smt", flag_fact(CPUS "/smt/active"));
	gather_virtualization(facts);
	put(facts, "clocksource",
	    word_fact(
		    "/sys/devices/system/clocksource/clocksource0/current_clocksource"));
	gather_frequency(facts);
	gather_load(facts);
}
