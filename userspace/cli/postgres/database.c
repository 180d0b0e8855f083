// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/error.h"
#include "userspace/lib/cgroup.h"

#define MIB (1ULL << 20)
#define LEAST_BUFFERS (128 * MIB)
/* For each unit of scale: the tables, and as much again for the log and for sorting. */
#define DISK_A_UNIT (32 * MIB)

/* Left to itself, psql would silently roll back a transaction that @sql leaves open. */
static int run_sql(struct cluster *cluster, const char *what,
		   const char *database, const char *sql, char **output)
{
	static const char *const words[] = {
		"psql",	      "--no-psqlrc",	  "--quiet",
		"--no-align", "--tuples-only",	  "--set=ON_ERROR_STOP=1",
		"--file=-",   "--command=COMMIT", NULL
	};

	return client_run(cluster,
			  &(struct client){ .what = what,
					    .database = database,
					    .words = words,
					    .input = sql },
			  output);
}

static int make_tables(struct cluster *cluster, const char *database,
		       uint32_t scale)
{
	struct text option = text_printf("--scale=%u", scale);
	const char *const words[] = { "pgbench", "--initialize", "--quiet",
				      option.s, NULL };
	struct statvfs disk;

	if (!statvfs(cluster->directory, &disk) &&
	    scale * DISK_A_UNIT > disk.f_bavail * disk.f_frsize)
		return lws_fail(
			-ENOSPC,
			"scale %u needs %llu MiB, and %s has %llu free; lower --scale, or point TMPDIR at a larger disk",
			scale, scale * DISK_A_UNIT / MIB, cluster->directory,
			disk.f_bavail * disk.f_frsize / MIB);
	return client_run(cluster,
			  &(struct client){ .what = "pgbench --initialize",
					    .database = database,
					    .words = words },
			  NULL);
}

/* Stores its size. Left to itself, the server would vacuum and analyze during some run. */
static int fill(struct cluster *cluster, const char *name, uint32_t scale,
		const char *init_name, const char *init, uint64_t *bytes)
{
	char *create =
		     xasprintf("DROP DATABASE IF EXISTS %s; CREATE DATABASE %s;",
			       name, name),
	     *size = NULL;
	int err = run_sql(cluster, "creating the database", "postgres", create,
			  NULL);

	if (!err && scale)
		err = make_tables(cluster, name, scale);
	if (!err && init)
		err = run_sql(cluster, init_name, name, init, NULL);
	if (!err)
		err = run_sql(
			cluster, "vacuuming the database", name,
			"SET client_min_messages = error; VACUUM ANALYZE; CREATE SCHEMA lwscale;"
			"CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA lwscale;"
			"SELECT pg_database_size(current_database());",
			&size);
	*bytes = size ? strtoull(size, NULL, 10) : 0;
	free(size);
	free(create);
	return err;
}

static uint64_t buffers_for(uint64_t bytes)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) *
			  sysconf(_SC_PAGESIZE),
		 left = lws_cgroup_memory_left();
	uint64_t most = (memory < left ? memory : left) / 4,
		 wanted = LEAST_BUFFERS + bytes + bytes / 4;

	return wanted < most	    ? wanted :
	       most > LEAST_BUFFERS ? most :
				      LEAST_BUFFERS;
}

/* Or the disk would still be busy with it during the first runs. */
static void flush(const struct cluster *cluster)
{
	FILE *directory = fopen(cluster->directory, "re");

	if (directory) {
		syncfs(fileno(directory));
		fclose(directory);
	}
}

int database_find(struct cluster *cluster, uint32_t scale,
		  const char *init_name, const char *init,
		  struct database *database)
{
	const struct server_start start = { .lock = STOCK_LOCK,
					    .shared_buffers = LEAST_BUFFERS };
	uint64_t hash = scale, bytes = 0;
	int err;

	if (init)
		hash_bytes(&hash, init, strlen(init));
	database->name = text_printf("lwscale_%" PRIx64, hash);
	cluster->databases = cluster->databases ?: json_object();
	database->shared_buffers = json_integer_value(
		json_object_get(cluster->databases, database->name.s));
	if (database->shared_buffers)
		return 0;

	if (isatty(STDERR_FILENO))
		status_line("making the database");
	err = cluster_start(cluster, &start) ?:
		      fill(cluster, database->name.s, scale, init_name, init,
			   &bytes);
	err = cluster_stop(cluster, err);
	if (err)
		return err;
	flush(cluster);
	database->shared_buffers = buffers_for(bytes);
	put(cluster->databases, database->name.s,
	    json_count(database->shared_buffers));
	return 0;
}

/* The smallest relations first, while they fit. The user may have put the extension anywhere. */
int database_prewarm(struct cluster *cluster, const struct database *database)
{
	return run_sql(
		cluster, "reading the database in", database->name.s,
		"SELECT extnamespace::regnamespace AS home FROM pg_extension WHERE extname = 'pg_prewarm' \\gset\n"
		"SELECT count(:home.pg_prewarm(oid)) FROM ("
		"  SELECT oid, sum(pg_relation_size(oid)) OVER (ORDER BY pg_relation_size(oid), oid) AS bytes"
		"  FROM pg_class WHERE relkind IN ('r', 'i', 'm', 't') AND relpersistence <> 't') AS relations "
		"WHERE bytes <= pg_size_bytes(current_setting('shared_buffers'));",
		NULL);
}
