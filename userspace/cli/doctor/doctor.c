// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale doctor: what would block or skew a run, and what to do about it. */
#include <string.h>

#include "userspace/cli/doctor/checks.h"
#include "userspace/cli/sweep/sweep.h"

static const struct option_spec specs[] = {
	{ "backend", "NAME",
	  "the one to check for: kernel (default), native, sim or postgres",
	  0 },
	MACHINE_OPTION("NAME|FILE", "xeon-4s-64"),
	{ "format", "NAME", "table (default) or json", 0 },
	{ "help", NULL, "show this", 'h' },
	{}
};

static size_t count_status(const json_t *checks, const char *status)
{
	size_t count = 0, i;
	json_t *check;

	json_array_foreach(checks, i, check)
		count += !strcmp(text_at(check, "status"), status);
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
	       passed("machine", json_sprintf("%s, with %u simulated CPUs",
					      text_at(facts, "machine"),
					      machine->nr_cpus)));
	append(checks,
	       passed("host",
		      json_string(
			      "needs no module or privilege, and its load changes no result")));
	return checks;
}

static json_t *diagnose(const struct options *options, char **argv)
{
	const struct backend *backend = backend_choose(options, "kernel");
	struct subject subject = { .needs_module = backend->uses_module };
	struct sweep sweep = { .backend = backend };
	json_t *facts, *checks;

	/* Only the module can say whether it will talk to this tool. */
	if (!(backend->uses_module && *system_root()) &&
	    catalog_try_open(backend->name, &sweep.lws))
		subject.open_error = lwscale_error();
	if (subject.open_error && !backend->uses_module)
		die(STATUS_FAILED, "%s", subject.open_error);
	backend->plan(&sweep, options);
	die_if(NULL, machine_survey(&sweep.machine, NULL));
	facts = backend->environment(&sweep, argv);
	subject.facts = facts;
	checks = backend->on_host ? doctor_check_all(&subject) :
				    examine_model(&sweep.machine, facts);
	sweep_free(&sweep);
	return must(json_pack("{si ss sb so so}", "format", 1, "backend",
			      backend->name, "blocked",
			      count_status(checks, "blocked") > 0, "checks",
			      checks, "environment", facts));
}

static bool has_remedy(const json_t *check, const char *remedy)
{
	return text_at(check, "remedy") &&
	       !strcmp(text_at(check, "remedy"), remedy);
}

/* Checks that share a remedy share a line, which the first of them prints. */
static void print_remedy(const json_t *checks, size_t first)
{
	const char *remedy = text_at(json_array_get(checks, first), "remedy");
	json_t *check;
	size_t i;

	json_array_foreach(checks, i, check) {
		if (!has_remedy(check, remedy))
			continue;
		if (i < first)
			return;
		printf("%s%s", i == first ? "  " : ", ",
		       text_at(check, "check"));
	}
	printf(": %s\n", remedy);
}

static void print_diagnosis(const json_t *diagnosis)
{
	json_t *checks = lookup(diagnosis, "checks"), *check;
	size_t warnings = count_status(checks, "warning"), i;
	const char *heading = "\nRemedies:\n";
	json_t *rows = json_array();
	struct page page;

	json_array_foreach(checks, i, check)
		append(rows,
		       json_pack("{ss ss ss}", "CHECK", text_at(check, "check"),
				 "STATUS", text_at(check, "status"), "FINDING",
				 text_at(check, "finding")));
	page_open(&page, stdout, page_width(fileno(stdout)));
	page_table(&page, "", rows,
		   &(struct table_layout){ .wrapped = "FINDING" });
	page_close(&page);

	json_array_foreach(checks, i, check) {
		if (!text_at(check, "remedy"))
			continue;
		fputs(heading, stdout);
		print_remedy(checks, i);
		heading = "";
	}
	printf("\nThe %s back end %s, with %zu warning%s.\n",
	       text_at(diagnosis, "backend"),
	       json_is_true(lookup(diagnosis, "blocked")) ? "is blocked" :
							    "can run",
	       warnings, warnings == 1 ? "" : "s");
}

static enum status consult(const struct options *options, char **argv)
{
	enum format format = options_choice(options, "format", "table|json");
	json_t *diagnosis = diagnose(options, argv);
	bool blocked;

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
