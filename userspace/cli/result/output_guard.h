/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What an output may not replace. */
#ifndef LWSCALE_CLI_RESULT_OUTPUT_GUARD_H
#define LWSCALE_CLI_RESULT_OUTPUT_GUARD_H

#include <stdbool.h>

#include "userspace/cli/base/names.h"

/* What a file holds. An output never replaces a file that comes later here. */
enum content {
	CONTENT_OTHER,
	CONTENT_TABLE_RESULT,
	CONTENT_CSV_RESULT,
	CONTENT_RESULT,
};

/* Dies if @path is one of the @inputs, under any name, or is where one is to be. */
void guard_inputs(const char *path, const struct names *inputs);

/* Dies if the file @path holds a result, and @content is less than that. */
void guard_result(const char *path, enum content content);

/* Whether @path has more that is worth keeping than a partial result of @runs. */
bool outweighs_partial(const char *path, size_t runs);

/* Unlike realpath(), this follows a link to a file that is yet to be made. */
char *follow_links(const char *start);

/* The file @name in the directory of @path. The caller frees both results. */
char *sibling(const char *path, const char *name);

#endif
