/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The subcommands, one a file. */
#ifndef LWSCALE_CLI_BASE_SUBCOMMAND_H
#define LWSCALE_CLI_BASE_SUBCOMMAND_H

#include "userspace/cli/base/options.h"
#include "userspace/cli/base/util.h"

struct subcommand {
	const struct option_spec *specs;
	/* Refuse unknown options and stray operands at once, even with --help. */
	bool check_first;
	size_t max_operands; /* for @check_first */
	void (*print_help)(const struct options *options);
	enum status (*run)(const struct options *options, char **argv);
};

extern const struct subcommand run_subcommand;
extern const struct subcommand stress_subcommand;
extern const struct subcommand study_subcommand;
extern const struct subcommand compare_subcommand;
extern const struct subcommand report_subcommand;
extern const struct subcommand doctor_subcommand;
extern const struct subcommand list_subcommand;
extern const struct subcommand stats_subcommand;

/* @argv[0] is the subcommand's name. */
enum status subcommand_main(const struct subcommand *subcommand, int argc,
			    char **argv);

#endif
