/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * PostgreSQL's shared buffer pool, without the pages' contents.
 *
 * To visit a page, look it up under its partition's lock, shared, and pin the
 * buffer before unlocking; then take the buffer's content lock. On a miss:
 *
 *   1. Run the clock sweep to an unpinned, unused buffer, and pin that.
 *   2. Take its page's partition and the new one's, lower address first.
 *   3. Look again, since another backend may have read the page in.
 *   4. If ours is still the only pin, retag. Nobody can add one now: a lookup
 *      needs the old partition, and the sweep skips what is pinned.
 */
#ifndef LWSCALE_SCENARIOS_BUFPOOL_H
#define LWSCALE_SCENARIOS_BUFPOOL_H

#include "scenarios/pagemap.h"
#include "scenarios/transaction.h"

#define MAX_PAGES ((u32)BIT(30))
#define MIN_PAGES 16

struct bufpool {
	struct lock_array mapping;
	struct lock_array content;
	struct lock_array headers; /* each a spinlock and a struct buffer */
	struct lock_array sweep; /* a spinlock and the clock's hand */
	struct pagemap map;
	u32 loaded; /* buffers, while it is being warmed */
	u32 io_ns;
	bool atomic_pins;
	bool atomic_hand;
	bool verify;
};

/* A page that is pinned, with its content lock held. */
struct visit {
	u32 page;
	u32 buffer;
	struct hold content;
};

extern const struct param param_partitions, param_pin, param_content_lock,
	param_clock_hand, param_lock_padding, param_io, param_lock_for_mapping,
	param_lock_for_content, param_lock_for_pin, param_lock_for_sweep;

#define BUFPOOL_PARAMS                                                         \
	&param_partitions, &param_pin, &param_content_lock, &param_clock_hand, \
		&param_lock_padding, &param_lock_for_mapping,                  \
		&param_lock_for_content, &param_lock_for_pin,                  \
		&param_lock_for_sweep
/* clang-format off */
#define BUFPOOL_CLASSES \
	{ "mapping", "the buffer table's partitions" }, \
	{ "content", "each buffer's content lock" }, \
	{ "pin", "each buffer's header: its spinlock, or its state word" }, \
	{ "sweep", "the clock's hand: its spinlock, or its counter" }
/* clang-format on */
#define BUFPOOL_COUNTERS \
	(BIT_ULL(COUNT_BUFFER_HITS) | BIT_ULL(COUNT_BUFFER_MISSES))

/* For transactions that make up to @visits. */
int bufpool_plan(struct bufpool *pool, struct setup *setup, u32 pages,
		 u32 buffers, u32 visits);
/* Before the run: as if @page had been visited, while any buffer is empty. */
void bufpool_preload(struct bufpool *pool, u32 page);
u64 bufpool_audit(const struct bufpool *pool);

/* May be ABANDONED. */
int bufpool_enter(const struct bufpool *pool, struct worker *worker, u32 page,
		  enum lwscale_mode mode, struct visit *visit);
int bufpool_leave(const struct bufpool *pool, struct worker *worker,
		  struct visit *visit);
/* Both, with nothing in between. */
int bufpool_visit(const struct bufpool *pool, struct worker *worker, u32 page,
		  enum lwscale_mode mode);

#endif
