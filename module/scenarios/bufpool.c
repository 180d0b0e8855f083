// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scenarios/bufpool.h"

/* A buffer's state: its pins, and above them its usage count. */
enum {
	PIN = 1,
	USAGE = BIT(18),
	PINS = USAGE - 1,
	MAX_USAGE = 5,
};

#define SWEEP_STEPS_BETWEEN_CHECKS 64
/* PostgreSQL pads a buffer's descriptor to this, whatever the cache line. */
#define DESCRIPTOR_BYTES 64
#define LINES_PER_VISIT 16

struct buffer {
	atomic_t state;
	u32 page; /* stays while pinned */
	struct witness witness; /* of the content lock */
};

const struct param param_partitions = {
	.name = "partitions",
	.help = "mapping locks: 16 until PostgreSQL 9.4, then 128",
	.type = LWSCALE_PARAM_COUNT,
	.min = 1,
	.max = 65536,
	.initial = 128,
};

const struct param param_pin = {
	.name = "pin",
	.help = "pin under the header's spinlock (until 9.5), or by compare-and-swap",
	.type = LWSCALE_PARAM_CHOICE,
	.max = 1,
	.initial = 1,
	.choices = "spinlock|atomic",
};

const struct param param_content_lock = {
	.name = "content-lock",
	.help = "content locks in an array of their own (until 9.5), or in the descriptors",
	.type = LWSCALE_PARAM_CHOICE,
	.max = 1,
	.initial = 1,
	.choices = "separate|descriptor",
};

const struct param param_clock_hand = {
	.name = "clock-hand",
	.help = "move the clock hand under a spinlock (until 9.4), or by fetch-add",
	.type = LWSCALE_PARAM_CHOICE,
	.max = 1,
	.initial = 1,
	.choices = "spinlock|atomic",
};

const struct param param_lock_padding = {
	.name = "lock-padding",
	.help = "pad the LWLocks of an array to a multiple of this: 32 until 9.5; 0 is 128",
	.type = LWSCALE_PARAM_BYTES,
	.max = 4096,
};

const struct param param_io = {
	.name = "io",
	.help = "busy time to read a page in",
	.type = LWSCALE_PARAM_NS,
	.max = 100 * NSEC_PER_MSEC,
};

const struct param param_lock_for_mapping =
	LOCK_PARAM("mapping", THE_RUNS_LOCK);
const struct param param_lock_for_content =
	LOCK_PARAM("content", THE_RUNS_LOCK);
const struct param param_lock_for_pin = LOCK_PARAM("pin", A_SPINLOCK);
const struct param param_lock_for_sweep = LOCK_PARAM("sweep", A_SPINLOCK);

static int plan_locks(struct bufpool *pool, struct setup *setup, u32 buffers)
{
	bool in_descriptor = setup_get(setup, &param_content_lock);
	u32 padding = setup_get(setup, &param_lock_padding);
	const struct lock_needs needs[] = {
		{ .choice = &param_lock_for_mapping,
		  .count = pool->map.partitions,
		  .default_pad_to = padding,
		  .payload = pool->verify ? sizeof(struct witness) : 0 },
		{ .choice = &param_lock_for_content,
		  .count = buffers,
		  .pad_to = in_descriptor ? DESCRIPTOR_BYTES : 0,
		  .default_pad_to = padding },
		{ .choice = &param_lock_for_pin,
		  .count = buffers,
		  .payload = sizeof(struct buffer),
		  .pad_to = DESCRIPTOR_BYTES,
		  .beside = in_descriptor ? &pool->content : NULL },
		{ .choice = &param_lock_for_sweep,
		  .count = 1,
		  .payload = sizeof(atomic64_t),
		  .pad_to = PAD_BYTES },
	};
	struct lock_array *classes[] = { &pool->mapping, &pool->content,
					 &pool->headers, &pool->sweep };
	int err = 0;
	u32 i;

	if (padding % 8)
		return setup_refuse(setup, -EINVAL,
				    "lock-padding must be a multiple of 8");
	for (i = 0; i < ARRAY_SIZE(classes) && !err; i++)
		err = setup_add_locks(setup, classes[i], &needs[i]);
	return err;
}

