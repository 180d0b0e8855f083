// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "userspace/cli/base/base.h"

static const char full[] = "####################";

static double now(void)
{
	return (double)monotonic_ns() / 1e9;
}

static size_t terminal_width(void)
{
	struct winsize size;

	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || !size.ws_col)
		return 80;
	return size.ws_col;
}

void progress_init(struct progress *progress, size_t runs, double run_seconds)
{
	*progress = (struct progress){
		.visible = isatty(STDERR_FILENO),
		.runs = runs,
		.run_seconds = run_seconds,
	};
}

void progress_begin_run(struct progress *progress, const char *label)
{
	progress->label = label;
	progress->run_started = now();
	progress_draw(progress);
}

void progress_end_run(struct progress *progress)
{
	double took = now() - progress->run_started;

	progress->done++;
	progress->run_seconds +=
		(took - progress->run_seconds) / (double)progress->done;
}

void progress_draw(const struct progress *progress)
{
	double runs = (double)progress->runs, done = (double)progress->done;
	int bar = sizeof(full) - 1;
	struct text estimate = {};
	char line[160];
	size_t width;

	if (!progress->visible)
		return;
	if (progress->run_seconds) {
		double spent = now() - progress->run_started;
		long left;

		done += fmin(spent / progress->run_seconds, 1);
		left = lround(ceil((runs - done) * progress->run_seconds));
		estimate =
			text_printf(", %ld:%02ld left", left / 60, left % 60);
	}

	/* A line that wrapped could not be drawn over. */
	width = terminal_width();
	snprintf(line, width < sizeof(line) ? width : sizeof(line),
		 "[%-*.*s] run %zu/%zu%s  %s", bar, (int)(bar * done / runs),
		 full, progress->done + 1, progress->runs, estimate.s,
		 progress->label);
	status_line(line);
}
