// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/error.h"
#include "userspace/common/text.h"

/* Of a log or an output. What went wrong first is what counts. */
#define MOST_READ (16 << 20)
#define POLL_MS 100

struct names cluster_environment(const char *installation)
{
	const char *libraries = getenv("LD_LIBRARY_PATH") ?: "";
	struct names environment = {};

	names_addf(&environment, "PATH=%s", getenv("PATH") ?: "/usr/bin:/bin");
	names_addf(&environment, "LD_LIBRARY_PATH=%s/lib%s%s", installation,
		   *libraries ? ":" : "", libraries);
	return environment;
}

static char *read_output(const char *path)
{
	size_t size;

	return lws_read_file(path, MOST_READ, &size) ?: must(strdup(""));
}

/* From the first line that has one of the @marks, with any details after it; or NULL. */
static char *find_complaint(const char *text, const char *const *marks)
{
	const char *first = NULL, *end;

	for (; *marks; marks++) {
		const char *found = strstr(text, *marks);

		if (found && (!first || found < first))
			first = found;
	}
	if (!first)
		return NULL;
	while (first > text && first[-1] != '\n')
		first--;
	end = strchrnul(first, '\n');
	for (const char *next; *end; end = next) {
		next = strchrnul(end + 1, '\n');
		if (!memmem(end, next - end, "DETAIL:", 7) &&
		    !memmem(end, next - end, "HINT:", 5))
			break;
	}
	return must(strndup(first, end - first));
}

int cluster_explain(const struct cluster *cluster, const char *what,
		    const char *output)
{
	static const char *const crashes[] = {
		"PANIC:", "was terminated by signal", "FATAL:  lwscale:", NULL
	};
	static const char *const errors[] = { "FATAL:", "ERROR:", "error:",
					      "cp: ", NULL };
	char *path = xasprintf("%s/log", cluster->directory),
	     *log = read_output(path);
	char *text = read_output(output ?: path);
	char *complaint = find_complaint(log, crashes) ?:
				  find_complaint(text, errors);
	int err = lws_fail(-EIO, "%s failed: %s", what,
			   complaint	 ?:
				   *text ? text :
					   "it gave no reason");

	free(complaint);
	free(text);
	free(log);
	free(path);
	return err;
}

int client_start(struct cluster *cluster, struct client *client)
{
	struct names argv = {}, environment = cluster_environment(
					cluster->server.directory);
	char *output = xasprintf("%s/output", cluster->directory);
	int err;

	names_addf(&environment, "PGHOST=%s", cluster->home);
	names_addf(&environment, "PGDATABASE=%s", client->database);
	names_add_all(&environment,
		      "PGPORT=5432 PGUSER=postgres PGCLIENTENCODING=UTF8");
	names_addf(&argv, "%s/bin/%s", cluster->server.directory,
		   client->words[0]);
	for (const char *const *word = client->words + 1; *word; word++)
		names_add(&argv, *word);
	err = process_start(&client->process,
			    &(struct launch){
				    .argv = names_terminated(&argv),
				    .environment =
					    names_terminated(&environment),
				    .input = client->input,
				    .output = output,
				    .cpus = client->cpus,
				    .nr_cpus = client->nr_cpus,
				    .keep_open = cluster->lifeline,
				    .death_signal = SIGKILL,
			    });
	free(output);
	names_free(&environment);
	names_free(&argv);
	return err;
}

int client_finish(struct cluster *cluster, struct client *client, char **output)
{
	char *path;
	int err = 0;

	while (!process_wait(&client->process, POLL_MS)) {
		if (cluster->is_cancelled()) {
			process_end(&client->process, SIGKILL);
			return -ECANCELED;
		}
	}
	path = xasprintf("%s/output", cluster->directory);
	if (client->process.status)
		err = cluster_explain(cluster, client->what, path);
	else if (output)
		*output = read_output(path);
	free(path);
	return err;
}

int client_run(struct cluster *cluster, struct client *client, char **output)
{
	return client_start(cluster, client) ?:
		       client_finish(cluster, client, output);
}
