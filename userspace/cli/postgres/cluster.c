// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/error.h"
#include "userspace/common/text.h"
#include "userspace/common/text_file.h"

/* They keep the cluster private and in its directory. */
#define OUR_SETTINGS                                                                               \
	"listen_addresses port unix_socket_directories unix_socket_permissions unix_socket_group " \
	"data_directory config_file hba_file ident_file external_pid_file logging_collector restart_after_crash"
#define POLL_MS 5
#define STOP_TIMEOUT_MS 600000
/* Beside the clients, for pgbench's first connection and the server's reserve. */
#define SPARE_CONNECTIONS 10

static char *check_setting(const char *setting)
{
	char *name = must(strndup(setting, strcspn(setting, "="))),
	     *error = NULL;

	for (char *c = name; *c; c++)
		*c = (char)(*c == '-' ? '_' : tolower((unsigned char)*c));
	if (!*name ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")] ||
	    !strchr(setting, '='))
		error = xasprintf(
			"--set '%s': expected NAME=VALUE, such as shared_buffers=1GB",
			setting);
	else if (lws_has_word(OUR_SETTINGS, ' ', name))
		error = xasprintf(
			"--set '%s': lwscale sets %s itself, to keep the cluster private",
			setting, name);
	free(name);
	return error;
}

/* As postgresql.conf allows, with spaces around the sign and quotes around the value. */
static char *tidy_setting(char *setting)
{
	char *name = strsep(&setting, "=");

	return setting ? xasprintf("%s=%s", lws_trim(name),
				   lws_unquote(setting)) :
			 must(strdup(name));
}

char *cluster_parse_settings(const char *text, struct names *settings)
{
	struct names items = names_split(text, ',');
	char *error = NULL;

	for (size_t i = 0; i < items.count && !error;) {
		struct names parts = {};
		char *joined, *setting;

		/* An item without a sign goes on with the value before it. */
		do {
			names_add(&parts, items.words[i++]);
		} while (i < items.count && !strchr(items.words[i], '='));
		joined = names_join(&parts, ",");
		setting = tidy_setting(joined);
		error = check_setting(setting);
		names_add(settings, setting);
		free(setting);
		free(joined);
		names_free(&parts);
	}
	names_free(&items);
	return error;
}

/* Every process that we start has the pipe open, so this outlasts them all, even after SIGKILL. */
static int start_cleaner(struct cluster *cluster)
{
	char number[16];
	char *const argv[] = {
		"setsid",
		"sh",
		"-c",
		"trap '' HUP INT TERM; read -r _ <\"/dev/fd/$1\"; rm -rf -- \"$0\"",
		cluster->directory,
		number,
		NULL
	};
	int ends[2], err;

	if (pipe2(ends, O_CLOEXEC))
		return lws_fail_errno(-errno, "make a pipe");
	snprintf(number, sizeof(number), "%d", ends[0]);
	err = process_start(&cluster->cleaner,
			    &(struct launch){ .argv = argv,
					      .directory = "/",
					      .keep_open = ends[0] });
	close(ends[0]);
	cluster->lifeline = ends[1];
	return err;
}

static int run_step(struct cluster *cluster, const char *what,
		    struct launch *launch)
{
	char *output = xasprintf("%s/output", cluster->directory);
	struct process process;
	int err;

	launch->output = output;
	launch->keep_open = cluster->lifeline;
	launch->death_signal = SIGKILL;
	err = process_start(&process, launch);
	if (!err) {
		process_end(&process, 0);
		err = process.status ? cluster_explain(cluster, what, output) :
				       0;
	}
	free(output);
	return err;
}

/* A server refuses to run as root, and root's cache is closed to others. */
static int hand_over_to_nobody(struct cluster *cluster)
{
	char *const argv[] = { "cp",
			       "-R",
			       "--preserve=mode",
			       cluster->server.directory,
			       cluster->installation,
			       NULL };

	cluster->user = getpwnam("nobody");
	if (!cluster->user)
		return lws_fail(
			-ENOENT,
			"PostgreSQL does not run as root, and there is no user nobody; run this as another user");
	if (chown(cluster->home, cluster->user->pw_uid,
		  cluster->user->pw_gid) ||
	    chmod(cluster->directory, 0711))
		return lws_fail_errno(-errno,
				      "give the cluster to the user nobody");
	return run_step(cluster, "copying the server",
			&(struct launch){ .argv = argv });
}

/* Makes the directories, if that is yet to be done. */
static int cluster_open(struct cluster *cluster)
{
	const char *base = getenv("TMPDIR");
	char *pattern;
	int err;

	if (cluster->directory)
		return 0;
	pattern = xasprintf("%s/lwscale-pg.XXXXXX",
			    base && *base ? base : "/tmp");
	cluster->directory = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
	err = cluster->directory ?
		      start_cleaner(cluster) :
		      lws_fail(-errno,
			       "cannot make %s: %m; point TMPDIR at a writable directory",
			       pattern);
	free(pattern);
	if (err || !cluster->directory)
		return err;
	cluster->home = xasprintf("%s/home", cluster->directory);
	cluster->installation =
		geteuid() ? must(strdup(cluster->server.directory)) :
			    xasprintf("%s/server", cluster->directory);
	if (mkdir(cluster->home, 0700))
		return lws_fail_errno(-errno, "make the cluster's directory");
	return geteuid() ? 0 : hand_over_to_nobody(cluster);
}

