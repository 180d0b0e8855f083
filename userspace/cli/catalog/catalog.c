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

const char *catalog_backend_name(unsigned int index)
{
	if (lwscale_backend_name(index))
		return lwscale_backend_name(index);
	return lwscale_backend_name(index - 1) ? POSTGRES_BACKEND : NULL;
}

int catalog_try_open(const char *backend, struct lwscale **handle)
{
	return strcmp(backend, POSTGRES_BACKEND) ?
		       lwscale_open(backend, handle) :
		       postgres_catalog_open(handle);
}

struct lwscale *catalog_open(const char *backend)
{
	struct lwscale *lws;

	if (catalog_try_open(backend, &lws) && lwscale_open("native", &lws))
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

/* Returns 1 if @backend has it, 0 if not, or else why it cannot be opened. */
static int has_entry(const char *backend, enum lwscale_table table,
		     const char *name)
{
	struct lwscale *lws;
	int found = catalog_try_open(backend, &lws) ?:
			    !!lwscale_find_entry(lws, table, 0, name);

	lwscale_close(lws);
	return found;
}

char *catalog_scenario(const struct lwscale *lws, const char *name,
		       const struct lwscale_describe **entry)
{
	*entry = lwscale_find_entry(lws, LWSCALE_TABLE_SCENARIOS, 0, name);
	if (*entry)
		return NULL;
	if (has_entry(POSTGRES_BACKEND, LWSCALE_TABLE_SCENARIOS, name) > 0)
		return xasprintf("the scenario '%s' needs --backend postgres",
				 name);
	if (has_entry("native", LWSCALE_TABLE_SCENARIOS, name) > 0)
		return xasprintf(
			"the scenario '%s' is a model of a server, and does not run inside one; use sql, or another back end",
			name);
	return choose_entry(lws, LWSCALE_TABLE_SCENARIOS, "scenario", name,
			    entry);
}

char *catalog_lock(const struct lwscale *lws, const char *backend,
		   const char *name, const struct lwscale_describe **entry)
{
	bool known = lwscale_find_entry(lws, LWSCALE_TABLE_LOCKS, 0, name);
	const char *other, *unasked = NULL;

	for (unsigned int i = 0; !known && (other = catalog_backend_name(i));
	     i++) {
		int found =
			strcmp(other, backend) ?
				has_entry(other, LWSCALE_TABLE_LOCKS, name) :
				0;

		if (found > 0)
			return xasprintf(
				"lock '%s' is not on the %s back end; it needs --backend %s",
				name, backend, other);
		if (found)
			unasked = other;
	}
	/* The kernel's own locks are named so. Any other name is just a mistake. */
	if (unasked && !strncmp(name, "k-", 2))
		notice("cannot ask the %s back end whether '%s' is one of its own",
		       unasked, name);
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
	if (*entry ? !lock_is_ours(*entry) :
		     has_entry("native", LWSCALE_TABLE_LOCKS, name) > 0)
		return xasprintf(
			"processes cannot share '%s'; use one of lwscale's own locks, such as lw-cas, or all",
			name);
	return choose_entry(lws, LWSCALE_TABLE_LOCKS, "lock", name, entry);
}
