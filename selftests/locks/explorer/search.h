/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Ways to choose schedules. Each returns a failed execution, or NULL. */
#ifndef LWSCALE_EXPLORER_SEARCH_H
#define LWSCALE_EXPLORER_SEARCH_H

#include "execute.h"

extern u64 schedules_run;

struct bound {
	u32 preemptions; /* times that the CPU is taken from a runnable thread */
	u32 reorderings; /* accesses with another outcome than the ordinary one */
};

/* Every schedule within @bound. */
const struct outcome *search_all(const struct program *program,
				 struct bound bound);
/* Makes up a program of 2 to 8 threads for @program->lock, and one schedule. */
const struct outcome *search_randomly(struct program *program,
				      struct random *random);

/* These make and read the words of a replay's command line. */
void print_replay(const struct program *program, const struct outcome *outcome);
bool parse_program(struct program *program, const char *text);
const struct outcome *replay(const struct program *program,
			     const char *schedule);

#endif
