// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* snapshot: GetSnapshotData under ProcArrayLock, twice a transaction. */
#include "scenarios/procarray.h"

#define SNAPSHOTS 2

struct snapshot {
	struct procarray array;
	u64 write_chance;
};

static int snapshot_plan(void *state, struct setup *setup)
{
	struct snapshot *snapshot = state;

	snapshot->write_chance = setup_write_chance(setup);
	setup->least_ns = TRANSACTION_LEAST_NS;
	return procarray_plan(&snapshot->array, setup, SNAPSHOTS);
}

static int snapshot_init(void *state, struct setup *setup)
{
	struct snapshot *snapshot = state;

	procarray_init(&snapshot->array);
	return 0;
}

static int snapshot_transaction(const void *state, struct worker *worker,
				bool writes)
{
	const struct snapshot *snapshot = state;
	int i, err = 0;

	if (writes)
		procarray_assign_xid(&snapshot->array, worker);
	for (i = 0; i < SNAPSHOTS && !err; i++)
		err = procarray_snapshot(&snapshot->array, worker);
	return err ?: procarray_end(&snapshot->array, worker);
}

static int snapshot_run(const void *state, struct worker *worker, u32 count,
			bool sample)
{
	const struct snapshot *snapshot = state;

	return run_transactions(snapshot_transaction, state,
				snapshot->write_chance, worker, count, sample);
}

static u64 snapshot_audit(const void *state)
{
	const struct snapshot *snapshot = state;

	return procarray_audit(&snapshot->array);
}

static const struct param *const snapshot_params[] = {
	&param_writes,
	PROCARRAY_PARAMS,
	&param_think,
	COMMON_PARAMS,
};

static const struct class_info snapshot_classes[] = { PROCARRAY_CLASSES };

const struct scenario snapshot_scenario = {
	.name = "snapshot",
	.help = "take two snapshots under ProcArrayLock; a writer ends exclusively",
	.params = snapshot_params,
	.nr_params = ARRAY_SIZE(snapshot_params),
	.classes = snapshot_classes,
	.nr_classes = ARRAY_SIZE(snapshot_classes),
	.counters = BIT_ULL(COUNT_WRITE_OPS),
	.state_size = sizeof(struct snapshot),
	.plan = snapshot_plan,
	.init = snapshot_init,
	.run = snapshot_run,
	.audit = snapshot_audit,
};
