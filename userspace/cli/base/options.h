/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A subcommand's options, as keys and the text of their values. They are given
 * meaning later, since a scenario's parameters are options too and only the
 * back end knows those.
 */
#ifndef LWSCALE_CLI_BASE_OPTIONS_H
#define LWSCALE_CLI_BASE_OPTIONS_H

#include <jansson.h>
#include <stdbool.h>

#include "userspace/cli/base/names.h"

/* A table of these ends with a NULL @key. */
struct option_spec {
	const char *key;
	const char *value; /* NULL for a flag; in brackets if optional */
	const char *help;
	char letter; /* of the short form, if any */
};

struct options {
	const struct option_spec *specs;
	const char *command;
	json_t *values; /* a string for each key, or null if it had no value */
	json_t *origins; /* "FILE:LINE" for keys from a file; may be NULL */
	struct names operands;
};

/*
 * @argv[0] is the subcommand. The last of a repeated option counts, except that
 * those of --lock-for add up.
 */
void options_parse(struct options *options, const struct option_spec *specs,
		   int argc, char **argv);
void options_free(struct options *options);

/* Dies on a key that is in neither the specs nor @more, or a stray operand. */
void options_check(const struct options *options, const struct names *more,
		   size_t max_operands);

bool options_has(const struct options *options, const char *key);

/* Makes messages name the line that @key came from, if it came from a file. */
void options_set_context(const struct options *options, const char *key);

/*
 * @fallback if the option is absent. Dies if it is there without a value. Calls
 * options_set_context(), since what follows is to make sense of the value.
 */
const char *options_get(const struct options *options, const char *key,
			const char *fallback);

void options_print_line(const char *key, const char *value, const char *help);
void options_print_help(const struct option_spec *specs);

#endif
