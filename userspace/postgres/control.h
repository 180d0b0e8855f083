/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What passes between the command and our layer in a server. Both come from one
 * source tree, so none of this is an interface that lasts.
 *
 * The command maps a file that holds a struct server_control, and names it in
 * CONTROL_VARIABLE. As it exits, the backend of client N writes that name plus
 * ".N": a struct client_report, its records, and then its recorded steps.
 */
#ifndef LWSCALE_POSTGRES_CONTROL_H
#define LWSCALE_POSTGRES_CONTROL_H

#include "uapi/lwscale.h"
#include "uapi/lwscale_trace.h"

/* A lock's name, and then " TUNABLE=VALUE" for any of its tunables. */
#define LOCK_VARIABLE "LWSCALE_LOCK"
#define CONTROL_VARIABLE "LWSCALE_CONTROL"
#define STOCK_LOCK "stock"
/* An LWLock keeps its tranche, and we have the rest. */
#define SERVER_LOCK_BYTES 12
#define SERVER_MAX_CLIENTS 4096

/* A class of LWLocks is a tranche, and the last stands for all further ones too. */
#define LWLOCK_CLASSES 192
#define SPINLOCK_CLASSES 64
#define SERVER_CLASSES (LWLOCK_CLASSES + SPINLOCK_CLASSES)

struct server_control {
	/* The layer fills in the lock and the pointers. */
	struct lwscale_create request;
	struct lwscale_setting settings[LWSCALE_MAX_SETTINGS];
	struct lwscale_band bands[LWSCALE_MAX_BANDS];
	__u32 cpus[SERVER_MAX_CLIENTS];
	/* The most that each client keeps; 0 to record nothing. */
	__u32 max_transactions;
	__u32 max_steps;
	__u32 sparing; /* fewer will do, if so many would slow the server */

	/* The server's: */
	__u32 connections; /* by pgbench */
	__u64 measure_from; /* on CLOCK_MONOTONIC, once all clients are there */
};

struct server_class {
	char name[LWSCALE_NAME_LEN]; /* empty if there is no such class */
	__u32 locks; /* that the server started with; 0 for spinlocks */
};

struct client_report {
	__u64 transactions; /* in the whole session */
	/* Each transaction has a random key, and all with one below this were kept. */
	__u64 key_limit;
	__u32 nr_records;
	__u32 nr_steps;
	__u32 server_version;
	struct server_class classes[SERVER_CLASSES];
};

/* An event of a trace, before its lock has been put in a group. */
struct recorded_step {
	union {
		__u64 address;
		__u64 sleep_ns;
		__u64 key; /* of the transaction that ends here */
	};
	__u32 work_ns;
	__u8 lock_class;
	__u8 op;
	__u8 mode;
	__u8 is_private;
};

#endif
