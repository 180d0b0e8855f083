// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* buffers: go down an index to a heap page, through the shared buffer pool. */
#include "scenarios/table.h"

struct buffers {
	struct bufpool pool;
	struct table table;
	u64 write_chance;
};

static const struct param param_pages = {
	.name = "pages",
	.help = "pages in the table and its index",
	.type = LWSCALE_PARAM_COUNT,
	.min = MIN_PAGES,
	.max = MAX_PAGES,
	.initial = 16384,
};

static const struct param param_buffers = {
	.name = "buffers",
	.help = "pages that the pool can hold",
	.type = LWSCALE_PARAM_COUNT,
	.min = MIN_PAGES,
	.max = MAX_PAGES,
	.initial = 16384,
};

static int buffers_plan(void *state, struct setup *setup)
{
	u32 pages = setup_get(setup, &param_pages);
	struct buffers *buffers = state;
	int err;

	buffers->write_chance = setup_write_chance(setup);
	setup->least_ns = TRANSACTION_LEAST_NS;
	err = bufpool_plan(&buffers->pool, setup, pages,
			   setup_get(setup, &param_buffers), MAX_LEVELS + 1);
	return err ?: table_plan(&buffers->table, setup, pages);
}

static int buffers_init(void *state, struct setup *setup)
{
	struct buffers *buffers = state;

	return table_init(&buffers->table, &buffers->pool, setup);
}

static int buffers_transaction(const void *state, struct worker *worker,
			       bool writes)
{
	const struct buffers *buffers = state;
	enum lwscale_mode mode = writes ? LWSCALE_EXCLUSIVE : LWSCALE_SHARED;
	u32 page;
	int err = table_descend(&buffers->table, &buffers->pool, worker,
				table_pick(&buffers->table, worker), &page);

	return err ?: bufpool_visit(&buffers->pool, worker, page, mode);
}

static int buffers_run(const void *state, struct worker *worker, u32 count,
		       bool sample)
{
	const struct buffers *buffers = state;

	return run_transactions(buffers_transaction, state,
				buffers->write_chance, worker, count, sample);
}

static u64 buffers_audit(const void *state)
{
	const struct buffers *buffers = state;

	return bufpool_audit(&buffers->pool);
}

static const struct param *const buffers_params[] = {
	&param_writes,	&param_pages, &param_buffers, &param_zipf,
	BUFPOOL_PARAMS, &param_io,    &param_think,   COMMON_PARAMS,
};

static const struct class_info buffers_classes[] = { BUFPOOL_CLASSES };

const struct scenario buffers_scenario = {
	.name = "buffers",
	.help = "go down an index to a heap page, through the shared buffer pool",
	.params = buffers_params,
	.nr_params = ARRAY_SIZE(buffers_params),
	.classes = buffers_classes,
	.nr_classes = ARRAY_SIZE(buffers_classes),
	.counters = BIT_ULL(COUNT_WRITE_OPS) | BUFPOOL_COUNTERS,
	.state_size = sizeof(struct buffers),
	.plan = buffers_plan,
	.init = buffers_init,
	.run = buffers_run,
	.audit = buffers_audit,
};
