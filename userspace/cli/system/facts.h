/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Each of these adds its keys to @facts, with null for what it cannot tell. */
#ifndef LWSCALE_CLI_SYSTEM_FACTS_H
#define LWSCALE_CLI_SYSTEM_FACTS_H

#include <hwloc.h>
#include <jansson.h>
#include <stdbool.h>

void gather_kernel(json_t *facts);
void gather_access(json_t *facts);
void gather_cpus(json_t *facts, hwloc_topology_t topology);
void gather_quota(json_t *facts);
void gather_guest(json_t *facts);

/*
 * User-mode Linux that selftests/vm/run did not start. Its CPUs float, and its
 * barriers are several times too slow.
 */
bool is_foreign_guest(void);

/* Values for them, from a file of one word, or of 0, 1, N or Y. */
json_t *word_fact(const char *path);
json_t *flag_fact(const char *path);

#endif