void cluster_close(struct cluster *cluster)
{
	process_end(&cluster->postmaster, SIGQUIT);
	if (cluster->lifeline)
		close(cluster->lifeline);
	process_end(&cluster->cleaner, 0);
	json_decref(cluster->databases);
	free(cluster->installation);
	free(cluster->home);
	free(cluster->directory);
	names_free(&cluster->settings);
	server_free(&cluster->server);
}

static int run_initdb(struct cluster *cluster)
{
	struct names argv = {},
		     environment = cluster_environment(cluster->installation);
	int err;

	names_addf(&argv, "%s/bin/initdb", cluster->installation);
	names_add_all(
		&argv,
		"--pgdata=data --username=postgres --auth=trust --no-locale --encoding=UTF8 --no-sync");
	err = run_step(cluster, "initdb",
		       &(struct launch){ .argv = names_terminated(&argv),
					 .environment =
						 names_terminated(&environment),
					 .directory = cluster->home,
					 .user = cluster->user });
	cluster->has_data = !err;
	names_free(&environment);
	names_free(&argv);
	return err;
}

/* Later ones override earlier ones. The disk is not what we measure. */
static struct names server_command(const struct cluster *cluster,
				   const struct server_start *start)
{
	uint32_t connections = cluster->max_clients + SPARE_CONNECTIONS;
	struct names argv = {};

	names_addf(&argv, "%s/bin/postgres", cluster->installation);
	names_add_all(
		&argv,
		"-D data --fsync=off --full_page_writes=off --log_line_prefix=");
	names_addf(&argv, "--shared_buffers=%" PRIu64 "MB",
		   start->shared_buffers >> 20);
	names_addf(&argv, "--max_connections=%u",
		   connections > 100 ? connections : 100);
	for (size_t i = 0; i < cluster->settings.count; i++)
		names_addf(&argv, "--%s", cluster->settings.words[i]);
	names_add_all(
		&argv,
		"--listen_addresses= --port=5432 --logging_collector=off --restart_after_crash=off");
	names_addf(&argv, "--unix_socket_directories=\"%s\"", cluster->home);
	return argv;
}

/* The last line of this file says so. */
static bool is_ready(const struct cluster *cluster)
{
	char *path = xasprintf("%s/data/postmaster.pid", cluster->home),
	     *text = lws_read_text(path);
	bool ready = text &&
		     strtol(text, NULL, 10) == cluster->postmaster.pid &&
		     strstr(text, "\nready");

	free(text);
	free(path);
	return ready;
}

static int start_postmaster(struct cluster *cluster,
			    const struct server_start *start)
{
	struct names argv = server_command(cluster, start),
		     environment = cluster_environment(cluster->installation);
	char *log = xasprintf("%s/log", cluster->directory);
	int err;

	names_addf(&environment, LOCK_VARIABLE "=%s", start->lock);
	if (start->control)
		names_addf(&environment, CONTROL_VARIABLE "=%s",
			   start->control);
	err = process_start(
		&cluster->postmaster,
		&(struct launch){
			.argv = names_terminated(&argv),
			.environment = names_terminated(&environment),
			.output = log,
			.directory = cluster->home,
			.user = cluster->user,
			.cpus = start->cpus,
			.nr_cpus = start->nr_cpus,
			.keep_open = cluster->lifeline,
			/* Its quickest exit that still frees its shared memory. */
			.death_signal = SIGQUIT,
		});
	free(log);
	names_free(&environment);
	names_free(&argv);
	return err;
}

int cluster_start(struct cluster *cluster, const struct server_start *start)
{
	int err = cluster_open(cluster);

	if (!err && !cluster->has_data)
		err = run_initdb(cluster);
	if (!err)
		err = start_postmaster(cluster, start);
	while (!err && !is_ready(cluster)) {
		if (process_wait(&cluster->postmaster, POLL_MS))
			err = cluster_explain(cluster, "starting the server",
					      NULL);
		else if (cluster->is_cancelled())
			err = -ECANCELED;
	}
	return err;
}

int cluster_stop(struct cluster *cluster, int err)
{
	uint64_t deadline = monotonic_ns() + STOP_TIMEOUT_MS * NS_PER_MS;
	struct process *postmaster = &cluster->postmaster;

	if (!err && postmaster->pid)
		kill(postmaster->pid, SIGINT);
	while (!err && !process_wait(postmaster, 100)) {
		if (cluster->is_cancelled())
			err = -ECANCELED;
		else if (monotonic_ns() > deadline)
			err = lws_fail(
				-ETIMEDOUT,
				"the server did not stop within 10 minutes");
	}
	process_end(postmaster, SIGQUIT);
	return err ?:
		       postmaster->status ?
		       cluster_explain(cluster, "stopping the server", NULL) :
		       0;
}
