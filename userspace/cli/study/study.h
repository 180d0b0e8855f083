/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of lwscale study. */
#ifndef LWSCALE_CLI_STUDY_STUDY_H
#define LWSCALE_CLI_STUDY_STUDY_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "userspace/cli/sweep/sweep.h"
#include "userspace/common/embedded.h"
#include "userspace/common/ini_file.h"

/* file.c: a study file as sections of keys and text. See docs/scenarios.md. */

/* Checks all that needs no back end. Returns as lws_ini_parse(). */
int study_file_parse(struct ini_file *file, const char *path, const char *data,
		     size_t size);

bool section_is(const struct ini_section *section, const char *kind);
/* @section may be NULL. */
const char *section_get(const struct ini_section *section, const char *key,
			const char *fallback);

/* builtin.c: the studies that are compiled into the tool, from userspace/studies/. */

/* An array of {"name", "help"}. */
json_t *shipped_studies_json(void);

/* plan.c: from a study file and the command line to sweeps. */

struct study {
	char *name;
	struct ini_file file;
	const struct ini_section *head; /* [study] */
	json_t *origins; /* the strings that study_origin() has made */
	bool shipped;
	bool quick;
	struct sweep *sweeps;
	struct names sweep_names; /* one for each of @sweeps */
};

/* Fills in the sweeps. Dies, naming file and line, on what would not run. */
void study_plan(struct study *study, const struct options *command);

/* For --quick: fewer and shorter runs, except as the command line says. */
void study_shorten(struct study *study, const struct options *command);

/* "FILE:LINE" for messages. It lasts as long as the study. */
const char *study_origin(const struct study *study, unsigned int line);

/* finding.c: what a study says of a ratio that it expected in some range. */

#define FINDING_SHOWS "shows"
#define FINDING_ABSENT "does not show"
#define FINDING_TOO_SMALL "too small to tell"
#define FINDING_INCONCLUSIVE "inconclusive"
#define FINDING_UNCLEAR "unclear"
#define FINDING_REPORTED "reported"
#define FINDING_UNTESTED "not tested"

/* Where a finding puts a ratio, and how many CPUs it takes to get there. */
struct expectation {
	double low, high;
	uint64_t cpus;
};

struct finding {
	const char *word;
	char *reason; /* NULL if the word says it all; the caller frees */
};

/* Reads "above 1.1", "below 0.9", "between 0.9 and 1.1" or "any". */
bool expectation_parse(struct expectation *expected, const char *text);

/* For points that had a worker on so many @cpus. */
struct finding finding_of(const struct expectation *expected,
			  const struct contrast *contrast, unsigned int cpus);

/* check.c: a study's [check] sections: which points they compare, and what comes of it. */

/*
 * An array with the verdict of each comparison, from the repeats so far. Exits on a
 * mistake in a check, and may @warn of those that have no points.
 */
json_t *study_checks(const struct study *study, bool warn);

/* Drops the points that no check needs, unless that is all of them. */
void study_keep_checked_points(struct study *study);

/* plot.c: the [plot] section, which names a report's first plot. Exits on a mistake. */
json_t *study_plot_json(const struct study *study);

/* published.c: the points of its [published] sections. Exits on a mistake. */
json_t *study_published_json(const struct study *study);

/* state.c: the file in which an unfinished study keeps its finished runs. */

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

/* result.c: a study's result: an ordinary one, with the finding and the verdicts. */

json_t *study_result_json(const struct study *study, json_t *environment);

#endif
