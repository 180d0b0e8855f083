// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scenarios/procarray.h"

#define MAX_BACKENDS 262143 /* PostgreSQL's own limit */
#define DEFAULT_CONNECTIONS 100

/* 0 stands for no transaction. */
struct pgxact {
	u32 xid;
	u32 xmin;
	u8 vacuum_flags;
	u8 overflowed;
	u8 delay_checkpoint;
	u8 subtransactions;
};

static_assert(sizeof(struct pgxact) == 12);

struct xids {
	atomic64_t assigned;
	u32 latest_completed; /* under the lock */
	struct witness witness;
};

const struct param param_idle_backends = {
	.name = "idle-backends",
	.help = "backends that every snapshot walks, and that never write",
	.type = LWSCALE_PARAM_COUNT,
	.max = MAX_BACKENDS,
};

const struct param param_max_connections = {
	.name = "max-connections",
	.help = "slots allocated, which moves the PGXACTs; 0 is 100, or as many as needed",
	.type = LWSCALE_PARAM_COUNT,
	.max = MAX_BACKENDS,
};

const struct param param_pad = {
	.name = "pad",
	.help = "give each PGXACT a cache line",
	.type = LWSCALE_PARAM_CHOICE,
	.max = 1,
	.choices = "off|on",
};

const struct param param_reset_xmin = {
	.name = "reset-xmin",
	.help = "clear xmin after each snapshot, and not just after the transaction",
	.type = LWSCALE_PARAM_CHOICE,
	.max = 1,
	.initial = 1,
	.choices = "off|on",
};

const struct param param_gap = {
	.name = "gap",
	.help = "further bytes between the backend numbers and the PGXACTs",
	.type = LWSCALE_PARAM_BYTES,
	.max = 16 << 20,
};

const struct param param_lock_for_procarray =
	LOCK_PARAM("procarray", THE_RUNS_LOCK);

int procarray_plan(struct procarray *array, struct setup *setup, u32 snapshots)
{
	u32 slots = setup_get(setup, &param_max_connections);
	bool pad = setup_get(setup, &param_pad);

	array->backends =
		setup->workers + setup_get(setup, &param_idle_backends);
	if (!slots)
		slots = max_t(u32, array->backends, DEFAULT_CONNECTIONS);
	if (slots < array->backends)
		return setup_refuse(
			setup, -EINVAL,
			"max-connections is %u, but there are %u workers and idle backends; raise it, or use 0",
			slots, array->backends);

	array->xact_stride = pad ? host_line_bytes() : sizeof(struct pgxact);
	array->xacts_offset =
		ALIGN(slots * sizeof(u32) + (u32)setup_get(setup, &param_gap),
		      pad ? host_line_bytes() : sizeof(u32));
	array->reset_xmin = setup_get(setup, &param_reset_xmin);
	array->verify = setup->verify;
	setup->hold_ns +=
		(u64)(snapshots + 1) *
		(2 + array->backends * array->xact_stride / host_line_bytes()) *
		SHARED_LINE_NS;

	setup_reserve(setup, "xids", (void **)&array->xids,
		      sizeof(*array->xids));
	setup_reserve(setup, "pgxacts", &array->arrays,
		      array->xacts_offset + (u64)slots * array->xact_stride);
	return setup_add_locks(setup, &array->lock,
			       &(struct lock_needs){
				       .choice = &param_lock_for_procarray,
				       .count = 1,
			       });
}

void procarray_init(struct procarray *array)
{
	u32 *numbers = array->arrays;
	u32 i;

	for (i = 0; i < array->backends; i++)
		numbers[i] = i;
}

static struct pgxact *xact_of(const struct procarray *array, u32 number)
{
	return array->arrays + array->xacts_offset +
	       (size_t)number * array->xact_stride;
}

/* They wrap around. */
static bool precedes(u32 xid, u32 other)
{
	return (int)(xid - other) < 0;
}

void procarray_assign_xid(const struct procarray *array, struct worker *worker)
{
	u32 xid = atomic64_inc_return(&array->xids->assigned);

	WRITE_ONCE(xact_of(array, worker->index)->xid, xid ?: 1);
}

/* The oldest running transaction that a walk has met. */
struct oldest {
	u32 xid;
	const struct pgxact *xact;
};

static noinline void procarray_walk(const struct procarray *array,
				    struct oldest *oldest)
{
	const u32 *numbers = array->arrays;
	const struct pgxact *xact;
	u32 i, xid;

	for (i = 0; i < array->backends; i++) {
		xact = xact_of(array, READ_ONCE(numbers[i]));
		if (READ_ONCE(xact->vacuum_flags))
			continue;
		/* The original keeps a minimum of these for vacuum. */
		(void)READ_ONCE(xact->xmin);
		xid = READ_ONCE(xact->xid);
		if (xid && precedes(xid, oldest->xid))
			*oldest = (struct oldest){ xid, xact };
	}
}

int procarray_snapshot(const struct procarray *array, struct worker *worker)
{
	struct pgxact *own = xact_of(array, worker->index);
	struct oldest oldest = {};
	struct hold hold;
	int err;

	err = hold_take(&hold, worker, &array->lock, 0, LWSCALE_SHARED);
	if (err)
		return err;
	if (array->verify)
		hold_witness(&hold, worker, &array->xids->witness);
	oldest.xid = READ_ONCE(array->xids->latest_completed) + 1;
	procarray_walk(array, &oldest);
	if (!READ_ONCE(own->xmin))
		WRITE_ONCE(own->xmin, oldest.xid);
	/* It is consistent if no transaction has ended since the walk began. */
	if (array->verify && oldest.xact &&
	    READ_ONCE(oldest.xact->xid) != oldest.xid)
		worker->violations++;
	hold_drop(&hold, worker);

	if (array->reset_xmin)
		WRITE_ONCE(own->xmin, 0);
	return 0;
}

static void clear_own(struct pgxact *own)
{
	WRITE_ONCE(own->xmin, 0);
	WRITE_ONCE(own->vacuum_flags, 0);
}

int procarray_end(const struct procarray *array, struct worker *worker)
{
	struct pgxact *own = xact_of(array, worker->index);
	struct xids *xids = array->xids;
	u32 xid = READ_ONCE(own->xid);
	struct hold hold;
	int err;

	if (!xid) {
		clear_own(own);
		return 0;
	}
	err = hold_take(&hold, worker, &array->lock, 0, LWSCALE_EXCLUSIVE);
	if (err)
		return err;
	if (array->verify)
		hold_witness(&hold, worker, &xids->witness);
	WRITE_ONCE(own->xid, 0);
	clear_own(own);
	if (precedes(READ_ONCE(xids->latest_completed), xid))
		WRITE_ONCE(xids->latest_completed, xid);
	hold_drop(&hold, worker);
	return 0;
}

/* Every transaction that got an xid has ended, once. */
u64 procarray_audit(const struct procarray *array)
{
	u64 faults = READ_ONCE(array->xids->witness.version) !=
		     (u64)atomic64_read(&array->xids->assigned);
	u32 i;

	for (i = 0; i < array->backends; i++)
		faults += READ_ONCE(xact_of(array, i)->xid) ||
			  READ_ONCE(xact_of(array, i)->xmin);
	return faults;
}
