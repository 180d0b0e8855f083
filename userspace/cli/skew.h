/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Working with a module of another version. The native back end is of the
 * tool's own, so it tells a name that the module lacks from a mistyped one.
 */
#ifndef LWSCALE_CLI_SKEW_H
#define LWSCALE_CLI_SKEW_H

#include "userspace/cli/options.h"
#include "userspace/lib/liblwscale.h"

/* Dies if our version has @name and the module's does not. */
void skew_require(const struct lwscale *lws, enum lwscale_table table,
		  const char *name);
void skew_require_param(const struct lwscale *lws, const char *scenario,
			const char *name);
void skew_require_options(const struct lwscale *lws, const char *scenario,
			  const struct options *options);
/* The same for a word of a choice, or the lock of a class. */
void skew_require_value(const struct lwscale *lws, const char *scenario,
			const struct lwscale_describe *param, const char *text);

/* The module's default, unless that is one that we do not know. */
unsigned int skew_default_isolation(const struct lwscale *lws);

/* Says, once, what the results will lack. */
void skew_notice(const struct lwscale *lws);

#endif
