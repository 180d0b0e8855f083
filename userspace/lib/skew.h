/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A module of another version than the library. The tool shares this. */
#ifndef LWSCALE_LIB_SKEW_H
#define LWSCALE_LIB_SKEW_H

#include "userspace/lib/liblwscale.h"

/* Both versions and the remedy, until this thread's next call; NULL if equal. */
const char *lws_skew(const struct lwscale *lws);

/* Adds that, if there is any, to lwscale_error(). Returns @err. */
int lws_blame_skew(const struct lwscale *lws, int err);

/* As lws_fail_errno(), but explains a command or field that the module lacks. */
int lws_fail_command(const struct lwscale *lws, int err, const char *what);

#endif
