// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale build-postgres: a server with our layer, by the script userspace/postgres/build. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/embedded.h"

#define UNPACK_AND_BUILD                                            \
	"tree=$(mktemp -d) || exit; trap 'rm -rf \"$tree\"' EXIT; " \
	"tar -x -m --no-same-owner -C \"$tree\" && bash \"$tree/userspace/postgres/build\" \"$@\" </dev/null"

static const struct option_spec specs[] = {
	{ "major", "17|18",
	  "which of Debian's sources to fetch (default 18 if it is to be had, else 17)",
	  0 },
	{ "configure", "OPTIONS",
	  "more options for its configure, as in --configure=--enable-cassert",
	  0 },
	{ "help", NULL, "show this", 'h' },
	{}
};

static void print_help(const struct options *options)
{
	puts("Usage: lwscale build-postgres [SOURCE-DIR] [OPTION]...\n\n"
	     "Builds PostgreSQL 17 or 18 for the postgres back end, and prints its directory.\n"
	     "The source is Debian's, or else your own tree, which is left unchanged.\n");
	options_print_help(specs);
}

static enum status build(const struct options *options, char **argv)
{
	const char *major = options_get(options, "major", ""), *source = "";
	int sources;

	options_choice(options, "major", "17|18");
	if (options->operands.count && *major)
		die(STATUS_USAGE,
		    "give a source tree or --major, but not both");
	if (options->operands.count)
		source = realpath(options->operands.words[0], NULL);
	if (!source)
		die(STATUS_USAGE, "cannot read %s: %s",
		    options->operands.words[0], strerror(errno));
	sources = memory_file(layer_sources->text, layer_sources->size);
	if (sources >= 0 && dup2(sources, STDIN_FILENO) >= 0)
		execlp("bash", "bash", "-c", UNPACK_AND_BUILD, "lwscale",
		       server_cache(), server_layer().s, major,
		       options_get(options, "configure", ""), source, NULL);
	die(STATUS_FAILED, "cannot run bash: %s", strerror(errno));
}

const struct subcommand build_postgres_subcommand = {
	.specs = specs,
	.check_first = true,
	.max_operands = 1,
	.print_help = print_help,
	.run = build,
};