int bufpool_plan(struct bufpool *pool, struct setup *setup, u32 pages,
		 u32 buffers, u32 visits)
{
	if (buffers < pages && buffers <= 2 * setup->workers)
		return setup_refuse(
			setup, -EINVAL,
			"%u workers could pin all %u buffers; give them more than two each",
			setup->workers, buffers);
	pool->io_ns = setup_get(setup, &param_io);
	pool->atomic_pins = setup_get(setup, &param_pin);
	pool->verify = setup->verify;
	if (pool->atomic_pins &&
	    setup_get(setup, &param_lock_for_pin) != A_SPINLOCK)
		return setup_refuse(
			setup, -EINVAL,
			"atomic pins take no lock; set pin to spinlock, or drop lock-for-pin");
	/* To name a lock for the hand is to ask for one. */
	pool->atomic_hand = setup_get(setup, &param_clock_hand);
	if (pool->atomic_hand &&
	    setup_get(setup, &param_lock_for_sweep) != A_SPINLOCK) {
		if (setup_was_given(setup, &param_clock_hand))
			return setup_refuse(
				setup, -EINVAL,
				"an atomic hand takes no lock; set clock-hand to spinlock, or drop lock-for-sweep");
		pool->atomic_hand = false;
	}

	setup->hold_ns += (u64)visits * LINES_PER_VISIT * SHARED_LINE_NS;
	if (buffers < pages) {
		setup->hold_ns += (u64)visits * 2 * SWEEP_STEPS_BETWEEN_CHECKS *
				  SHARED_LINE_NS;
		setup->busy_ns += (u64)visits * pool->io_ns;
	}
	/* Buffers beyond the data would never be touched. */
	buffers = min_t(u32, buffers, pages);
	pagemap_plan(&pool->map, setup, buffers,
		     setup_get(setup, &param_partitions));
	return plan_locks(pool, setup, buffers);
}

static struct buffer *buffer_at(const struct bufpool *pool, u32 index)
{
	return lock_payload(&pool->headers, index);
}

enum change {
	ADD_PIN,
	DROP_PIN,
	SWEEP_PAST,
	RETAG
};

static int changed(int state, enum change change)
{
	switch (change) {
	case ADD_PIN:
		return state + PIN + (state < MAX_USAGE * USAGE ? USAGE : 0);
	case DROP_PIN:
		return state - PIN;
	case SWEEP_PAST:
		if (state & PINS)
			return state;
		return state ? state - USAGE : PIN;
	default:
		return (state & PINS) == PIN ? PIN | USAGE : state;
	}
}

void bufpool_preload(struct bufpool *pool, u32 page)
{
	u32 index = pagemap_find(&pool->map, page);
	atomic_t *state;

	if (index != NO_BUFFER) {
		state = &buffer_at(pool, index)->state;
		atomic_set(state, changed(atomic_read(state), ADD_PIN) - PIN);
	} else if (pool->loaded < pool->headers.count) {
		index = pool->loaded++;
		/* In a running pool the hand has been past about half. */
		atomic_set(&buffer_at(pool, index)->state,
			   index % 2 ? USAGE : 0);
		buffer_at(pool, index)->page = page;
		pagemap_insert(&pool->map, page, index);
	}
}

/* Stores the state as it was in @old. Either way it counts as acquiring. */
static noinline int buffer_change(const struct bufpool *pool,
				  struct worker *worker, u32 index,
				  enum change change, int *old)
{
	atomic_t *state = &buffer_at(pool, index)->state;
	struct hold hold;
	int err;

	if (pool->atomic_pins) {
		hold_ask(&hold, worker, &pool->headers, index,
			 LWSCALE_EXCLUSIVE);
		*old = atomic_read(state);
		while (!atomic_try_cmpxchg(state, old, changed(*old, change)))
			stat_inc(&worker->lock_ctx, hold.mode,
				 COUNT_CAS_RETRIES);
		hold_count(&hold, worker);
		return 0;
	}
	err = hold_take(&hold, worker, &pool->headers, index,
			LWSCALE_EXCLUSIVE);
	if (err)
		return err;
	*old = atomic_read(state);
	atomic_set(state, changed(*old, change));
	hold_drop(&hold, worker);
	return 0;
}

static int lock_partition(const struct bufpool *pool, struct worker *worker,
			  u32 index, enum lwscale_mode mode, struct hold *hold)
{
	int err = hold_take(hold, worker, &pool->mapping, index, mode);

	if (!err && pool->verify)
		hold_witness(hold, worker, lock_payload(&pool->mapping, index));
	return err;
}

/* With its partition locked. Sets *@buffer, which may be NO_BUFFER. */
static int find_and_pin(const struct bufpool *pool, struct worker *worker,
			u32 page, u32 *buffer)
{
	int old;

	*buffer = pagemap_find(&pool->map, page);
	if (*buffer == NO_BUFFER)
		return 0;
	worker->count[COUNT_BUFFER_HITS]++;
	return buffer_change(pool, worker, *buffer, ADD_PIN, &old);
}

static int unpin(const struct bufpool *pool, struct worker *worker, u32 buffer)
{
	int old;

	return buffer_change(pool, worker, buffer, DROP_PIN, &old);
}

/* Sets @buffer to where the hand was. Either way it counts as acquiring. */
static int move_hand(const struct bufpool *pool, struct worker *worker,
		     u32 *buffer)
{
	atomic64_t *hand = lock_payload(&pool->sweep, 0);
	u32 buffers = pool->headers.count;
	struct hold hold;
	u64 moves;
	int err;

	if (pool->atomic_hand) {
		hold_ask(&hold, worker, &pool->sweep, 0, LWSCALE_EXCLUSIVE);
		moves = atomic64_inc_return(hand) - 1;
		hold_count(&hold, worker);
	} else {
		err = hold_take(&hold, worker, &pool->sweep, 0,
				LWSCALE_EXCLUSIVE);
		if (err)
			return err;
		moves = atomic64_read(hand);
		atomic64_set(hand, moves + 1);
		hold_drop(&hold, worker);
	}
	*buffer = moves - div_u64(moves, buffers) * buffers;
	return 0;
}

