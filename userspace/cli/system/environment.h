/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What a reader of the numbers must know about where they were taken. */
#ifndef LWSCALE_CLI_SYSTEM_ENVIRONMENT_H
#define LWSCALE_CLI_SYSTEM_ENVIRONMENT_H

#include <hwloc.h>
#include <jansson.h>

#include "userspace/cli/base/units.h"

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
