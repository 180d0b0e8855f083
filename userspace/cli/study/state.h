/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The file in which an unfinished study keeps its finished runs. */
#ifndef LWSCALE_CLI_STUDY_STATE_H
#define LWSCALE_CLI_STUDY_STATE_H

#include <stdio.h>

#include "userspace/cli/study/plan.h"

struct study_state {
	struct study *study;
	char *path;
	FILE *file; /* NULL if nothing is being saved */
	size_t runs; /* that it holds */
};

/*
 * Gives the study's points the runs that were saved. Dies if those came of other
 * settings or another machine, unless --restart discards them.
 */
void study_state_open(struct study_state *state, struct study *study,
		      const struct options *command, const json_t *environment);

/* For struct campaign; @context is the state. */
void study_state_save(void *context, const struct sweep *sweep,
		      const struct point *point, const struct tally *run);

/* Removes the file if the study is @done with it. */
void study_state_close(struct study_state *state, bool done);

/* The caller frees. */
char *study_state_path(const struct study *study,
		       const struct options *command);

#endif
