/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Facts about the machine that the command runs on. */
#ifndef LWSCALE_CLI_SYSTEM_SYSTEM_H
#define LWSCALE_CLI_SYSTEM_SYSTEM_H

#include <hwloc.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "userspace/cli/base/base.h"
#include "userspace/sim/machine/machine.h"
#include "userspace/lib/liblwscale.h"

/*
 * files.c: the system's files, which may be missing or hold anything. Paths are
 * absolute, and are taken to be below $LWSCALE_SYSROOT if that is set.
 */

/* "" on the machine itself. */
const char *system_root(void);

/* The caller frees. */
char *system_path(const char *path);

bool system_has(const char *path);

/* As lws_read_file(), for a regular file. */
char *system_bytes(const char *path, size_t most, size_t *size);

/* Without its last newline; NULL if empty or unreadable. The caller frees. */
char *system_text(const char *path);

/* The same, but NULL unless it is one short word of printable ASCII. */
char *system_word(const char *path);

/* False, leaving @value alone, unless there is an integer and nothing else. */
bool parse_integer(const char *text, long long *value);
bool system_integer(const char *path, long long *value);

/* machine.c: the CPUs that workers may use, and the order in which they take them. */

enum placement {
	PLACEMENT_COMPACT, /* fill each core, then each socket */
	PLACEMENT_SPREAD, /* sockets in turn; sibling threads last */
	PLACEMENT_CORES, /* socket by socket; sibling threads last */
	NR_PLACEMENTS,
};

#define PLACEMENT_NAMES "compact|spread|cores"

struct machine {
	const struct machine_model *model; /* NULL for the host */
	uint64_t digest; /* of the model's file; 0 if it has none */
	hwloc_topology_t topology;
	unsigned int nr_cpus;
	uint32_t *order[NR_PLACEMENTS]; /* each has @nr_cpus CPU numbers */
};

/*
 * Fills in the rest of @machine from its @model, or else from the host. @cpus is
 * a list like "0-3,8"; NULL is the inherited mask, or all of a model.
 * Returns what is wrong with that list, or NULL.
 */
char *machine_survey(struct machine *machine, const char *cpus);
void machine_free(struct machine *machine);

/* A CPU for each worker, starting over when they run out. The caller frees. */
uint32_t *machine_place(const struct machine *machine, enum placement placement,
			unsigned int workers);

unsigned int machine_socket(const struct machine *machine, uint32_t cpu);

/* An error unless the machine has this NUMA node. */
char *machine_check_node(const struct machine *machine, uint32_t node);

/* topology.c: hwloc's view of this machine, of a modelled one, or of one in a file. */

/* Of @model, or else of the host. Dies with the cause if hwloc fails. */
hwloc_topology_t topology_load(const struct machine_model *model);
/* Where each of the @cpus is, or with NULL each of the first @count. The caller frees. */
struct cpu_units *topology_units(hwloc_topology_t topology,
				 const uint32_t *cpus, unsigned int count);
/* The bytes in a cache line, as far as the model can follow. */
uint32_t topology_line_bytes(hwloc_topology_t topology);
topology_reader topology_read_xml;

/* cpu_usage.c: what /proc says that some CPUs have been doing. */

/* Since the boot, and summed over the CPUs. */
struct cpu_times {
	bool known;
	uint64_t busy_ns;
	uint64_t idle_ns;
	uint64_t stolen_ns;
};

struct cpu_interrupts {
	bool known;
	uint64_t all;
	uint64_t device; /* those with a number */
};

/* The unit of /proc/stat. */
uint64_t cpu_tick_ns(void);

/* From the text of /proc/stat and of /proc/interrupts, which may be NULL. */
struct cpu_times cpu_times_parse(const char *text, hwloc_const_bitmap_t cpus);
struct cpu_interrupts cpu_interrupts_parse(const char *text,
					   hwloc_const_bitmap_t cpus);

/* environment.c: what a reader of the numbers must know about where they were taken. */

/* "measured" or "emulated". */
const char *environment_timing(void);

/* "uml" under User-mode Linux, and otherwise NULL. */
const char *environment_guest(void);

/* The same, as a result has recorded it. */
const char *result_guest(const json_t *result);

/* Such as "measured in the uml guest". @guest may be NULL. */
struct text timing_text(const char *timing, const char *guest);

/* @argv is the subcommand and its arguments; @module_version may be NULL. */
json_t *environment_json(hwloc_topology_t topology, const char *module_version,
			 char *const *argv);

enum fact_kind {
	FACT_MACHINE = 1, /* the hardware and the software */
	FACT_TUNING = 2, /* settings that change the timings */
	FACT_INCIDENTAL = 4, /* passing, or of no effect on the timings */
};

/* A new object, with the facts that are of any of these @kinds. */
json_t *environment_select(const json_t *environment, unsigned int kinds);

/*
 * "none", "voluntary", "full", "lazy", "rt", or NULL if unknown. Each argument
 * may be NULL: debugfs's sched/preempt, /proc/cmdline, the kernel's
 * configuration, and what uname -v prints.
 */
const char *preemption_model(const char *debugfs, const char *cmdline,
			     const char *config, const char *version);

#endif
