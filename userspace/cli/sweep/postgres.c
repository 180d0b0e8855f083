// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/cli/sweep/sweep.h"

#define DEFAULT_SAMPLE 2000
#define MAX_SAMPLE 1000000

struct server_sweep {
	struct cluster cluster;
	uint32_t sample; /* 0 unless it records */
	bool sparing;
	char *cpu;
	struct output output;
	struct lwscale_data trace;
};

static const struct refusal refusals[] = {
	{ "machine", "the server runs on this machine" },
	{ "events",
	  "its workers are other processes, so run perf around the whole command" },
	{ "control",
	  "the server does not stop for perf, so run perf around the whole command" },
	{ "addresses", "its locks are in another process" },
	{ "mem-node",
	  "the server places its own memory, so run the command under numactl" },
	{}
};

void postgres_refuse_options(const struct options *options)
{
	static const char *const keys[] = { "postgres", "set", "record",
					    "sample" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (options_has(options, keys[i]))
			options_refuse(options, keys[i],
				       "--%s needs --backend postgres",
				       keys[i]);
}

static bool runs_sql(const struct sweep *sweep)
{
	return sweep->scenario && !strcmp(sweep->scenario->name, "sql");
}

void postgres_plan(struct sweep *sweep, const struct options *options)
{
	const char *settings = options_get(options, "set", NULL),
		   *directory = options_get(options, "postgres", NULL);
	struct cluster *cluster;
	char *tidied, *error;

	backend_refuse(sweep, options, refusals);
	if (runs_sql(sweep) && options_has(options, "verify"))
		options_refuse(
			options, "verify",
			"--verify cannot watch the server's own data; check the lock with micro instead");
	if (environment_guest())
		die(STATUS_USAGE,
		    "a server cannot be timed under User-mode Linux; run this on the host");
	sweep->server = xcalloc(1, sizeof(*sweep->server));
	cluster = &sweep->server->cluster;
	cluster->is_cancelled = measure_disturbed;
	if (settings)
		die_if(options_origin(options, "set"),
		       cluster_parse_settings(settings, &cluster->settings));
	tidied = names_join(&cluster->settings, ",");
	sweep->fixed_params =
		json_pack("{s:o}", "set",
			  settings ? quoted_json(tidied) : json_null());
	free(tidied);
	error = server_find(&cluster->server, directory);
	if (error)
		die_at(options_origin(options, "postgres"),
		       directory ? STATUS_USAGE : STATUS_FAILED, "%s", error);
}

json_t *postgres_environment(const struct sweep *sweep, char *const *argv)
{
	const struct server *server = &sweep->server->cluster.server;
	json_t *json = environment_json(sweep->machine.topology, NULL, argv);

	put(json, "postgres", json_string(server->version));
	put(json, "postgres_build", quoted_json(basename(server->directory)));
	return json;
}

void postgres_plan_recording(struct sweep *sweep, const struct options *options)
{
	const char *path = options_get(options, "record", NULL);
	struct server_sweep *server = sweep->server;
	json_t *facts;

	if (!path && options_has(options, "sample"))
		die(STATUS_USAGE, "--sample needs --record FILE");
	if (!path)
		return;
	if (!runs_sql(sweep))
		die(STATUS_USAGE, "--record needs the scenario sql");
	if (sweep->nr_points > 1)
		die(STATUS_USAGE,
		    "--record takes one point, and these options make %zu; give one value of each, and no baseline",
		    sweep->nr_points);
	server->sample = options_number(options, "sample", QUANTITY_COUNT, 2,
					MAX_SAMPLE, DEFAULT_SAMPLE);
	server->sparing = !options_has(options, "sample");
	output_open(&server->output, path, CONTENT_TRACE, &sweep->files);
	if (!server->output.path)
		die(STATUS_USAGE,
		    "--record '%s': expected a file, since a trace is not text",
		    path);
	names_add(&sweep->files, path);
	facts = environment_json(sweep->machine.topology, NULL,
				 (char *[]){ NULL });
	server->cpu = must(strdup(string_at(facts, "cpu")));
	json_decref(facts);
}

bool postgres_save_recording(struct sweep *sweep)
{
	struct server_sweep *server = sweep->server;

	return !server || !server->sample ||
	       output_write(&server->output, server->trace.bytes,
			    server->trace.size);
}

static void describe_sql(struct server_run *run, const struct sweep *sweep,
			 const struct point *point)
{
	const struct input *script = point_input(sweep, point, "script"),
			   *init = point_input(sweep, point, "init");

	run->script_name = script->name;
	run->script = script->data.bytes;
	run->init_name = init ? init->name : NULL;
	run->init = init ? init->data.bytes : NULL;
	run->scale = spec_value(run->spec, "scale", 0);
	run->rate = spec_value(run->spec, "rate", 0);
	run->sample = sweep->server->sample;
	run->sparing = sweep->server->sparing;
}

int postgres_run(struct sweep *sweep, const struct point *point,
		 const struct lwscale_spec *spec, struct outcome *outcome)
{
	struct names protocols = names_split(SQL_PROTOCOLS, '|');
	struct server_sweep *server = sweep->server;
	struct server_run run = {
		.spec = spec,
		.catalog = sweep->lws,
		.protocol = protocols.words[spec_value(spec, "protocol", 0)],
	};
	int err;

	if (runs_sql(sweep))
		describe_sql(&run, sweep, point);
	/* The same for all points, since it sizes the server's arrays. */
	server->cluster.max_clients = axis_greatest(&sweep->axes[AXIS_WORKERS]);
	err = server_run(&server->cluster, &run);
	outcome->records = run.records;
	outcome->nr_records = run.nr_records;
	outcome->classes = run.classes;
	if (!err && run.sample) {
		free((void *)server->trace.bytes);
		outcome->error = trace_assemble(&run.recording, run.sample,
						server->cpu, &server->trace);
		err = outcome->error ? -EINVAL : 0;
	}
	recording_free(&run.recording);
	names_free(&protocols);
	return err;
}

void postgres_free(struct sweep *sweep)
{
	if (!sweep->server)
		return;
	cluster_close(&sweep->server->cluster);
	free((void *)sweep->server->trace.bytes);
	free(sweep->server->cpu);
	free(sweep->server);
}
