/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * PostgreSQL's array of running transactions, as it was from 9.2 to 13.
 *
 * A snapshot walks every backend's PGXACT under a shared ProcArrayLock. Each
 * backend writes its own several times a transaction, without the lock, and
 * five of them share a cache line. So every store costs every walker a miss.
 */
#ifndef LWSCALE_SCENARIOS_PROCARRAY_H
#define LWSCALE_SCENARIOS_PROCARRAY_H

#include "scenarios/transaction.h"

struct procarray {
	struct lock_array lock;
	struct xids *xids;
	void *arrays; /* backend numbers, a gap, and the PGXACTs */
	u32 xacts_offset;
	u32 xact_stride;
	u32 backends; /* workers first, then the idle ones */
	bool reset_xmin;
	bool verify;
};

extern const struct param param_idle_backends, param_max_connections, param_pad,
	param_reset_xmin, param_gap, param_lock_for_procarray;

#define PROCARRAY_PARAMS                                          \
	&param_idle_backends, &param_max_connections, &param_pad, \
		&param_reset_xmin, &param_gap, &param_lock_for_procarray
/* clang-format off */
#define PROCARRAY_CLASSES { "procarray", "ProcArrayLock" }
/* clang-format on */

/* For transactions that take up to @snapshots. */
int procarray_plan(struct procarray *array, struct setup *setup, u32 snapshots);
void procarray_init(struct procarray *array);
u64 procarray_audit(const struct procarray *array);

/* A transaction: perhaps an xid, then snapshots, then its end. */
void procarray_assign_xid(const struct procarray *array, struct worker *worker);
int procarray_snapshot(const struct procarray *array, struct worker *worker);
int procarray_end(const struct procarray *array, struct worker *worker);

#endif
