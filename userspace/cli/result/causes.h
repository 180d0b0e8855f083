/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The causes for which a point of a result is marked as disturbed. */
#ifndef LWSCALE_CLI_RESULT_CAUSES_H
#define LWSCALE_CLI_RESULT_CAUSES_H

#include <jansson.h>
#include <stdio.h>

#include "userspace/cli/base/names.h"

enum cause {
	CAUSE_LOAD,
	CAUSE_STEAL,
	CAUSE_INTERRUPTS,
	CAUSE_WINDOWS,
	CAUSE_OVERLAP,
	CAUSE_DRAIN,
	CAUSE_SLEEP,
	CAUSE_THROTTLED,
	CAUSE_UNSETTLED,
	NR_CAUSES
};

const char *cause_name(enum cause cause);

/* A cause in words, with its threshold; NULL if its @name is unknown. */
const char *cause_explain(const char *name);

/* Explains each of the causes @marks in a line. */
void causes_print(FILE *file, const struct names *marks);

/* Adds those of @point to the set @names. */
void point_add_causes(struct names *names, const json_t *point);

#endif
