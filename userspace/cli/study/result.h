/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A study's result: an ordinary one, with the finding and the verdicts. */
#ifndef LWSCALE_CLI_STUDY_RESULT_H
#define LWSCALE_CLI_STUDY_RESULT_H

#include <stdio.h>

#include "userspace/cli/study/plan.h"

json_t *study_result_json(const struct study *study, json_t *environment);

/* A table for each sweep, and then the finding beside the verdicts. */
void study_render_table(FILE *file, const json_t *result);

#endif
