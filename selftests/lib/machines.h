/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* For tests that write a machine file or a matrix, and load it. */
#ifndef LWSCALE_SELFTESTS_MACHINES_H
#define LWSCALE_SELFTESTS_MACHINES_H

#include <kselftest_harness.h>
#include <stdarg.h>

#include "lib/command.h"
#include "userspace/sim/machine/machine.h"

#define EXPECT_STARTS(start, text) \
	EXPECT_STREQ(start, cut_if_starts(text, start))

static struct machine_model model; /* the last one loaded */

static inline const char *cut_if_starts(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) ? text : start;
}

/* Gives the shape and the transfer costs, or else the error. */
static inline const char *load(const char *name)
{
	static char text[128];

	memset(&model, 0xff, sizeof(model));
	if (lws_machine_load(name, NULL, &model))
		return lwscale_error();
	snprintf(text, sizeof(text), "%ux%ux%ux%u %g %g %g %g",
		 model.shape.sockets, model.shape.clusters, model.shape.cores,
		 model.shape.threads, model.transfer[0], model.transfer[1],
		 model.transfer[2], model.transfer[3]);
	return text;
}

static inline const char *load_bytes(const char *path, const char *data,
				     size_t size)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		abort();
	return load(path);
}

__attribute__((format(printf, 2, 3))) static inline const char *
load_text(const char *path, const char *format, ...)
{
	const char *loaded;
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		abort();
	va_end(args);
	loaded = load_bytes(path, text, strlen(text));
	free(text);
	return loaded;
}

FIXTURE(files){};

FIXTURE_SETUP(files)
{
	command_enter_scratch();
}

FIXTURE_TEARDOWN(files)
{
	command_leave_scratch();
}

#endif
