/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A real PostgreSQL: building one with our layer, a private cluster of it, and a run there. */
#ifndef LWSCALE_CLI_POSTGRES_POSTGRES_H
#define LWSCALE_CLI_POSTGRES_POSTGRES_H

#include <pwd.h>
#include <sys/types.h>

#include "userspace/cli/catalog/catalog.h"
#include "userspace/cli/trace/trace.h"

/* Calls that return an int fail with a negative errno, and leave the cause in lwscale_error(). */

/* process.c: the programs that we start. None outlives us. */

struct launch {
	char *const *argv; /* the first is looked for on the PATH */
	char *const *environment; /* NULL for our own */
	const char *input; /* text for its standard input; NULL for none */
	const char *output; /* a file for both streams; NULL for our own */
	const char *directory; /* NULL for our own */
	const struct passwd *user; /* likewise */
	const uint32_t *cpus; /* to which it is confined, if there are any */
	uint32_t nr_cpus;
	int keep_open; /* a descriptor that it inherits, if above 2 */
	int death_signal; /* sent to it when we die; 0 to leave it in our process group instead */
};

/* Zeroed, it is one that has ended. */
struct process {
	pid_t pid;
	int pidfd;
	int status; /* as from waitpid() */
};

int process_start(struct process *process, const struct launch *launch);
/* Returns whether it has ended. A signal cuts the wait short. */
bool process_wait(struct process *process, int timeout_ms);
/* Sends @signal, unless that is 0, and waits for as long as it takes. */
void process_end(struct process *process, int signal);

/* server.c: the servers that build-postgres has made. */

struct server {
	char *directory;
	char *version;
};

/* The caller frees. */
char *server_cache(void);
/* What identifies the sources of the layer that this program carries. */
struct text server_layer(void);
/* @directory is NULL for the last that was built. */
char *server_find(struct server *server, const char *directory);
void server_free(struct server *server);

/* cluster.c: a cluster in a temporary directory, which goes however we end. */

/* Starts out zeroed, and then with the first four set. */
struct cluster {
	struct server server;
	struct names settings; /* the user's, as NAME=VALUE */
	uint32_t max_clients;
	/* Polled during every wait, which then fails with -ECANCELED. */
	bool (*is_cancelled)(void);

	char *directory; /* ours */
	char *home; /* the server's: its data, its socket and what it writes for us */
	char *installation; /* that the server's user can read */
	struct passwd *user; /* NULL unless we are root */
	int lifeline; /* a pipe; once no process has it open, the cleaner removes @directory */
	struct process cleaner;
	struct process postmaster;
	bool has_data;
	unsigned int runs; /* so that no old report passes for a new one */
	json_t *databases; /* for database.c */
};

/* How the server is to run. */
struct server_start {
	const char *lock; /* as for LOCK_VARIABLE */
	const char *control; /* a path, or NULL */
	uint64_t shared_buffers; /* in bytes */
	const uint32_t *cpus;
	uint32_t nr_cpus;
};

/* Splits "a=1,b=x,y" into its settings. */
char *cluster_parse_settings(const char *text, struct names *settings);
/* Makes the cluster first, if that is yet to be done. */
int cluster_start(struct cluster *cluster, const struct server_start *start);
/* After an @err, at once. Returns that, or else whether the server ended well. */
int cluster_stop(struct cluster *cluster, int err);
void cluster_close(struct cluster *cluster);

/* client.c: psql and pgbench, which run as we do. */

struct client {
	const char *what; /* for messages */
	const char *database;
	const char *const *words; /* the program's name, and its arguments */
	const char *input;
	const uint32_t *cpus;
	uint32_t nr_cpus;
	struct process process;
};

/* None of the user's PG* variables may lead a program elsewhere. */
struct names cluster_environment(const char *installation);
int client_start(struct cluster *cluster, struct client *client);
/* Waits until it has ended. Stores its output, for the caller to free, unless @output is NULL. */
int client_finish(struct cluster *cluster, struct client *client,
		  char **output);
int client_run(struct cluster *cluster, struct client *client, char **output);
/* Sets lwscale_error() to what the server's log or else the file @output says went wrong. */
int cluster_explain(const struct cluster *cluster, const char *what,
		    const char *output);

/* database.c: a database for each scale and file of SQL. */

struct database {
	struct text name;
	uint64_t shared_buffers; /* enough for it, if the machine has that */
};

/* With the server stopped. @init is the text of the file @init_name, or NULL. */
int database_find(struct cluster *cluster, uint32_t scale,
		  const char *init_name, const char *init,
		  struct database *database);
/* Reads it into the shared buffers. */
int database_prewarm(struct cluster *cluster, const struct database *database);

/* run.c: one run, in a server that is started for it. */

struct server_run {
	const struct lwscale_spec *spec;
	const struct lwscale *catalog;
	/* For sql: */
	const char *script_name;
	const char *script; /* NULL for one of pgbench's own */
	const char *init_name;
	const char *init;
	uint32_t scale;
	const char *protocol;
	uint64_t rate;
	uint32_t sample; /* transactions to record; 0 for none */
	bool sparing; /* or fewer, if so many would slow the server */

	/* What comes of it. The caller frees these, even after a failure. */
	struct lwscale_record *records;
	size_t nr_records;
	struct names classes; /* that sql's records refer to */
	struct recording recording;
};

int server_run(struct cluster *cluster, struct server_run *run);

/* reports.c: fills in @run from what its backends wrote. pgbench counted so many @transactions. */
int reports_read(struct server_run *run, const char *control,
		 uint64_t transactions);
/* For the run as a whole: a figure, or with @bucket.high one bucket of a histogram. */
void reports_add(struct server_run *run, const char *counter,
		 struct bucket bucket);

/* latency.c: pgbench's own rate, and its log of how long each pass through the script took. */

void latency_add_options(struct names *words, const struct cluster *cluster,
			 const struct server_run *run, uint32_t threads);
/* Removes the logs, and without an @err adds them to @run, whose measured time began at @from. */
int latency_read_logs(const struct cluster *cluster, struct server_run *run,
		      uint32_t threads, uint64_t from, int err);

#endif
