// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/lib/liblwscale.h"

static __thread char message[2 * LWSCALE_ERROR_LEN];

const char *lwscale_error(void)
{
	return message;
}

int lws_fail(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return err;
}

int lws_fail_errno(int err, const char *what)
{
	return lws_fail(err, "cannot %s: %s", what, strerror(-err));
}
