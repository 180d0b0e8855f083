// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>

#include "userspace/cli/sweep/internal.h"

bool report_verification(const struct sweep *sweep)
{
	const char *check = sweep->backend->lock_objects ?
				    "the check of mutual exclusion" :
				    "--verify";
	bool broken = false, alone = false, read_only = false;
	const struct point *point;

	for (size_t i = 0; (point = sweep_any_point(sweep, i)); i++) {
		uint64_t violations, writes;
		char *label;

		if (!tally_value(&point->tally, "violations", LWSCALE_ALL,
				 LWSCALE_ALL, &violations))
			continue;
		tally_value(&point->tally, "acquired", LWSCALE_ALL,
			    LWSCALE_EXCLUSIVE, &writes);
		alone |= point_value(sweep, point, AXIS_WORKERS) == 1;
		read_only |= !writes;
		/* The command's own scenario has told of them already. */
		if (!violations || sweep->backend->own)
			continue;

		label = point_label(sweep, point);
		notice("mutual exclusion was broken: %" PRIu64
		       " violations (at %s)",
		       violations, label);
		free(label);
		broken = true;
	}
	if (alone)
		notice("%s cannot catch anything with one worker; raise --workers",
		       check);
	if (read_only)
		notice("%s cannot catch anything where no worker writes; raise --writes",
		       check);
	return broken || sweep->violated;
}

void sweep_check_columns(const struct sweep *sweep,
			 const struct options *options)
{
	struct names settings = {};

	names_add(&settings, "machine");
	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++)
		names_add(&settings, sweep->axes[axis].param->name);
	check_columns(options, &settings);
	names_free(&settings);
}

/* The one sweep of a command, or one for each machine of a list. */
struct sweeps {
	struct sweep *each;
	size_t count;
	struct names machines; /* empty without a list */
	struct names files;
};

static void plan_one(struct sweep *sweep, const struct options *options,
		     const struct backend *backend, const char *machine)
{
	struct options own = *options;

	own.values = must(json_deep_copy(options->values));
	if (machine)
		put(own.values, "machine", must(json_string_nocheck(machine)));
	plan_sweep(sweep, &own, backend, NULL);
	validate_sweep(sweep, machine);
	sweep_check_columns(sweep, &own);
	observe_plan(sweep, &own);
	postgres_plan_recording(sweep, &own);
	json_decref(own.values);
}

static void plan_all(struct sweeps *sweeps, const struct options *options,
		     const struct backend *backend)
{
	struct names given = {};
	size_t points = 0;

	if (simulation_is_list(options))
		given = options_list(options, "machine", NULL);
	for (size_t i = 0; i < given.count; i++)
		names_add_once(&sweeps->machines, given.words[i]);
	names_free(&given);
	sweeps->count = sweeps->machines.count ?: 1;
	sweeps->each = xcalloc(sweeps->count, sizeof(*sweeps->each));
	for (size_t i = 0; i < sweeps->count; i++) {
		struct sweep *sweep = &sweeps->each[i];

		plan_one(sweep, options, backend,
			 sweeps->machines.count ? sweeps->machines.words[i] :
						  NULL);
		for (size_t j = 0; j < sweep->files.count; j++)
			names_add(&sweeps->files, sweep->files.words[j]);
		points += sweep->nr_points;
		if (points > MAX_POINTS)
			die(STATUS_USAGE,
			    "the machines and the other lists make over %d points; shorten them, or split the sweep",
			    MAX_POINTS);
	}
}

/* Each point names its machine, and the environment keeps what they all have in common. */
static json_t *join_results(const struct sweeps *sweeps, json_t **environments)
{
	json_t *whole = NULL, *points = json_array(), *models = json_array();
	json_t *environment = environments[0], *point;
	char *names = names_join(&sweeps->machines, ",");
	bool interrupted = false;
	size_t at;

	for (size_t i = 0; i < sweeps->count; i++) {
		json_t *part = result_json(&sweeps->each[i], environments[i]);
		json_t *name = quoted_json(sweeps->machines.words[i]);
		json_t *model =
			json_array_get(lookup(part, "environment.models"), 0);

		json_array_foreach(lookup(part, "results"), at, point) {
			put(point, "machine", json_incref(name));
			append(points, json_incref(point));
		}
		put(model, "name", name);
		append(models, json_incref(model));
		interrupted |= json_is_true(lookup(part, "interrupted"));
		if (whole)
			json_decref(part);
		else
			whole = part;
	}
	put(environment, "machine", quoted_json(names));
	put(environment, "cpu", json_string("several modelled machines"));
	put(environment, "machine_digest", json_null());
	put(environment, "topology", json_null());
	put(environment, "smt", json_null());
	put(environment, "models", models);
	put(whole, "interrupted", json_boolean(interrupted));
	put(whole, "results", points);
	free(names);
	return whole;
}

enum status perform_sweep(const struct options *options,
			  const struct backend *backend, char **argv)
{
	enum format format = choose_format(options);
	json_t **environments, *result;
	struct sweeps sweeps = {};
	struct output output;
	enum status status;

	plan_all(&sweeps, options, backend);
	output_open(&output, options_get(options, "output", NULL),
		    result_content(format), &sweeps.files);
	environments = xcalloc(sweeps.count, sizeof(json_t *));
	for (size_t i = 0; i < sweeps.count; i++)
		environments[i] = backend->environment(&sweeps.each[i], argv);

	status = measure_sweeps(sweeps.each, sweeps.count) &&
				 postgres_save_recording(sweeps.each) ?
			 STATUS_DONE :
			 STATUS_FAILED;

	/* An empty result is not worth the file that it would replace. */
	result = sweeps.machines.count ?
			 join_results(&sweeps, environments) :
			 result_json(sweeps.each, *environments);
	if (json_array_size(lookup(result, "results")) &&
	    !write_result(&output, options, result, render_table, render_csv))
		status = STATUS_FAILED;
	for (size_t i = 0; i < sweeps.count; i++) {
		if (report_verification(&sweeps.each[i]))
			status = STATUS_VIOLATION;
		sweep_free(&sweeps.each[i]);
	}

	json_decref(result);
	free(environments);
	free(sweeps.each);
	names_free(&sweeps.files);
	names_free(&sweeps.machines);
	return status;
}