/* Step 1. It can take several turns of the clock, so it watches the time. */
static noinline int clock_sweep(const struct bufpool *pool,
				struct worker *worker, u32 *steps, u32 *victim)
{
	int old, err;

	do {
		if (++*steps % SWEEP_STEPS_BETWEEN_CHECKS == 0 &&
		    !worker_has_time(worker))
			return ABANDONED;
		err = move_hand(pool, worker, victim) ?:
			      buffer_change(pool, worker, *victim, SWEEP_PAST,
					    &old);
	} while (!err && old);
	return err;
}

/* Steps 3 and 4. Returns 1 if it has retagged @victim. */
static int retag(const struct bufpool *pool, struct worker *worker, u32 page,
		 u32 victim, u32 *buffer)
{
	struct buffer *header = buffer_at(pool, victim);
	int old, err = find_and_pin(pool, worker, page, buffer);

	if (err || *buffer != NO_BUFFER)
		return err;
	err = buffer_change(pool, worker, victim, RETAG, &old);
	if (err || (old & PINS) != PIN)
		return err;
	if (!pagemap_remove(&pool->map, READ_ONCE(header->page), victim))
		worker->violations++;
	WRITE_ONCE(header->page, page);
	pagemap_insert(&pool->map, page, victim);
	*buffer = victim;
	return 1;
}

/* Step 2, around the others. */
static noinline int evict(const struct bufpool *pool, struct worker *worker,
			  u32 page, u32 victim, u32 *buffer)
{
	u32 old_page = READ_ONCE(buffer_at(pool, victim)->page);
	u32 from = pagemap_partition(&pool->map, old_page);
	u32 to = pagemap_partition(&pool->map, page);
	struct hold lower, upper;
	int result;

	result = lock_partition(pool, worker, min_t(u32, from, to),
				LWSCALE_EXCLUSIVE, &lower);
	if (result)
		return result;
	if (from != to)
		result = lock_partition(pool, worker, max_t(u32, from, to),
					LWSCALE_EXCLUSIVE, &upper);
	if (!result) {
		result = retag(pool, worker, page, victim, buffer);
		if (from != to)
			hold_drop(&upper, worker);
	}
	hold_drop(&lower, worker);
	return result;
}

static int read_in(const struct bufpool *pool, struct worker *worker, u32 page,
		   u32 *buffer)
{
	u32 victim, steps = 0;
	int result;

	do {
		result = clock_sweep(pool, worker, &steps, &victim) ?:
				 evict(pool, worker, page, victim, buffer);
		if (result > 0) {
			worker->count[COUNT_BUFFER_MISSES]++;
			transaction_delay(worker, pool->io_ns, false);
			return 0;
		}
		if (!result)
			result = unpin(pool, worker, victim);
	} while (!result && *buffer == NO_BUFFER);
	return result;
}

int bufpool_enter(const struct bufpool *pool, struct worker *worker, u32 page,
		  enum lwscale_mode mode, struct visit *visit)
{
	struct hold partition;
	int err;

	visit->page = page;
	err = lock_partition(pool, worker, pagemap_partition(&pool->map, page),
			     LWSCALE_SHARED, &partition);
	if (err)
		return err;
	err = find_and_pin(pool, worker, page, &visit->buffer);
	hold_drop(&partition, worker);
	if (!err && visit->buffer == NO_BUFFER)
		err = read_in(pool, worker, page, &visit->buffer);
	if (!err)
		err = hold_take(&visit->content, worker, &pool->content,
				visit->buffer, mode);
	if (!err && pool->verify)
		hold_witness(&visit->content, worker,
			     &buffer_at(pool, visit->buffer)->witness);
	return err;
}

int bufpool_leave(const struct bufpool *pool, struct worker *worker,
		  struct visit *visit)
{
	/* Otherwise it was evicted while pinned. */
	if (pool->verify &&
	    READ_ONCE(buffer_at(pool, visit->buffer)->page) != visit->page)
		worker->violations++;
	hold_drop(&visit->content, worker);
	return unpin(pool, worker, visit->buffer);
}

int bufpool_visit(const struct bufpool *pool, struct worker *worker, u32 page,
		  enum lwscale_mode mode)
{
	struct visit visit;

	return bufpool_enter(pool, worker, page, mode, &visit) ?:
		       bufpool_leave(pool, worker, &visit);
}

/* No pin is left, and each buffer is the one place of its page. */
u64 bufpool_audit(const struct bufpool *pool)
{
	const struct buffer *header;
	u64 faults = 0;
	u32 i;

	for (i = 0; i < pool->headers.count && !yield_now_and_then(i); i++) {
		header = buffer_at(pool, i);
		faults += !!(atomic_read(&header->state) & PINS);
		faults += pagemap_find(&pool->map, READ_ONCE(header->page)) !=
			  i;
	}
	return faults;
}
