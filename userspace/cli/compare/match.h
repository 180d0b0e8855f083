/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which points of two results are the same experiment. */
#ifndef LWSCALE_CLI_COMPARE_MATCH_H
#define LWSCALE_CLI_COMPARE_MATCH_H

#include <jansson.h>

#include "userspace/cli/base/names.h"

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
json_t *point_settings(const json_t *point);

#endif
