// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "locks/lwlock.h"
#include "scenarios/wal.h"

#define INSERTION_LOCKS 8
#define WRITE_LOCK INSERTION_LOCKS
/* pgbench's records take about 80 bytes, and a page of the log has 8 kB. */
#define RECORDS_PER_PAGE 100

/* Beside each lock. A position counts records. */
struct slot {
	atomic64_t inserting; /* the position after its record; 0 if unknown */
	struct witness witness;
};

const struct param param_flush = {
	.name = "flush",
	.help = "busy time to flush the log, with its write lock held",
	.type = LWSCALE_PARAM_NS,
	.max = 100 * NSEC_PER_MSEC,
};

const struct param param_lock_for_wal = LOCK_PARAM("wal", THE_RUNS_LOCK);

int wal_plan(struct wal *wal, struct setup *setup, u32 records)
{
	const struct lock_needs needs = {
		.choice = &param_lock_for_wal,
		.count = INSERTION_LOCKS + 1,
		.payload = sizeof(struct slot),
		.pad_to = PAD_BYTES,
		.watching = records,
	};

	wal->flush_ns = setup_get(setup, &param_flush);
	wal->verify = setup->verify;
	if (records)
		setup->hold_ns += wal->flush_ns +
				  (2 * records + needs.count) * SHARED_LINE_NS;
	setup_reserve(setup, "wal-reserved", (void **)&wal->reserved,
		      sizeof(*wal->reserved));
	setup_reserve(setup, "wal-flushed", (void **)&wal->flushed,
		      sizeof(*wal->flushed));
	return setup_add_locks(setup, &wal->locks, &needs);
}

static bool is_flushed(const struct wal *wal, u64 end)
{
	return (u64)atomic64_read(wal->flushed) >= end;
}

static bool is_first_on_page(u64 position)
{
	return position ==
	       div_u64(position, RECORDS_PER_PAGE) * RECORDS_PER_PAGE;
}

noinline int wal_insert(const struct wal *wal, struct worker *worker, u64 *end)
{
	u32 index = (worker->index + worker->wal_moves) % INSERTION_LOCKS;
	struct slot *slot = lock_payload(&wal->locks, index);
	struct lock_ctx *me = &worker->lock_ctx;
	struct hold hold;
	int err;

	me->was_queued = false;
	err = hold_take(&hold, worker, &wal->locks, index, LWSCALE_EXCLUSIVE);
	if (err)
		return err;
	/* So those who meet at one lock spread out over the others. */
	worker->wal_moves += me->was_queued;
	if (wal->verify)
		hold_witness(&hold, worker, &slot->witness);
	*end = atomic64_inc_return(wal->reserved);
	/* Only one that must wait for a new page to be ready says where it is. */
	if (is_first_on_page(*end))
		lwlock_update_variable(wal->locks.id, hold.lock, me,
				       &slot->inserting, *end);
	hold_end(&hold, worker);
	/* A flusher must have waited for us, or stopped short of our record. */
	if (wal->verify && is_flushed(wal, *end))
		worker->violations++;
	lwlock_release_and_clear(wal->locks.id, hold.lock, me, hold.token,
				 &slot->inserting, 0);
	return 0;
}

/* Waits until all records up to @end are in. Sets @safe to how many are. */
static int await_insertions(const struct wal *wal, struct worker *worker,
			    u64 end, u64 *safe)
{
	struct lock_ctx *me = ctx_for(worker, &wal->locks);
	struct slot *slot;
	int i, busy;
	u64 at;

	/* Pairs with the increment: we must see each reserver's lock held. */
	*safe = atomic64_read_acquire(wal->reserved);
	for (i = 0; i < INSERTION_LOCKS; i++) {
		slot = lock_payload(&wal->locks, i);
		at = 0;
		do {
			busy = lwlock_wait_for_variable(wal->locks.id,
							lock_at(&wal->locks, i),
							me, &slot->inserting,
							&at);
		} while (busy > 0 && at <= end);
		if (busy < 0)
			return busy;
		if (busy)
			*safe = min_t(u64, *safe, at - 1);
	}
	return 0;
}

noinline int wal_flush(const struct wal *wal, struct worker *worker, u64 end)
{
	struct slot *slot = lock_payload(&wal->locks, WRITE_LOCK);
	struct hold hold;
	u64 safe;
	int err;

	do {
		if (is_flushed(wal, end))
			return 0;
		err = await_insertions(wal, worker, end, &safe);
		if (err)
			return err;
		hold_ask(&hold, worker, &wal->locks, WRITE_LOCK,
			 LWSCALE_EXCLUSIVE);
		err = hold_got(&hold, worker,
			       lwlock_acquire_or_wait(wal->locks.id, hold.lock,
						      &worker->lock_ctx,
						      hold.mode));
	} while (err == -EAGAIN);
	if (err)
		return err;
	if (wal->verify)
		hold_witness(&hold, worker, &slot->witness);
	if (!is_flushed(wal, end)) {
		transaction_delay(worker, wal->flush_ns, true);
		atomic64_set(wal->flushed, safe);
	}
	hold_drop(&hold, worker);
	return 0;
}

/* Each record was inserted once. */
u64 wal_audit(const struct wal *wal)
{
	u64 reserved = atomic64_read(wal->reserved), inserted = 0;
	const struct slot *slot;
	int i;

	for (i = 0; i < INSERTION_LOCKS; i++) {
		slot = lock_payload(&wal->locks, i);
		inserted += READ_ONCE(slot->witness.version);
	}
	return inserted != reserved;
}
