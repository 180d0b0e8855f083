/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From a study file and the command line to sweeps. */
#ifndef LWSCALE_CLI_STUDY_PLAN_H
#define LWSCALE_CLI_STUDY_PLAN_H

#include "userspace/cli/base/options.h"
#include "userspace/cli/study/file.h"
#include "userspace/cli/sweep/sweep.h"

struct study {
	char *name;
	struct study_file file;
	const struct section *head; /* [study] */
	bool shipped;
	bool quick;
	struct sweep *sweeps;
	struct names sweep_names; /* one for each of @sweeps */
};

/* Fills in the sweeps. Dies, naming file and line, on what would not run. */
void study_plan(struct study *study, const struct options *command);

/* For --quick: fewer and shorter runs, except as the command line says. */
void study_shorten(struct study *study, const struct options *command);

/* Makes messages name this line of the file. */
void study_set_context(const struct study *study, unsigned int line);

#endif
