/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Counting perf events in each worker's thread. */
#ifndef LWSCALE_CLI_OBSERVE_EVENTS_H
#define LWSCALE_CLI_OBSERVE_EVENTS_H

#include <jansson.h>

#include "userspace/cli/base/names.h"
#include "userspace/cli/observe/event_names.h"

struct events {
	struct event *list;
	size_t count;
};

/* As read() gives it. */
struct event_reading {
	uint64_t value;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

/* One event, over some workers and repeats. Starts out zeroed. */
struct event_total {
	double count;
	double enabled_ns;
	double running_ns;
	const char *missing; /* why some part was not counted, or NULL */
};

/* One event of one worker. */
struct event_counter {
	int fd;
	int error; /* an errno, or 0 */
	struct event_reading reading;
};

/*
 * Finds out which of @names can be counted, and says why the others cannot.
 * Dies on an unknown name, or if @workers would run out of descriptors.
 */
void events_plan(struct events *events, const struct names *names,
		 bool in_kernel, uint64_t workers);
void events_free(struct events *events);

/* For the calling thread. @counters has room for each event. */
void events_start(const struct events *events, struct event_counter *counters);
void events_stop(const struct events *events, struct event_counter *counters);

/* A total for each event, from the counters of @workers. The caller frees. */
struct event_total *events_total(const struct events *events,
				 const struct event_counter *counters,
				 uint32_t workers);

/* Scales the reading up to the whole time that its event was enabled. */
void event_total_add(struct event_total *total, struct event_reading reading);
void event_total_merge(struct event_total *total,
		       const struct event_total *part);

/* Adds "events" and "events_unavailable" to @json. */
void events_put(json_t *json, const struct events *events,
		const struct event_total *totals, uint64_t ops);

#endif
