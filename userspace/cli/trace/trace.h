/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Traces: making one of what a server recorded, reading one, and summing it up. */
#ifndef LWSCALE_CLI_TRACE_TRACE_H
#define LWSCALE_CLI_TRACE_TRACE_H

#include "userspace/cli/base/base.h"
#include "userspace/lib/liblwscale.h"
#include "userspace/postgres/control.h"

/* file.c: the shipped traces and users' files. The back ends check a trace, and this asks one. */

/* @name is a shipped trace's or a path. The caller frees the bytes of @data. */
char *trace_load(const char *name, struct lwscale_data *data);
/* NULL if @data is a sound trace. */
char *trace_refusal(const struct lwscale_data *data);
bool trace_is_shipped(const char *name);
/* Whether the file @path starts as a trace does. */
bool trace_has_magic(const char *path);
/* An array of {"name", "help"}. */
json_t *shipped_traces_json(void);

/* assemble.c: from the steps that backends recorded to a trace. */

struct recorded_transaction {
	uint64_t key;
	size_t first;
	size_t count;
};

/* Starts out zeroed. */
struct recording {
	struct recorded_step *steps; /* whose classes are indexes of @classes */
	size_t nr_steps;
	struct recorded_transaction *transactions;
	size_t nr_transactions;
	struct server_class classes[SERVER_CLASSES];
	bool is_spinlock[SERVER_CLASSES];
	unsigned int nr_classes;
	uint64_t key_limit; /* the least of any client */
	uint32_t clients;
	uint32_t server_version;
};

void recording_add_client(struct recording *recording,
			  const struct client_report *report,
			  const struct recorded_step *steps);
void recording_free(struct recording *recording);

/* A trace of up to @sample transactions, or an error. The caller frees the bytes of @data. */
char *trace_assemble(struct recording *recording, uint32_t sample,
		     const char *cpu, struct lwscale_data *data);

/* groups.c: which locks a replay shares, and which it keeps apart. */

struct trace_draft {
	struct lwscale_trace_class classes[LWSCALE_TRACE_MAX_CLASSES];
	uint32_t class_locks[LWSCALE_TRACE_MAX_CLASSES]; /* that the server had */
	uint32_t nr_classes;
	struct lwscale_trace_group *groups;
	uint32_t nr_groups;
	struct lwscale_trace_event *events;
	uint32_t nr_events;
};

/* Makes the groups and the events from a step for each event, whose classes are the draft's. */
void draft_group_locks(struct trace_draft *draft,
		       const struct recorded_step *steps);

/* order.c: puts the groups in the order in which transactions nest them, as far as there is one. */
void draft_order_groups(struct trace_draft *draft);

/* holds.c: the locks that are held at each event of a transaction. */

struct holds {
	unsigned int depth;
	struct {
		uint64_t lock;
		uint64_t since; /* the caller's */
		uint8_t mode;
	} held[LWSCALE_TRACE_MAX_DEPTH];
};

/* Returns false if they are too many. */
bool holds_add(struct holds *holds, uint64_t lock, uint8_t mode,
	       uint64_t since);
/* The place of the latest hold of @lock, or -1. */
int holds_find(const struct holds *holds, uint64_t lock);
void holds_remove(struct holds *holds, int place);

static inline uint64_t event_lock(const struct lwscale_trace_event *event)
{
	return (uint64_t)event->group << 16 | event->member;
}

/* summary.c: what a sound trace shows of each class. */

json_t *trace_summary(const char *name,
		      const struct lwscale_trace_header *trace);

#endif
