/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From perf's names of events to what perf_event_open() takes. */
#ifndef LWSCALE_CLI_OBSERVE_EVENT_NAMES_H
#define LWSCALE_CLI_OBSERVE_EVENT_NAMES_H

#include <stdbool.h>
#include <stdint.h>

struct event {
	char *name;
	uint32_t type;
	uint64_t config;
	bool user_only;
	char *unavailable; /* why it cannot be counted, or NULL */
	int probe_fd; /* or -1 */
};

/* Dies on a name that no machine has. */
struct event event_named(const char *name);

#endif
