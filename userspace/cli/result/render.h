/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A JSON result in the other formats. They need nothing but the result. */
#ifndef LWSCALE_CLI_RESULT_RENDER_H
#define LWSCALE_CLI_RESULT_RENDER_H

#include <jansson.h>
#include <stdio.h>

void render_table(FILE *file, const json_t *result);
void render_csv(FILE *file, const json_t *result);

/*
 * Adds a CSV column to @row for each value of @object that is not in an array.
 * It is named by @prefix and the path to the value, with '_' between the keys.
 */
void put_csv_columns(json_t *row, const char *prefix, json_t *object);

#endif
