/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A JSON comparison in the other formats. See docs/compare.md. */
#ifndef LWSCALE_CLI_COMPARE_RENDER_H
#define LWSCALE_CLI_COMPARE_RENDER_H

#include <jansson.h>
#include <stdio.h>

void compare_render_table(FILE *file, const json_t *comparison);
void compare_render_csv(FILE *file, const json_t *comparison);

/* What differs besides the figures, and the points without a partner. */
void compare_render_caveats(FILE *file, const json_t *comparison);

#endif
