// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/catalog/catalog.h"

const char *const isolation_names[] = {
	[LWSCALE_ISOLATION_NONE] = "none",
	[LWSCALE_ISOLATION_COOPERATIVE] = "cooperative",
	[LWSCALE_ISOLATION_PREEMPT] = "preempt",
	[LWSCALE_ISOLATION_IRQ] = "irq",
};

const char *const mode_names[] = {
	[LWSCALE_SHARED] = "shared",
	[LWSCALE_EXCLUSIVE] = "exclusive",
};

const struct lwscale_describe *next_entry(const struct lwscale *lws,
					  const struct lwscale_describe *entry)
{
	return lwscale_get_entry(lws, entry->table, entry->scenario,
				 entry->index + 1);
}

struct names catalog_backends(void)
{
	struct names names = {};

	for (unsigned int i = 0; lwscale_backend_name(i); i++)
		names_add(&names, lwscale_backend_name(i));
	return names;
}

struct names catalog_names(const struct lwscale *lws, enum lwscale_table table,
			   unsigned int scenario)
{
	const struct lwscale_describe *entry;
	struct names names = {};

	for (entry = lwscale_get_entry(lws, table, scenario, 0); entry;
	     entry = next_entry(lws, entry))
		names_add(&names, entry->name);
	return names;
}

struct lwscale *catalog_open_native(void)
{
	struct lwscale *lws;

	if (lwscale_open("native", &lws))
		die(STATUS_FAILED, "%s", lwscale_error());
	return lws;
}

const struct lwscale *catalog_native(void)
{
	static struct lwscale *lws;

	if (!lws)
		lws = catalog_open_native();
	return lws;
}

static const struct lwscale_describe *choose_entry(const struct lwscale *lws,
						   enum lwscale_table table,
						   const char *what,
						   const char *name)
{
	struct names names = catalog_names(lws, table, 0);
	unsigned int index = names_choose(&names, what, name);

	names_free(&names);
	return lwscale_get_entry(lws, table, 0, index);
}

const struct lwscale_describe *catalog_scenario(const struct lwscale *lws,
						const char *name)
{
	param_use_locks(lws);
	return choose_entry(lws, LWSCALE_TABLE_SCENARIOS, "scenario", name);
}

static void look_elsewhere(const char *backend, const char *lock)
{
	for (unsigned int i = 0; lwscale_backend_name(i); i++) {
		const char *other = lwscale_backend_name(i);
		struct lwscale *lws;

		if (!strcmp(other, backend))
			continue;
		if (lwscale_open(other, &lws)) {
			notice("cannot ask the %s back end whether '%s' is one of its own",
			       other, lock);
			continue;
		}
		if (lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, lock))
			die(STATUS_USAGE,
			    "lock '%s' is not on the %s back end; it needs --backend %s",
			    lock, backend, other);
		lwscale_close(lws);
	}
}

const struct lwscale_describe *
catalog_lock(const struct lwscale *lws, const char *backend, const char *name)
{
	if (!lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, name))
		look_elsewhere(backend, name);
	return choose_entry(lws, LWSCALE_TABLE_LOCKS, "lock", name);
}

bool lock_is_ours(const struct lwscale_describe *lock)
{
	return lock->flags & LWSCALE_LOCK_EXCLUDES &&
	       !(lock->flags & LWSCALE_LOCK_RIVAL);
}

const struct lwscale_describe *catalog_our_lock(const struct lwscale *lws,
						const char *name)
{
	const struct lwscale_describe *lock;

	lock = lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, name);
	if (!lock)
		lock = lwscale_find_entry(catalog_native(), LWSCALE_TABLE_LOCKS,
					  0, name);
	if (lock && !lock_is_ours(lock))
		die(STATUS_USAGE,
		    "processes cannot share '%s'; use one of lwscale's own locks, such as lw-cas, or all",
		    name);
	return choose_entry(lws, LWSCALE_TABLE_LOCKS, "lock", name);
}
