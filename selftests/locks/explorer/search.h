/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Ways to choose schedules. Each returns a failed execution, or NULL. */
#ifndef LWSCALE_EXPLORER_SEARCH_H
#define LWSCALE_EXPLORER_SEARCH_H

#include "execute.h"

extern u64 schedules_run;

/* Every schedule that takes the CPU from a runnable thread at most so often. */
const struct outcome *search_all(const struct program *program,
				 u32 preemptions);
/* Makes up a program of 2 to 8 threads for @program->lock, and one schedule. */
const struct outcome *search_randomly(struct program *program,
				      struct random *random);

/* These make and read the words of a replay's command line. */
void print_replay(const struct program *program, const struct outcome *outcome);
bool parse_program(struct program *program, const char *text);
const struct outcome *replay(const struct program *program,
			     const char *schedule);

#endif
