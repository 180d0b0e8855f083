// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale doctor: what would block or skew a run, and what to do about it. */
#include <string.h>

#include "userspace/cli/doctor/checks.h"
#include "userspace/cli/sweep/sweep.h"

static const struct option_spec specs[] = {
	{ "backend", "NAME",
	  "the one to check for: kernel (default), native or sim", 0 },
	MACHINE_OPTION("xeon-4s-64"),
	{ "format", "NAME", "table (default) or json", 0 },
	{ "help", NULL, "show this", 'h' },
	{}
};

static const char *field(const json_t *object, const char *key)
{
	return json_string_value(lookup(object, key));
}

static size_t count_status(const json_t *checks, const char *status)
{
	size_t count = 0, i;
	json_t *check;

	json_array_foreach(checks, i, check)
		count += !strcmp(field(check, "status"), status);
	return count;
}

static json_t *passed(const char *check, json_t *finding)
{
	return json_pack("{s:s, s:s, s:o, s:n}", "check", check, "status", "ok",
			 "finding", finding, "remedy");
}

/* Nothing about the host can block a simulation, or skew it. */
static json_t *examine_model(const struct machine *machine, const json_t *facts)
{
	json_t *checks = json_array();

	append(checks,
	       passed("machine",
		      json_sprintf("%s, with %u simulated CPUs",
				   field(facts, "machine"), machine->nr_cpus)));
	append(checks,
	       passed("host",
		      json_string(
			      "needs no module or privilege, and its load changes no result")));
	return checks;
}

static json_t *diagnose(const char *backend, const struct options *options,
			char **argv)
{
	struct subject subject = { .needs_module = !strcmp(backend, "kernel") };
	const char *module = NULL;
	struct lwscale *lws = NULL;
	struct machine machine = {};
	json_t *facts, *checks;

	/* Only the module can say whether it will talk to this tool. */
	if (subject.needs_module && !*system_root()) {
		if (lwscale_open(backend, &lws))
			subject.open_error = lwscale_error();
		else
			module = lwscale_get_info(lws)->version;
	}
	if (!strcmp(backend, "sim") && lwscale_open(backend, &lws))
		die(STATUS_FAILED, "%s", lwscale_error());
	simulation_choose(&machine, lws, backend, options);
	machine_survey(&machine, NULL);
	if (machine.model) {
		facts = simulation_environment(&machine, argv);
		checks = examine_model(&machine, facts);
	} else {
		facts = environment_json(machine.topology, module, argv);
		subject.facts = facts;
		checks = doctor_check_all(&subject);
	}
	machine_free(&machine);
	lwscale_close(lws);
	return must(json_pack("{si ss sb so so}", "format", 1, "backend",
			      backend, "blocked",
			      count_status(checks, "blocked") > 0, "checks",
			      checks, "environment", facts));
}

static bool has_remedy(const json_t *check, const char *remedy)
{
	return field(check, "remedy") &&
	       !strcmp(field(check, "remedy"), remedy);
}

/* Checks that share a remedy share a line, which the first of them prints. */
static void print_remedy(const json_t *checks, size_t first)
{
	const char *remedy = field(json_array_get(checks, first), "remedy");
	json_t *check;
	size_t i;

	json_array_foreach(checks, i, check) {
		if (!has_remedy(check, remedy))
			continue;
		if (i < first)
			return;
		printf("%s%s", i == first ? "  " : ", ", field(check, "check"));
	}
	printf(": %s\n", remedy);
}

static void print_diagnosis(const json_t *diagnosis)
{
	json_t *checks = lookup(diagnosis, "checks"), *check;
	size_t warnings = count_status(checks, "warning"), i;
	const char *heading = "\nRemedies:\n";
	json_t *rows = json_array();

	json_array_foreach(checks, i, check)
		append(rows,
		       json_pack("{ss ss ss}", "CHECK", field(check, "check"),
				 "STATUS", field(check, "status"), "FINDING",
				 field(check, "finding")));
	rows_print_table(stdout, rows);
	json_decref(rows);

	json_array_foreach(checks, i, check) {
		if (!field(check, "remedy"))
			continue;
		fputs(heading, stdout);
		print_remedy(checks, i);
		heading = "";
	}
	printf("\nThe %s back end %s, with %zu warning%s.\n",
	       field(diagnosis, "backend"),
	       json_is_true(lookup(diagnosis, "blocked")) ? "is blocked" :
							    "can run",
	       warnings, warnings == 1 ? "" : "s");
}

static enum status consult(const struct options *options, char **argv)
{
	enum format format = choose("table|json", "format",
				    options_get(options, "format", "table"));
	const char *backend = options_get(options, "backend", "kernel");
	struct names backends = catalog_backends();
	json_t *diagnosis;
	bool blocked;

	names_choose(&backends, "back end", backend);
	names_free(&backends);
	diagnosis = diagnose(backend, options, argv);
	if (format == FORMAT_JSON)
		json_print(stdout, diagnosis, 1);
	else
		print_diagnosis(diagnosis);
	blocked = json_is_true(lookup(diagnosis, "blocked"));
	json_decref(diagnosis);
	return blocked ? STATUS_FAILED : STATUS_DONE;
}

static void print_help(const struct options *options)
{
	puts("Usage: lwscale doctor [OPTION]...\n\n"
	     "Finds what would block or skew a run, and gives the remedy. Changes nothing.\n"
	     "Exits with 1 only if a run is blocked.\n");
	options_print_help(specs);
}

const struct subcommand doctor_subcommand = {
	.specs = specs,
	.check_first = true,
	.print_help = print_help,
	.run = consult,
};
