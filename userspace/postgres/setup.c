// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Choosing the server's lock as it starts, and giving each process its waiter. */
#include "userspace/postgres/layer.h"

struct layer layer;

static struct lock_domain *domain;
static struct lock_ctx own_ctx;

void *layer_map(size_t bytes)
{
	struct host_pages pages;

	if (host_map(&pages, bytes, LWSCALE_CPU_ANY))
		elog(FATAL, "lwscale: out of memory");
	return pages.base;
}

void layer_stop_counting(void)
{
	static struct lock_stats unread[1][NR_MODES];

	layer.me = &own_ctx;
	layer.stats = unread;
	layer.last_class = 0;
	layer.counts_acquisitions = 1;
	stat_init(&own_ctx, unread[0]);
	observer_start(false, false);
}

static enum lock_id find_lock(const char *name)
{
	int id = lock_find(name);

	if (id < 0 || id >= NR_OUR_LOCKS ||
	    !(lock_kinds[id]->flags & LWSCALE_LOCK_LWLOCK) ||
	    lock_kinds[id]->size > SERVER_LOCK_BYTES ||
	    lock_kinds[id]->size_per_thread)
		elog(FATAL,
		     "lwscale: " LOCK_VARIABLE
		     ": '%s' cannot be the server's LWLock; 'lwscale list' shows which can",
		     name);
	return id;
}

static void set_tunable(struct lock_tunables *tunables, enum lock_id id,
			char *setting)
{
	const struct lock_kind *kind = lock_kinds[id];
	const char *name = strsep(&setting, "=");
	int index = lock_find_tunable(kind, name);
	char *end = NULL;
	u64 value = setting && *setting ? strtoull(setting, &end, 10) : 0;

	if (index < 0 || !end || *end || value < kind->tunables[index].min ||
	    value > kind->tunables[index].max)
		elog(FATAL,
		     "lwscale: " LOCK_VARIABLE
		     ": %s has no tunable '%s', or none that takes this value",
		     kind->name, name);
	tunables->values[id][index] = value;
}

static void choose_lock(struct lock_tunables *tunables)
{
	char *words = pstrdup(getenv(LOCK_VARIABLE) ?: STOCK_LOCK);
	const char *name = strsep(&words, " ");
	enum lock_id id;

	lock_tunables_init(tunables);
	layer.is_stock = !strcmp(name, STOCK_LOCK);
	layer.calls = stock_calls;
	if (layer.is_stock)
		return;
	id = find_lock(name);
	while (words)
		set_tunable(tunables, id, strsep(&words, " "));
	layer.calls = our_calls(id);
}

static void become_waiter(u32 index)
{
	own_ctx = (struct lock_ctx){};
	lock_ctx_init(&own_ctx, domain, index, MyProcPid);
	layer_stop_counting();
}

/* A waiter for each PGPROC, and a last for processes without one, which never wait. */
static void create_domain(const struct lock_tunables *tunables)
{
	u32 size = MaxBackends + NUM_AUXILIARY_PROCS + 1;

	if (size > U16_MAX)
		elog(FATAL, "lwscale: a server may have at most %d processes",
		     U16_MAX - 1);
	domain = layer_map(sizeof(*domain));
	domain_init(domain, layer_map(domain_bytes(size)), size, false,
		    tunables);
	become_waiter(size - 1);
}

/* The names of extensions' tranches follow their locks, which follow the fixed ones. */
static size_t count_main_locks(void)
{
	if (!NamedLWLockTrancheRequests)
		return NUM_FIXED_LWLOCKS;
	return (LWLockPadded *)NamedLWLockTrancheArray - MainLWLockArray;
}

/* The server calls this before it makes any other LWLock, and again after a crash. */
void CreateLWLocks(void)
{
	struct lock_tunables tunables = {};

	stamps_init();
	choose_lock(&tunables);
	create_domain(&tunables);
	stock_CreateLWLocks();
	classes_init(MainLWLockArray, count_main_locks());
	/* It has initialized these without passing through us. */
	for (size_t i = 0; i < count_main_locks(); i++)
		LWLockInitialize(&MainLWLockArray[i].lock,
				 MainLWLockArray[i].lock.tranche);
	clients_init(&tunables);
}

void InitLWLockAccess(void)
{
	stock_InitLWLockAccess();
	become_waiter(MyProcNumber);
}
