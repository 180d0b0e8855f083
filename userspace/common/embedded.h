/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Data files that the build turns into strings, in tables that end in zeros. */
#ifndef LWSCALE_COMMON_EMBEDDED_H
#define LWSCALE_COMMON_EMBEDDED_H

struct embedded_file {
	const char *name; /* without its directory and suffix */
	const char *text;
	unsigned long size; /* without the NUL that follows */
};

extern const struct embedded_file lws_shipped_machines[]; /* in the library */
/* In the tool: */
extern const struct embedded_file shipped_studies[];
extern const struct embedded_file shipped_traces[];
extern const struct embedded_file
	layer_sources[]; /* one tar file, for build-postgres */

#endif
