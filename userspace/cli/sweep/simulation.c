// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/sweep/internal.h"
#include "userspace/lib/sim.h"

/*
 * The most that a run may cost, by how it stands at present. Steps are counted
 * and not seconds, so that every host gives the same result.
 *
 * A lock can stay in one state for a long time and then change for good, so even
 * a run that looks settled goes on while that is cheap.
 */
static const double step_budgets[] = {
	[SETTLED] = 8e7,
	[ROUGH] = 3e8,
	[UNSETTLED] = 8e8,
};

/* But not beyond about 2 s. */
#define MAX_SETTLED_DOUBLINGS 11
/* A short run is a poor guide to the cost of one that is far longer. */
#define MAX_DOUBLINGS_AT_ONCE 6

static const struct refusal refusals[] = {
	{ "events", "perf would count the simulator, not the locks" },
	{ "control", "perf would sample the simulator, not the locks" },
	{ "addresses", "the result names the contended cache lines itself" },
	{ "mem-node", "the model does not place memory on nodes" },
	{}
};

/* In any case of letters, as lwscale_set_machine() has it. */
static bool is_shipped(const char *machine)
{
	for (unsigned int i = 0; lwscale_machine_name(i); i++)
		if (!strcasecmp(machine, lwscale_machine_name(i)))
			return true;
	return false;
}

/* A file can be edited, so its name does not say which machine it is. */
static uint64_t digest_of(const char *machine)
{
	uint64_t hash = 0;
	struct stat file;

	if (!is_shipped(machine) && !stat(machine, &file) &&
	    S_ISREG(file.st_mode))
		hash_file(&hash, machine);
	return hash;
}

/* A file's name may have a comma in it. */
bool simulation_is_list(const struct options *options)
{
	const char *name = options_get(options, "machine", "");

	return strchr(name, ',') && access(name, F_OK);
}

void simulation_plan(struct sweep *sweep, const struct options *options)
{
	const char *name = options_get(options, "machine", NULL);
	struct machine *machine = &sweep->machine;
	struct lwscale *lws = sweep->lws;

	if (simulation_is_list(options))
		options_refuse(
			options, "machine",
			"--machine '%s': only 'lwscale run' takes a list of machines",
			name);
	if (name && lws_set_machine(lws, name, topology_read_xml))
		options_refuse(options, "machine", "%s", lwscale_error());
	machine->model = lws_get_model(lws);
	machine->digest = name ? digest_of(name) : 0;
	if (name && !is_shipped(name))
		names_add(&sweep->files, name);
	if (*machine->model->source)
		names_add(&sweep->files, machine->model->source);
	backend_refuse(sweep, options, refusals);
	postgres_refuse_options(options);
	sweep->auto_duration =
		!strcasecmp(options_get(options, "duration", "auto"), "auto");
	sweep->auto_warmup = !options_has(options, "warmup");
	sweep->common.duration_ns = SIM_FIRST_DURATION_NS;
}

unsigned int simulation_lengthen(const struct sweep *sweep, struct point *point)
{
	unsigned int repeats = point->nr_repeats, before = point->doublings;
	enum settling settling;
	struct point_spec run;
	double steps;

	if (!sweep->auto_duration || !repeats)
		return 0;
	point_spec(sweep, point, &run);
	settling = settling_of(sweep, &run.spec, point->repeats, repeats);
	free(run.cpus);

	steps = (double)point_total(point, "model_steps") / repeats;
	while (point->doublings < before + MAX_DOUBLINGS_AT_ONCE &&
	       point->doublings < MAX_SETTLED_DOUBLINGS &&
	       2 * steps <= step_budgets[SETTLED]) {
		point->doublings++;
		steps *= 2;
	}
	/* Beyond that, fourfold at a time, since each try starts from the beginning. */
	while (settling != SETTLED && point->doublings < before + 2 &&
	       point->doublings < SIM_MAX_DOUBLINGS &&
	       2 * steps <= step_budgets[settling]) {
		point->doublings++;
		steps *= 2;
	}
	if (point->doublings == before)
		return 0;
	point_drop_repeats(point);
	return repeats;
}

static json_t *shape_and_costs_json(const struct machine_model *model)
{
	const struct lwscale_machine *shape = &model->shape;
	json_t *json = json_object(), *transfer = json_object();
	uint32_t offline = 0;

	for (uint32_t cpu = 0; cpu < machine_cpus(shape); cpu++)
		offline += model->offline[cpu];
	for (int d = 0; d < NR_DISTANCES; d++)
		put(transfer, lws_distance_keys[d],
		    machine_count(shape, d) > 1 ?
			    json_real(model->transfer[d]) :
			    json_null());
	put(json, "name", quoted_json(shape->name));
	put(json, "title",
	    quoted_json(*shape->help ? shape->help : shape->name));
	put(json, "sockets", json_count(shape->sockets));
	put(json, "clusters", json_count(shape->clusters));
	put(json, "cores", json_count(shape->cores));
	put(json, "threads", json_count(shape->threads));
	put(json, "offline", json_count(offline));
	put(json, "transfer_ns", transfer);
	put(json, "caveat",
	    *model->caveat ? json_string(model->caveat) : json_null());
	return json;
}

json_t *simulation_environment(const struct sweep *sweep, char *const *argv)
{
	const struct machine *machine = &sweep->machine;
	json_t *json = environment_json(machine->topology, NULL, argv), *value;
	struct names kept = names_split("topology version date command", ' ');
	json_t *model = shape_and_costs_json(machine->model);
	const char *key;

	json_object_foreach(json, key, value)
		if (names_find(&kept, key) < 0)
			put(json, key, json_null());
	names_free(&kept);

	put(json, "kernel", json_string("simulated"));
	put(json, "preemption", json_string("simulated"));
	put(json, "cpu", copy_at(model, "title"));
	put(json, "smt", json_boolean(machine->model->shape.threads > 1));
	put(json, "machine", copy_at(model, "name"));
	put(json, "models", json_pack("[o]", model));
	if (machine->digest)
		put(json, "machine_digest",
		    json_sprintf("%016" PRIx64, machine->digest));
	return json;
}

static json_t *model_json(const struct lwscale_machine *model)
{
	uint64_t cores =
		(uint64_t)model->sockets * model->clusters * model->cores;
	json_t *json = json_object();

	put(json, "name", quoted_json(model->name));
	put(json, "help", quoted_json(model->help));
	put(json, "sockets", json_count(model->sockets));
	put(json, "cores", json_count(cores));
	put(json, "cpus", json_count(cores * model->threads));
	return json;
}

json_t *simulation_machines_json(void)
{
	json_t *machines = json_array();
	struct lwscale *lws;

	if (lwscale_open("sim", &lws))
		return machines;
	for (unsigned int i = 0; lwscale_machine_name(i); i++) {
		if (lwscale_set_machine(lws, lwscale_machine_name(i)))
			notice("%s", lwscale_error());
		else
			append(machines, model_json(lwscale_get_machine(lws)));
	}
	lwscale_close(lws);
	return machines;
}
