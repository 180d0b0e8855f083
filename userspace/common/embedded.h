/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Data files that the build turns into strings, in tables that end in zeros. */
#ifndef LWSCALE_COMMON_EMBEDDED_H
#define LWSCALE_COMMON_EMBEDDED_H

struct embedded_file {
	const char *name; /* without its directory and suffix */
	const char *text;
};

extern const struct embedded_file lws_shipped_machines[]; /* in the library */
extern const struct embedded_file shipped_studies[]; /* in the tool */

#endif
