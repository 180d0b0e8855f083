// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/trace/trace.h"
#include "userspace/common/embedded.h"
#include "userspace/common/text.h"

#define MAX_BYTES ((size_t)LWSCALE_TRACE_MAX_MIB << 20)

static const struct embedded_file *find_shipped(const char *name)
{
	for (const struct embedded_file *trace = shipped_traces; trace->name;
	     trace++)
		if (!strcmp(trace->name, name))
			return trace;
	return NULL;
}

/* A string need not be aligned as a trace must be. */
static struct lwscale_data copy_of(const struct embedded_file *trace)
{
	return (struct lwscale_data){ memcpy(xcalloc(trace->size, 1),
					     trace->text, trace->size),
				      trace->size };
}

bool trace_is_shipped(const char *name)
{
	return find_shipped(name);
}

static bool starts_with_magic(const char *bytes, size_t size)
{
	return size >= strlen(LWSCALE_TRACE_MAGIC) &&
	       !memcmp(bytes, LWSCALE_TRACE_MAGIC, strlen(LWSCALE_TRACE_MAGIC));
}

/* To look into a pipe would take from it. */
bool trace_has_magic(const char *path)
{
	struct stat file;
	size_t size = 0;
	char *start;
	bool found;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	start = lws_read_file(path, strlen(LWSCALE_TRACE_MAGIC), &size);
	found = start && starts_with_magic(start, size);
	free(start);
	return found;
}

/* The model is the back end that is there on every machine, and in every guest. */
char *trace_refusal(const struct lwscale_data *data)
{
	const struct lwscale_arg args[] = { { "trace", (uintptr_t)data },
					    { "sleeps", 0 } };
	const struct lwscale_spec spec = {
		.size = sizeof(spec),
		.scenario = "replay",
		.lock = "lw-cas",
		.args = args,
		.nr_args = ARRAY_SIZE(args),
		.workers = 1,
		.duration_ns = 1,
	};
	struct lwscale *lws;
	char *error = NULL;

	if (lwscale_open("sim", &lws) || lwscale_check(lws, &spec))
		error = must(strdup(lwscale_error()));
	lwscale_close(lws);
	return error;
}

static char *refuse_name(const char *name)
{
	struct names names = {};
	char *error;

	for (const struct embedded_file *trace = shipped_traces; trace->name;
	     trace++)
		names_add(&names, trace->name);
	error = names_choose(&names, "trace", name, NULL);
	names_free(&names);
	return error;
}

char *trace_load(const char *name, struct lwscale_data *data)
{
	const struct embedded_file *shipped = find_shipped(name);
	char *cause, *error;

	if (shipped) {
		if (!access(name, F_OK))
			notice("using the shipped trace '%s'; for the file, write ./%s",
			       name, name);
		*data = copy_of(shipped);
		return NULL;
	}
	data->bytes = lws_read_file(name, MAX_BYTES + 1, &data->size);
	if (!data->bytes)
		return errno == ENOENT && !strpbrk(name, "./") ?
			       refuse_name(name) :
			       xasprintf("cannot read %s: %m", name);
	cause = trace_refusal(data);
	if (!cause)
		return NULL;
	error = xasprintf("%s: %s", name, cause);
	free(cause);
	free((void *)data->bytes);
	data->bytes = NULL;
	return error;
}

json_t *shipped_traces_json(void)
{
	json_t *list = json_array();

	for (const struct embedded_file *trace = shipped_traces; trace->name;
	     trace++) {
		struct lwscale_data data = copy_of(trace);
		json_t *summary = trace_summary(trace->name, data.bytes);

		append(list,
		       json_pack(
			       "{s:s, s:o}", "name", trace->name, "help",
			       json_sprintf(
				       "PostgreSQL %s: %.0f transactions, with %.0f acquisitions in each",
				       text_at(summary, "postgres"),
				       number_at(summary, "transactions"),
				       number_at(summary, "acquired_per_op"))));
		json_decref(summary);
		free((void *)data.bytes);
	}
	return list;
}
