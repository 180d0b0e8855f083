/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What watches a run from outside the back end: perf, and /proc. */
#ifndef LWSCALE_CLI_OBSERVE_OBSERVE_H
#define LWSCALE_CLI_OBSERVE_OBSERVE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/system/system.h"

/* event_names.c: from perf's names of events to what perf_event_open() takes. */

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

/* events.c: counting perf events in each worker's thread. */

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

/* control.c: switching an outside perf on and off, through its --control protocol. */

struct control {
	bool open;
	int command_fd;
	int ack_fd; /* or -1 */
	int timeout_ms;
};

/* @text is "fifo:CTL[,ACK]" or "fd:CTL[,ACK]". Dies if that cannot be used. */
void control_open(struct control *control, const char *text);
void control_close(struct control *control);

/*
 * Sends "enable" or "disable" if @control is open, and waits for the answer.
 * Returns NULL, or a message for the caller to free.
 */
char *control_send(struct control *control, const char *command);

/* noise_sample.c: the noise on a run's CPUs, as seen from outside the back end. */

struct noise_sample {
	struct cpu_times times;
	struct cpu_interrupts interrupts;
	bool has_throttling;
	uint64_t throttled_ns; /* by the quotas of this process's cgroups */
	uint64_t wall_ns;
	uint64_t own_ns; /* the CPU time of this process, and of its children that have ended */
};

/* Each reads the clocks on the side that is nearer to the measured time. */
void noise_sample_before(struct noise_sample *sample,
			 hwloc_const_bitmap_t cpus);
void noise_sample_after(struct noise_sample *sample, hwloc_const_bitmap_t cpus);

/*
 * Adds what happened between two samples to @run, as the counters proc_cpu_ns,
 * proc_others_ns, proc_stolen_ns, proc_throttled_ns, proc_interrupts and
 * proc_device_interrupts.
 */
void noise_tally(struct tally *run, const struct noise_sample *before,
		 const struct noise_sample *after, unsigned int cpus);

/* One of those, or NULL. Their indexes are far above any back end's. */
const struct lwscale_describe *noise_counter(unsigned int index);

#endif
