/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What /proc says that some CPUs have been doing. */
#ifndef LWSCALE_CLI_SYSTEM_CPU_USAGE_H
#define LWSCALE_CLI_SYSTEM_CPU_USAGE_H

#include <hwloc.h>
#include <stdbool.h>
#include <stdint.h>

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

#endif
