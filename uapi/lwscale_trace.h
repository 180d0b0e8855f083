/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR BSD-2-Clause */
/*
 * A trace: a sample of a PostgreSQL server's transactions, as what each did to
 * locks. The file is this, little-endian and with no gaps:
 *
 *	struct lwscale_trace_header
 *	struct lwscale_trace_class[nr_classes]
 *	struct lwscale_trace_group[nr_groups]
 *	struct lwscale_trace_event[nr_events]
 *
 * The scenario replay takes those bytes as the data of its setting "trace".
 */
#ifndef _UAPI_LWSCALE_TRACE_H
#define _UAPI_LWSCALE_TRACE_H

#include <linux/types.h>

/* These start every format, the magic without its NUL. */
#define LWSCALE_TRACE_MAGIC "LWSTRACE"
#define LWSCALE_TRACE_FORMAT 1

#define LWSCALE_TRACE_MAX_MIB 64
#define LWSCALE_TRACE_MAX_CLASSES 64
/* Locks that a transaction holds at once. */
#define LWSCALE_TRACE_MAX_DEPTH 64
#define LWSCALE_TRACE_MAX_GROUP (1U << 20)
/* Of one event's work, and of one sleep. */
#define LWSCALE_TRACE_MAX_NS 1000000000U
#define LWSCALE_TRACE_NAME_CHARS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/**
 * struct lwscale_trace_header - what a trace holds, and where it was recorded
 * @magic: LWSCALE_TRACE_MAGIC
 * @format: LWSCALE_TRACE_FORMAT
 * @nr_classes: at least 1
 * @nr_groups: at least 1
 * @nr_events: at least 1
 * @server_version: such as 180006 for PostgreSQL 18.6
 * @clients: how many the server had
 * @cpu: the model that it ran on; it ends in a NUL
 */
struct lwscale_trace_header {
	char magic[8];
	__u32 format;
	__u32 nr_classes;
	__u32 nr_groups;
	__u32 nr_events;
	__u32 server_version;
	__u32 clients;
	char cpu[64];
};

/* Its locks are spinlocks, and not LWLocks. */
#define LWSCALE_TRACE_SPINLOCKS (1U << 0)

/**
 * struct lwscale_trace_class - locks with one job
 * @name: their wait event, or for spinlocks the source file that takes them. It
 *	is unique, is made of LWSCALE_TRACE_NAME_CHARS, and ends in a NUL
 * @flags: LWSCALE_TRACE_SPINLOCKS, or zero
 */
struct lwscale_trace_class {
	char name[32];
	__u32 flags;
};

/* Which of a group's locks an event's @member stands for. */
enum lwscale_trace_scope {
	/* That one, for every worker and transaction. */
	LWSCALE_TRACE_SHARED = 0,
	/* That one of the worker's own copy of the group. */
	LWSCALE_TRACE_PRIVATE = 1,
	/* Counted on from one that each transaction draws at random. */
	LWSCALE_TRACE_COLD = 2,
	/* Counted on from the worker's number. */
	LWSCALE_TRACE_BY_WORKER = 3,
};

/**
 * struct lwscale_trace_group - some locks of one class
 * @lock_class: an index of the classes
 * @scope: enum lwscale_trace_scope
 * @count: how many there are, from 1 to LWSCALE_TRACE_MAX_GROUP
 *
 * The order of the groups is the order of locking. A worker in a replay waits
 * only for a lock that comes after all that it holds, and tries any other once.
 */
struct lwscale_trace_group {
	__u16 lock_class;
	__u16 scope;
	__u32 count;
};

enum lwscale_trace_op {
	LWSCALE_TRACE_END =
		0, /* of a transaction, which holds nothing by then */
	LWSCALE_TRACE_SLEEP = 1,
	/* These leave the lock held. */
	LWSCALE_TRACE_ACQUIRE = 2,
	LWSCALE_TRACE_TRY = 3,
	LWSCALE_TRACE_OR_WAIT = 4,
	/* These do not. */
	LWSCALE_TRACE_TRY_FAILED = 5,
	LWSCALE_TRACE_OR_WAIT_FAILED = 6,
	LWSCALE_TRACE_WAIT_VAR = 7,
	/* These need it held, and the last two exclusively. */
	LWSCALE_TRACE_RELEASE = 8,
	LWSCALE_TRACE_RELEASE_CLEAR = 9,
	LWSCALE_TRACE_UPDATE_VAR = 10,
};

/**
 * struct lwscale_trace_event - one step of a transaction
 * @work_ns: the CPU time since the step before
 * @group: an index of the groups, for an operation on a lock
 * @sleep_ns: for LWSCALE_TRACE_SLEEP
 * @member: below the group's count; see enum lwscale_trace_scope
 * @op: enum lwscale_trace_op
 * @mode: enum lwscale_mode, for an acquisition or a failed one
 *
 * Fields that do not apply are zero. The last event is an LWSCALE_TRACE_END.
 */
struct lwscale_trace_event {
	__u32 work_ns;
	union {
		__u32 group;
		__u32 sleep_ns;
	};
	__u16 member;
	__u8 op;
	__u8 mode;
};

/* The parts of a trace whose sizes have been checked. */

static inline const struct lwscale_trace_class *
lwscale_trace_classes(const struct lwscale_trace_header *trace)
{
	return (const struct lwscale_trace_class *)(trace + 1);
}

static inline const struct lwscale_trace_group *
lwscale_trace_groups(const struct lwscale_trace_header *trace)
{
	return (const struct lwscale_trace_group *)(lwscale_trace_classes(
							    trace) +
						    trace->nr_classes);
}

static inline const struct lwscale_trace_event *
lwscale_trace_events(const struct lwscale_trace_header *trace)
{
	return (const struct lwscale_trace_event *)(lwscale_trace_groups(
							    trace) +
						    trace->nr_groups);
}

static inline int lwscale_trace_takes(const struct lwscale_trace_event *event)
{
	return event->op >= LWSCALE_TRACE_ACQUIRE &&
	       event->op <= LWSCALE_TRACE_OR_WAIT;
}

static inline int
lwscale_trace_releases(const struct lwscale_trace_event *event)
{
	return event->op == LWSCALE_TRACE_RELEASE ||
	       event->op == LWSCALE_TRACE_RELEASE_CLEAR;
}

#endif /* _UAPI_LWSCALE_TRACE_H */
