/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * PostgreSQL's write-ahead log since 9.4, as positions without the bytes.
 *
 * Records are inserted under any of eight locks, whose variables say how far
 * a holder has got if it is held up. A commit waits for all insertions before its record, and
 * then for the write lock, unless whoever has that flushes the record for it.
 */
#ifndef LWSCALE_SCENARIOS_WAL_H
#define LWSCALE_SCENARIOS_WAL_H

#include "scenarios/transaction.h"

struct wal {
	struct lock_array locks; /* for inserting, and last the write lock */
	atomic64_t *reserved;
	atomic64_t *flushed;
	u32 flush_ns;
	bool verify;
};

extern const struct param param_flush, param_lock_for_wal;

#define WAL_PARAMS &param_flush, &param_lock_for_wal
/* clang-format off */
#define WAL_CLASSES { "wal", "the 8 insertion locks, and the write lock" }
/* clang-format on */

/* For transactions that insert up to @records. */
int wal_plan(struct wal *wal, struct setup *setup, u32 records);
u64 wal_audit(const struct wal *wal);
/* Sets @end to the position after the record. */
int wal_insert(const struct wal *wal, struct worker *worker, u64 *end);
int wal_flush(const struct wal *wal, struct worker *worker, u64 end);

#endif
