/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The types that readers of a result may rely on. */
#ifndef LWSCALE_CLI_RESULT_SHAPE_H
#define LWSCALE_CLI_RESULT_SHAPE_H

#include <jansson.h>

#define RESULT_FORMAT 1
#define MAX_REPEATS 10000

/* NULL, or the first value that is wrong, by its path. The caller frees. */
char *result_shape_error(const json_t *result);

#endif
