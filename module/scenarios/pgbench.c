// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * pgbench: the lock traffic of its select-only and TPC-B-like scripts. The
 * counts for each transaction are read from PostgreSQL's source.
 */
#include "scenarios/procarray.h"
#include "scenarios/table.h"
#include "scenarios/wal.h"

#define PAGE_BYTES 8192
#define PAGES_PER_SCALE 1920 /* 15 MB */
#define ROWS_PER_PAGE 185 /* of the small tables */
#define TELLERS_PER_SCALE 10
#define SMALL_INDEX_LEVELS 2
#define HISTORY_PAGES 64

#define READ_SNAPSHOTS 2
#define WRITE_SNAPSHOTS 10
#define WRITE_PAGES 4
/* Two lookups of the account, one each of the teller and the branch, and the changes. */
#define WRITE_VISITS \
	(2 * (MAX_LEVELS + 1) + 2 * (SMALL_INDEX_LEVELS + 1) + WRITE_PAGES)

/* The tellers or the branches. They borrow the last pages of the accounts' heap. */
struct small_table {
	u32 rows;
	u32 root; /* of the index; the leaves follow, unless it is the only one */
	u32 heap;
};

struct pgbench {
	struct procarray array;
	struct bufpool pool;
	struct wal wal;
	struct table accounts;
	struct small_table tellers;
	struct small_table branches;
	u32 history; /* its first page */
	u64 write_chance;
};

static const struct param param_scale = {
	.name = "scale",
	.help = "size of the data, in units of 15 MB",
	.type = LWSCALE_PARAM_COUNT,
	.min = 1,
	.max = MAX_PAGES / PAGES_PER_SCALE,
	.initial = 100,
};

static const struct param param_shared_buffers = {
	.name = "shared-buffers",
	.help = "size of the pool, in pages of 8 kB that are not themselves stored",
	.type = LWSCALE_PARAM_BYTES,
	.min = (u64)MIN_PAGES * PAGE_BYTES,
	.max = (u64)MAX_PAGES * PAGE_BYTES,
	.initial = 8ULL << 30,
};

/* The same as other scenarios', but fitted to a server: see docs/simulator.md. */
static const struct param param_pgbench_think = {
	.name = "think",
	.help = "busy time for the rest of a transaction, with no lock held",
	.type = LWSCALE_PARAM_NS,
	.max = NSEC_PER_SEC,
	.initial = 107 * NSEC_PER_USEC,
};

static const struct param param_pgbench_io = {
	.name = "io",
	.help = "busy time to read a page in from the kernel's cache",
	.type = LWSCALE_PARAM_NS,
	.max = 100 * NSEC_PER_MSEC,
	.initial = 32 * NSEC_PER_USEC,
};

/* Its pages end just before @end. */
static struct small_table small_table(u32 rows, u32 end)
{
	u32 heap = end - DIV_ROUND_UP(rows, ROWS_PER_PAGE);

	return (struct small_table){ .rows = rows,
				     .root = heap - 1 -
					     DIV_ROUND_UP(rows, KEYS_PER_LEAF),
				     .heap = heap };
}

static int pgbench_plan(void *state, struct setup *setup)
{
	u32 buffers = setup_get(setup, &param_shared_buffers) / PAGE_BYTES;
	u32 scale = setup_get(setup, &param_scale);
	u32 pages = scale * PAGES_PER_SCALE;
	struct pgbench *bench = state;
	bool writes;
	int err;

	bench->write_chance = setup_write_chance(setup);
	bench->history = pages - HISTORY_PAGES;
	bench->branches = small_table(scale, bench->history);
	bench->tellers =
		small_table(scale * TELLERS_PER_SCALE, bench->branches.root);
	setup->least_ns = TRANSACTION_LEAST_NS;

	writes = bench->write_chance;
	err = procarray_plan(&bench->array, setup,
			     writes ? WRITE_SNAPSHOTS : READ_SNAPSHOTS);
	if (!err)
		err = bufpool_plan(&bench->pool, setup, pages, buffers,
				   writes ? WRITE_VISITS : MAX_LEVELS + 1);
	if (!err)
		err = wal_plan(&bench->wal, setup,
			       writes ? WRITE_PAGES + 1 : 0);
	return err ?: table_plan(&bench->accounts, setup, pages);
}

static int pgbench_init(void *state, struct setup *setup)
{
	struct pgbench *bench = state;

	procarray_init(&bench->array);
	return table_init(&bench->accounts, &bench->pool, setup);
}

static int take_snapshots(const struct pgbench *bench, struct worker *worker,
			  int count)
{
	int err = 0;

	while (count-- && !err)
		err = procarray_snapshot(&bench->array, worker);
	return err;
}

