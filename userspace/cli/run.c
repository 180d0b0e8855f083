// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale run: plan a sweep, measure it, write the result. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog.h"
#include "userspace/cli/commands.h"
#include "userspace/cli/environment.h"
#include "userspace/cli/json.h"
#include "userspace/cli/measure.h"
#include "userspace/cli/output.h"
#include "userspace/cli/param.h"
#include "userspace/cli/plan.h"
#include "userspace/cli/render.h"
#include "userspace/cli/result.h"
#include "userspace/cli/rows.h"

static const struct option_spec specs[] = {
	{ "lock", "LOCK,...",
	  "locks from 'lwscale list', or all (default lw-cas)", 0 },
	{ "baseline", "LOCK", "add each lock's ratio to this one", 0 },
	{ "workers", "N,...", "threads (default one for each CPU)", 0 },
	{ "duration", "TIME", "measured time of each run (default 1s)", 0 },
	{ "warmup", "TIME",
	  "unmeasured time before each run (default a tenth of the duration, at most 100ms)",
	  0 },
	{ "repeat", "N", "runs of each point (default 5)", 0 },
	{ "seed", "N", "of every random choice (default 1)", 0 },
	{ "verify", NULL, "check mutual exclusion, and exit with 3 if it broke",
	  0 },
	{ "backend", "NAME",
	  "kernel (default), or native, which needs no module", 0 },
	{ "isolation", "NAME,...",
	  "from the scheduler: none, cooperative (default on kernel), preempt or irq",
	  0 },
	{ "window", "TIME",
	  "how long workers stay unpreempted at a stretch (default 10ms under preempt, 1ms under irq)",
	  0 },
	{ "cpus", "LIST", "such as 0-3,8 (default the inherited CPU mask)", 0 },
	{ "placement", "NAME,...",
	  "cores (default; sibling threads last), compact (siblings first) or spread (sockets in turn)",
	  0 },
	{ "mem-node", "NODE", "a NUMA node's number, or interleave", 0 },
	{ "format", "NAME",
	  "table, json or csv (default by -o's extension, else table)", 0 },
	{ "output", "FILE", "write the result here, not to standard output",
	  'o' },
	{ "help", NULL, "show this", 'h' },
	{}
};

static void print_help(const struct options *options)
{
	const struct lwscale_describe *scenario, *param;
	const struct names *operands = &options->operands;
	struct lwscale *lws;

	if (lwscale_open(options_get(options, "backend", "kernel"), &lws))
		lws = catalog_open_native();
	scenario = catalog_scenario(lws, operands->count ? operands->words[0] :
							   DEFAULT_SCENARIO);

	puts("Usage: lwscale run [SCENARIO] [OPTION]...\n\n"
	     "A comma list sweeps, and several lists give every combination:\n"
	     "  lwscale run --lock lw-tas-spin,lw-cas --workers 1,2,4 --writes 0,1\n");
	options_print_help(specs);

	printf("\nParameters of %s, each of which may be a list:\n",
	       scenario->name);
	for (param = lwscale_get_entry(lws, LWSCALE_TABLE_PARAMS,
				       scenario->index, 0);
	     param; param = next_entry(lws, param)) {
		char *help = xasprintf("%s (default %s)", param->help,
				       param_format(param, param->initial).s);

		options_print_line(param->name, param_placeholder(param), help);
		free(help);
	}
	puts("\nA TIME needs a unit: ns, us, ms, s, min or h. A SIZE may have one: kB, MB, GB.\n"
	     "Exit status: 0 done, 1 failed, 2 bad input, 3 a lock broke mutual exclusion.");
	lwscale_close(lws);
}

static enum format choose_format(const struct options *options)
{
	const char *name = options_get(options, "format", NULL);
	const char *extension =
		strrchr(options_get(options, "output", ""), '.');

	if (name)
		return choose(FORMAT_NAMES, "format", name);
	if (extension && !strcasecmp(extension, ".json"))
		return FORMAT_JSON;
	if (extension && !strcasecmp(extension, ".csv"))
		return FORMAT_CSV;
	return FORMAT_TABLE;
}

static bool write_result(struct output *output, enum format format,
			 const json_t *result)
{
	size_t size = 0;
	char *data = NULL;
	FILE *file = must(open_memstream(&data, &size));
	bool written;

	if (format == FORMAT_JSON)
		json_print(file, result, 1);
	else if (format == FORMAT_CSV)
		render_csv(file, result);
	else
		render_table(file, result);
	if (ferror(file) || fclose(file))
		die(STATUS_FAILED, "out of memory");
	written = output_write(output, data, size);
	free(data);
	return written;
}

/* Says what --verify found, and where it could not have found anything. */
static bool report_violations(const struct sweep *sweep)
{
	bool broken = false, alone = false, read_only = false;

	for (size_t i = 0; i < sweep->nr_points; i++) {
		const struct point *point = &sweep->points[i];
		uint64_t violations, writes;
		char *label;

		if (!tally_value(&point->tally, "violations", LWSCALE_ALL,
				 LWSCALE_ALL, &violations))
			continue;
		tally_value(&point->tally, "acquired", LWSCALE_ALL,
			    LWSCALE_EXCLUSIVE, &writes);
		alone |= point_value(sweep, point, AXIS_WORKERS) == 1;
		read_only |= !writes;
		if (!violations)
			continue;

		label = point_label(sweep, point);
		notice("mutual exclusion was broken: %" PRIu64
		       " violations (at %s)",
		       violations, label);
		free(label);
		broken = true;
	}
	if (alone)
		notice("--verify cannot catch anything with one worker; raise --workers");
	if (read_only)
		notice("--verify cannot catch anything where no worker writes; raise --writes");
	return broken;
}

static json_t *describe_environment(const struct sweep *sweep, char **argv)
{
	const char *module = NULL;

	if (!strcmp(sweep->backend, "kernel"))
		module = lwscale_get_info(sweep->lws)->version;
	return environment_json(sweep->machine.topology, module, argv);
}

static enum status run_sweep(const struct options *options, char **argv)
{
	enum format format = choose_format(options);
	json_t *environment, *result;
	struct output output;
	enum status status;
	struct sweep sweep;

	plan_sweep(&sweep, options);
	validate_sweep(&sweep);
	output_open(&output, options_get(options, "output", NULL));
	environment = describe_environment(&sweep, argv);

	status = measure_sweep(&sweep) ? STATUS_DONE : STATUS_FAILED;

	/* An empty result is not worth the file that it would replace. */
	result = result_json(&sweep, environment);
	if (json_array_size(lookup(result, "results")) &&
	    !write_result(&output, format, result))
		status = STATUS_FAILED;
	if (report_violations(&sweep))
		status = STATUS_VIOLATION;

	json_decref(result);
	sweep_free(&sweep);
	return status;
}

enum status run_command(int argc, char **argv)
{
	enum status status = STATUS_DONE;
	struct options options;

	options_parse(&options, specs, argc, argv);
	if (options_has(&options, "help"))
		print_help(&options);
	else
		status = run_sweep(&options, argv);
	options_free(&options);
	return status;
}
