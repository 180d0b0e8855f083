/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A progress bar on standard error, if that is a terminal. */
#ifndef LWSCALE_CLI_BASE_PROGRESS_H
#define LWSCALE_CLI_BASE_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

struct progress {
	bool visible;
	size_t runs;
	size_t done;
	const char *label;
	double run_seconds; /* expected at first, or 0; then the mean so far */
	double run_started;
};

void progress_init(struct progress *progress, size_t runs, double run_seconds);
void progress_begin_run(struct progress *progress, const char *label);
void progress_end_run(struct progress *progress);

/* Brings the bar up to date during a run. */
void progress_draw(const struct progress *progress);

#endif
