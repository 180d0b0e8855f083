/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The table's columns and notes on perf events and on noise. */
#ifndef LWSCALE_CLI_RESULT_RENDER_OBSERVED_H
#define LWSCALE_CLI_RESULT_RENDER_OBSERVED_H

#include <jansson.h>
#include <stdio.h>

void render_observed_cells(json_t *row, const json_t *point);
void render_observed_notes(FILE *file, const json_t *points);

#endif
