/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Table, JSON or CSV: which was asked for, and writing a result in it. */
#ifndef LWSCALE_CLI_RESULT_FORMAT_H
#define LWSCALE_CLI_RESULT_FORMAT_H

#include <stdio.h>

#include "userspace/cli/base/options.h"
#include "userspace/cli/result/output.h"

enum format {
	FORMAT_TABLE,
	FORMAT_JSON,
	FORMAT_CSV,
};

#define FORMAT_NAMES "table|json|csv"

/* Entries of a table of struct option_spec. */
/* clang-format off */
#define OUTPUT_OPTIONS \
	{ "format", "NAME", "table, json or csv (default by -o's extension, else table)", 0 }, \
	{ "output", "FILE", "write the result here, not to standard output", 'o' }, \
	{ "help", NULL, "show this", 'h' }
/* clang-format on */

/* By --format, or else by the extension of -o. */
enum format choose_format(const struct options *options);

typedef void render_fn(FILE *file, const json_t *result);

/* Returns as output_write(). */
bool write_result(struct output *output, enum format format,
		  const json_t *result, render_fn *table, render_fn *csv);

/* What the result of a sweep is in that format. */
enum content result_content(enum format format);

#endif
