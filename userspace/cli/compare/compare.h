/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of lwscale compare. */
#ifndef LWSCALE_CLI_COMPARE_COMPARE_H
#define LWSCALE_CLI_COMPARE_COMPARE_H

#include <jansson.h>
#include <stdio.h>

#include "userspace/cli/result/result.h"

/* match.c: which points of two results are the same experiment. */

enum {
	SIDE_A,
	SIDE_B,
	NR_SIDES
};

extern const char *const side_names[NR_SIDES];

struct matching {
	/* The caller fills these in, and zeroes the rest. */
	const char *paths[NR_SIDES];
	json_t *results[NR_SIDES];
	struct names locks[NR_SIDES]; /* in parallel; empty to match by name */
	struct names ignored; /* settings, as options are spelt */

	json_t *pairs; /* of points: [A's, B's] */
	json_t *unmatched; /* {"side", "lock", "settings"} */
	json_t *differences; /* {"name", "a", "b"} */
};

/* Dies on a lock or a setting that the results lack. */
void match_points(struct matching *matching);
void matching_free(struct matching *matching);

/* A point's settings other than its lock, in one flat object. */
json_t *matched_settings(const json_t *point);

/* render.c: a JSON comparison in the other formats. See docs/results.md. */

void compare_render_table(struct page *page, const json_t *comparison);
void compare_render_csv(FILE *file, const json_t *comparison);

/* What differs besides the figures, and the points without a partner. */
void compare_render_caveats(struct page *page, const json_t *comparison);

#endif
