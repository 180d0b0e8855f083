/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An array of flat JSON objects as a table or as CSV; each key is a column. */
#ifndef LWSCALE_CLI_ROWS_H
#define LWSCALE_CLI_ROWS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum format {
	FORMAT_TABLE,
	FORMAT_JSON,
	FORMAT_CSV,
};

#define FORMAT_NAMES "table|json|csv"

/* Leaves out the columns that are null throughout. */
void rows_print_table(FILE *file, const json_t *rows);
void rows_print_csv(FILE *file, const json_t *rows, bool header);

#endif
