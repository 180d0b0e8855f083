// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * lwscale: how do these locks behave on this machine, and why?
 *
 * setlocale() is never called, so numbers look the same everywhere.
 */
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "uapi/lwscale.h"
#include "userspace/cli/base/base.h"

static const struct command {
	const char *name;
	const struct subcommand *subcommand; /* NULL for help */
	const char *help;
} commands[] = {
	{ "run", &run_subcommand, "measure locks in a contention scenario" },
	{ "stress", &stress_subcommand,
	  "check locks among processes, which may be killed" },
	{ "study", &study_subcommand,
	  "run a whole experiment, and set it beside the published one" },
	{ "compare", &compare_subcommand,
	  "say whether two results really differ" },
	{ "report", &report_subcommand,
	  "plot results as one HTML page, or sum up a trace" },
	{ "build-postgres", &build_postgres_subcommand,
	  "build a server for the postgres back end" },
	{ "calibrate", &calibrate_subcommand,
	  "measure this machine, so that the simulator can model it" },
	{ "doctor", &doctor_subcommand,
	  "find what on this machine would block or disturb a run" },
	{ "list", &list_subcommand,
	  "show the locks, scenarios, studies, machines and traces" },
	{ "stats", &stats_subcommand,
	  "show the module's totals since it was loaded" },
	{ "help", NULL, "show this, or a command's options" },
};

static const struct command *find_command(const char *name)
{
	struct names names = {};
	uint64_t index;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		names_add(&names, commands[i].name);
	die_if(NULL, names_choose(&names, "command", name, &index));
	names_free(&names);
	return &commands[index];
}

static void print_usage(FILE *file)
{
	fputs("Usage: lwscale COMMAND [OPTION]...\n"
	      "       lwscale --version\n\n"
	      "Measures PostgreSQL's spinlocks and LWLocks under contention.\n\n",
	      file);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(file, "  %-16s%s\n", commands[i].name,
			commands[i].help);
	fputs("\nTo try it without the module:\n"
	      "  lwscale run --backend native --lock lw-tas-spin,lw-cas --workers 1,2\n",
	      file);
}

static enum status call_command(int argc, char **argv)
{
	const struct command *command = find_command(argv[0]);

	if (command->subcommand)
		return subcommand_main(command->subcommand, argc, argv);
	print_usage(stdout);
	return STATUS_DONE;
}

static enum status help_command(int argc, char **argv)
{
	if (argc > 1 && argv[1][0] != '-') {
		argv[0] = argv[1];
		argv[1] = "--help";
		return call_command(argc, argv);
	}
	print_usage(stdout);
	return STATUS_DONE;
}

static enum status dispatch(int argc, char **argv)
{
	if (argc < 1) {
		print_usage(stderr);
		return STATUS_USAGE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		puts("lwscale " LWSCALE_VERSION);
		return STATUS_DONE;
	}
	if (!strcmp(argv[0], "help") || !strcmp(argv[0], "--help") ||
	    !strcmp(argv[0], "-h"))
		return help_command(argc, argv);
	if (argv[0][0] == '-')
		die(STATUS_USAGE,
		    "expected a command before '%s', as in 'lwscale run'; see 'lwscale help'",
		    argv[0]);
	return call_command(argc, argv);
}

/* A closed stream's number must not go to the device, or to a result file. */
static void reserve_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			exit(STATUS_FAILED);
}

static void *json_allocate(size_t size)
{
	return must(malloc(size));
}

int main(int argc, char **argv)
{
	enum status status;

	reserve_standard_streams();
	json_set_alloc_funcs(json_allocate, free);
	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		die(STATUS_FAILED, "cannot write standard output: %s",
		    strerror(errno));
	return status;
}