/* Sets @page to the account's. */
static int read_account(const struct pgbench *bench, struct worker *worker,
			u32 account, u32 *page)
{
	return table_descend(&bench->accounts, &bench->pool, worker, account, page) ?:
		       bufpool_visit(&bench->pool, worker, *page,
				     LWSCALE_SHARED);
}

static noinline int pgbench_select(const struct pgbench *bench,
				   struct worker *worker)
{
	u32 account = table_pick(&bench->accounts, worker), page;

	return take_snapshots(bench, worker, READ_SNAPSHOTS) ?:
		       read_account(bench, worker, account, &page);
}

/* A change is logged before its page is unlocked. */
static int change_page(const struct pgbench *bench, struct worker *worker,
		       u32 page)
{
	struct visit visit;
	int err, leaving;
	u64 end;

	err = bufpool_enter(&bench->pool, worker, page, LWSCALE_EXCLUSIVE,
			    &visit);
	if (err)
		return err;
	err = wal_insert(&bench->wal, worker, &end);
	leaving = bufpool_leave(&bench->pool, worker, &visit);
	return err ?: leaving;
}

/* An update finds its row as a query would, and then locks the page again. */
static int update_row(const struct pgbench *bench, struct worker *worker,
		      const struct small_table *table)
{
	u32 row = random_below(&worker->random, table->rows);
	u32 page = table->heap + row / ROWS_PER_PAGE;
	int err = bufpool_visit(&bench->pool, worker, table->root,
				LWSCALE_SHARED);

	if (!err && table->rows > KEYS_PER_LEAF)
		err = bufpool_visit(&bench->pool, worker,
				    table->root + 1 + row / KEYS_PER_LEAF,
				    LWSCALE_SHARED);
	if (!err)
		err = bufpool_visit(&bench->pool, worker, page, LWSCALE_SHARED);
	return err ?: change_page(bench, worker, page);
}

static noinline int pgbench_tpcb(const struct pgbench *bench,
				 struct worker *worker)
{
	u32 account = table_pick(&bench->accounts, worker), page;
	u32 history = bench->history + worker->index % HISTORY_PAGES;
	int err;
	u64 end;

	procarray_assign_xid(&bench->array, worker);
	err = take_snapshots(bench, worker, WRITE_SNAPSHOTS);
	if (!err)
		err = read_account(bench, worker, account, &page);
	if (!err)
		err = change_page(bench, worker, page);
	/* The script selects the balance that it has just updated. */
	if (!err)
		err = read_account(bench, worker, account, &page);
	if (!err)
		err = update_row(bench, worker, &bench->tellers);
	if (!err)
		err = update_row(bench, worker, &bench->branches);
	if (!err)
		err = change_page(bench, worker, history);
	if (!err)
		err = wal_insert(&bench->wal, worker, &end);
	return err ?: wal_flush(&bench->wal, worker, end);
}

static int pgbench_transaction(const void *state, struct worker *worker,
			       bool writes)
{
	const struct pgbench *bench = state;
	int err = writes ? pgbench_tpcb(bench, worker) :
			   pgbench_select(bench, worker);

	if (err && err != ABANDONED)
		return err;
	return procarray_end(&bench->array, worker) ?: err;
}

static int pgbench_run(const void *state, struct worker *worker, u32 count,
		       bool sample)
{
	const struct pgbench *bench = state;

	return run_transactions(pgbench_transaction, state, bench->write_chance,
				worker, count, sample);
}

static u64 pgbench_audit(const void *state)
{
	const struct pgbench *bench = state;

	return procarray_audit(&bench->array) + bufpool_audit(&bench->pool) +
	       wal_audit(&bench->wal);
}

static const struct param *const pgbench_params[] = {
	&param_writes,	  &param_scale,	  &param_shared_buffers,
	&param_zipf,	  BUFPOOL_PARAMS, &param_pgbench_io,
	PROCARRAY_PARAMS, WAL_PARAMS,	  &param_pgbench_think,
	COMMON_PARAMS,
};

static_assert(ARRAY_SIZE(pgbench_params) <= MAX_PARAMS);

static const struct class_info pgbench_classes[] = {
	PROCARRAY_CLASSES,
	BUFPOOL_CLASSES,
	WAL_CLASSES,
};

const struct scenario pgbench_scenario = {
	.name = "pgbench",
	.help = "pgbench's select-only script, or for a writer its TPC-B-like one",
	.params = pgbench_params,
	.nr_params = ARRAY_SIZE(pgbench_params),
	.classes = pgbench_classes,
	.nr_classes = ARRAY_SIZE(pgbench_classes),
	.counters = BIT_ULL(COUNT_WRITE_OPS) | BUFPOOL_COUNTERS,
	.state_size = sizeof(struct pgbench),
	.plan = pgbench_plan,
	.init = pgbench_init,
	.run = pgbench_run,
	.audit = pgbench_audit,
};
