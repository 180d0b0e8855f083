/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a result goes. A file is replaced whole, or not at all. */
#ifndef LWSCALE_CLI_RESULT_OUTPUT_H
#define LWSCALE_CLI_RESULT_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

#include "userspace/cli/result/output_guard.h"

struct output {
	const char *name; /* for messages */
	char *path; /* of the file to replace, past any symbolic links */
	int fd; /* if there is no @path: a stream to write to */
};

/*
 * @path is NULL or "-" for standard output. Dies if it cannot be written, or if
 * writing @content there would lose a result or one of the command's @inputs.
 */
void output_open(struct output *output, const char *path, enum content content,
		 const struct names *inputs);

/* For a partial result of @runs: moves @output beside a file that has more. */
void output_step_aside(struct output *output, size_t runs);

/* Writes and closes. Returns false, having said why, on failure. */
bool output_write(struct output *output, const char *data, size_t size);

#endif
