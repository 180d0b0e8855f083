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

struct names catalog_names(const struct lwscale *lws, enum lwscale_table table,
			   unsigned int owner)
{
	struct names names = {};

	for_each_entry(entry, lws, table, owner)
		names_add(&names, entry->name);
	return names;
}

void catalog_add_tunables(const struct lwscale *lws, struct names *names)
{
	for_each_entry(lock, lws, LWSCALE_TABLE_LOCKS, 0)
		for_each_entry(tunable, lws, LWSCALE_TABLE_TUNABLES,
			       lock->index)
			names_add_once(names, tunable->name);
}

struct lwscale *catalog_open(const char *backend)
{
	struct lwscale *lws;

	if (lwscale_open(backend, &lws) && lwscale_open("native", &lws))
		die(STATUS_FAILED, "%s", lwscale_error());
	return lws;
}

static char *choose_entry(const struct lwscale *lws, enum lwscale_table table,
			  const char *what, const char *name,
			  const struct lwscale_describe **entry)
{
	struct names names = catalog_names(lws, table, 0);
	char *error = names_choose(&names, what, name, NULL);

	*entry = lwscale_find_entry(lws, table, 0, name);
	names_free(&names);
	return error;
}

char *catalog_scenario(const struct lwscale *lws, const char *name,
		       const struct lwscale_describe **entry)
{
	return choose_entry(lws, LWSCALE_TABLE_SCENARIOS, "scenario", name,
			    entry);
}

/* Returns 1 if @backend has it, 0 if not, or else why it cannot be opened. */
static int has_lock(const char *backend, const char *name)
{
	struct lwscale *lws;
	int found =
		lwscale_open(backend, &lws) ?:
			!!lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, name);

	lwscale_close(lws);
	return found;
}

char *catalog_lock(const struct lwscale *lws, const char *backend,
		   const char *name, const struct lwscale_describe **entry)
{
	bool known = lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, name);
	const char *other;

	for (unsigned int i = 0; !known && (other = lwscale_backend_name(i));
	     i++) {
		int found = strcmp(other, backend) ? has_lock(other, name) : 0;

		if (found > 0)
			return xasprintf(
				"lock '%s' is not on the %s back end; it needs --backend %s",
				name, backend, other);
		if (found)
			notice("cannot ask the %s back end whether '%s' is one of its own",
			       other, name);
	}
	return choose_entry(lws, LWSCALE_TABLE_LOCKS, "lock", name, entry);
}

bool lock_is_ours(const struct lwscale_describe *lock)
{
	return lock->flags & LWSCALE_LOCK_EXCLUDES &&
	       !(lock->flags & LWSCALE_LOCK_RIVAL);
}

char *catalog_our_lock(const struct lwscale *lws, const char *name,
		       const struct lwscale_describe **entry)
{
	*entry = lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, name);
	if (*entry ? !lock_is_ours(*entry) : has_lock("native", name) > 0)
		return xasprintf(
			"processes cannot share '%s'; use one of lwscale's own locks, such as lw-cas, or all",
			name);
	return choose_entry(lws, LWSCALE_TABLE_LOCKS, "lock", name, entry);
}
