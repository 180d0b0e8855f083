/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The message that goes with a failed call. */
#ifndef LWSCALE_COMMON_ERROR_H
#define LWSCALE_COMMON_ERROR_H

/* These set lwscale_error(), and return @err. */
int lws_fail(int err, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
int lws_fail_errno(int err, const char *what);

#endif
