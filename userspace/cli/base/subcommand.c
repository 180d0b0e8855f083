// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "userspace/cli/base/base.h"

enum status subcommand_main(const struct subcommand *subcommand, int argc,
			    char **argv)
{
	enum status status = STATUS_DONE;
	struct options options;

	options_parse(&options, subcommand->specs, argc, argv);
	if (subcommand->check_first)
		options_check(&options, NULL, subcommand->max_operands);
	if (options_has(&options, "help"))
		subcommand->print_help(&options);
	else
		status = subcommand->run(&options, argv);
	options_free(&options);
	return status;
}
