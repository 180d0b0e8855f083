// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * What the postgres back end offers. A server runs our code as native has it, so this
 * answers with native's locks, counters and micro, and adds what only a server has.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/lib/internal.h"
#include "userspace/postgres/control.h"

enum {
	MICRO,
	SQL,
};

static const struct lwscale_describe stock = {
	.name = STOCK_LOCK,
	.help = "the server's own LWLock; its waits are its sleeps",
	.flags = LWSCALE_LOCK_EXCLUDES | LWSCALE_LOCK_SHARED |
		 LWSCALE_LOCK_LWLOCK | LWSCALE_LOCK_RIVAL,
	.size = 16,
};

static const struct lwscale_describe sql = {
	.name = "sql",
	.help = "pgbench on a real server, with a client for each worker; only on postgres",
};

static const struct lwscale_describe sql_params[] = {
	{
		.name = "script",
		.help = "what each client runs: one of pgbench's own scripts, or a file",
		.type = LWSCALE_PARAM_DATA,
		.max = 1,
		.initial = 1,
		.choices = "select-only|tpcb|FILE",
	},
	{
		.name = "init",
		.help = "SQL to run once, after pgbench has made its tables",
		.type = LWSCALE_PARAM_DATA,
		.max = 1,
		.choices = "FILE",
	},
	{
		.name = "scale",
		.help = "of pgbench's tables, which take 16 MB a unit; 0 makes none",
		.type = LWSCALE_PARAM_COUNT,
		.max = 100000,
		.initial = 10,
	},
	{
		.name = "protocol",
		.help = "how clients send their statements",
		.type = LWSCALE_PARAM_CHOICE,
		.max = 2,
		.choices = SQL_PROTOCOLS,
	},
	{
		.name = "rate",
		.help = "scripts a second that pgbench starts at random times, "
			"such as 2k or 50% of saturation; 0 runs them back to back",
		.type = LWSCALE_PARAM_RATE,
		.max = 100000000,
	},
};

char *postgres_refusal(const struct lwscale_describe *lock)
{
	if (!strcmp(lock->name, STOCK_LOCK))
		return NULL;
	if (!(lock->flags & LWSCALE_LOCK_LWLOCK))
		return xasprintf(
			"%s cannot be a server's LWLock, since it has no shared mode and no variable; use one of the lw-* locks",
			lock->name);
	if (lock->size > SERVER_LOCK_BYTES)
		return xasprintf(
			"%s does not fit in a server's LWLock: it needs %u bytes, and %d are free beside the tranche",
			lock->name, lock->size, SERVER_LOCK_BYTES);
	return NULL;
}

/* Ours come first, and stock takes the place of the first that is not. */
static const struct lwscale_describe *find_lock(const struct lwscale *native,
						unsigned int index)
{
	for_each_entry(lock, native, LWSCALE_TABLE_LOCKS, 0) {
		if (lock->index == index)
			return lock_is_ours(lock) ? lock : &stock;
		if (!lock_is_ours(lock))
			break;
	}
	return NULL;
}

static const struct lwscale_describe *
find_entry(const struct lwscale *native, const struct lwscale_describe *wanted)
{
	const struct lwscale_describe *micro =
		lwscale_find_entry(native, LWSCALE_TABLE_SCENARIOS, 0, "micro");
	unsigned int index = wanted->index;

	switch (wanted->table) {
	case LWSCALE_TABLE_LOCKS:
		return find_lock(native, index);
	case LWSCALE_TABLE_SCENARIOS:
		return index == MICRO ? micro : index == SQL ? &sql : NULL;
	case LWSCALE_TABLE_PARAMS:
	case LWSCALE_TABLE_CLASSES:
		if (wanted->scenario == MICRO)
			return lwscale_get_entry(native, wanted->table,
						 micro->index, index);
		return wanted->table == LWSCALE_TABLE_PARAMS &&
				       index < ARRAY_SIZE(sql_params) ?
			       &sql_params[index] :
			       NULL;
	default:
		return lwscale_get_entry(native, wanted->table,
					 wanted->scenario, index);
	}
}

static int describe(const struct lwscale *native,
		    struct lwscale_describe *entry)
{
	const struct lwscale_describe wanted = *entry,
				      *found = find_entry(native, entry);

	if (!found)
		return -ENOENT;
	*entry = *found;
	entry->table = wanted.table;
	entry->index = wanted.index;
	entry->scenario = wanted.scenario;
	return 0;
}

static int check(struct lwscale *native, struct lwscale_create *request)
{
	const struct lwscale_describe *lock =
		lwscale_find_entry(native, LWSCALE_TABLE_LOCKS, 0,
				   request->lock);
	char *refusal = lock ? postgres_refusal(lock) : NULL;
	struct lwscale_create stand_in = *request;
	int err;

	if (refusal) {
		snprintf(request->error, sizeof(request->error), "%s", refusal);
		free(refusal);
		return -EOPNOTSUPP;
	}
	if (!strcmp(request->scenario, sql.name))
		return 0;
	if (!lock)
		strcpy(stand_in.lock, "lw-cas");
	err = lws_command(native, LWSCALE_IOC_CREATE, &stand_in);
	request->memory = stand_in.memory;
	memcpy(request->error, stand_in.error, sizeof(request->error));
	return err;
}

/* Runs are the command's own work, and never come here. */
static int command(void *native, unsigned int cmd, void *arg)
{
	if (cmd == LWSCALE_IOC_INFO)
		return lws_command(native, cmd, arg);
	if (cmd == LWSCALE_IOC_DESCRIBE)
		return describe(native, arg);
	return cmd == LWSCALE_IOC_CREATE ? check(native, arg) : -ENOTTY;
}

static int open_native(void **file)
{
	return lwscale_open("native", (struct lwscale **)file);
}

static void close_native(void *file)
{
	lwscale_close(file);
}

int postgres_catalog_open(struct lwscale **handle)
{
	static const struct lwscale_backend backend = {
		.open = open_native,
		.command = command,
		.close = close_native,
	};

	return lws_open(&backend, handle);
}
