/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An array of flat JSON objects as a table or as CSV; each key is a column. */
#ifndef LWSCALE_CLI_BASE_ROWS_H
#define LWSCALE_CLI_BASE_ROWS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "userspace/cli/base/units.h"

/* Adds the number @value to @row as text, or null if @value is NULL. */
void put_cell(json_t *row, const char *column, const json_t *value,
	      struct text (*format)(double value));

/* "LOW..HIGH" of an estimate, or null if it has no interval. */
json_t *interval_cell(const json_t *estimate,
		      struct text (*format)(double value));

/* Leaves out the columns that are null throughout. */
void rows_print_table(FILE *file, const json_t *rows);

/* The same after @title, or nothing if there are no @rows. Takes them over. */
void rows_print_titled(FILE *file, const char *title, json_t *rows);

void rows_print_csv(FILE *file, const json_t *rows, bool header);

#endif
