/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A study's [check] sections: which points they compare, and what comes of it. */
#ifndef LWSCALE_CLI_STUDY_CHECK_H
#define LWSCALE_CLI_STUDY_CHECK_H

#include <jansson.h>

#include "userspace/cli/study/plan.h"

/* Dies on a mistake in a check, and tells of those that have no points. */
void study_validate_checks(const struct study *study);

/* An array with the verdict of each comparison, from the repeats so far. */
json_t *study_checks(const struct study *study);

/* Drops the points that no check needs, unless that is all of them. */
void study_keep_checked_points(struct study *study);

#endif
