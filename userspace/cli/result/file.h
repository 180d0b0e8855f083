/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reading a result that lwscale wrote, of this or any earlier format. */
#ifndef LWSCALE_CLI_RESULT_FILE_H
#define LWSCALE_CLI_RESULT_FILE_H

#include <jansson.h>

/*
 * Returns the result, whose shape has been checked; or NULL, with the cause in
 * *@error for the caller to free.
 */
json_t *result_parse(const char *data, size_t size, char **error);

/* The same from a file of any size. Dies, naming @path, if it is not a result. */
json_t *result_file_read(const char *path);

/* Whatever JSON object the file @path holds, or NULL. */
json_t *result_file_peek(const char *path);

/* The repeats of all its points. */
size_t result_runs(const json_t *result);

/* The name of the most contended cache line of a @point, or NULL. */
json_t *point_top_line(const json_t *point);

#endif
