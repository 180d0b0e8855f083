// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "userspace/lib/internal.h"
#include "userspace/lib/skew.h"

const char *lws_skew(const struct lwscale *lws)
{
	static __thread char text[LWSCALE_ERROR_LEN];
	const struct lwscale_info *info = &lws->info;
	int order = strverscmp(info->version, LWSCALE_VERSION);

	if (info->abi != LWSCALE_ABI)
		order = info->abi < LWSCALE_ABI ? -1 : 1;
	/* No version: the module has not answered INFO. */
	if (!order || !info->version[0])
		return NULL;
	snprintf(
		text, sizeof(text),
		"the module is version %s (ABI %u) and lwscale is %s (ABI %u): %s",
		info->version, info->abi, LWSCALE_VERSION, LWSCALE_ABI,
		order < 0 ?
			"install the newer module, then 'sudo rmmod lwscale' and load it" :
			"upgrade lwscale to the module's version");
	return text;
}

int lws_blame_skew(const struct lwscale *lws, int err)
{
	const char *skew = lws_skew(lws);
	char cause[LWSCALE_ERROR_LEN];

	if (!skew)
		return err;
	snprintf(cause, sizeof(cause), "%s", lwscale_error());
	return lws_fail(err, "%s; %s", cause, skew);
}

int lws_fail_command(const struct lwscale *lws, int err, const char *what)
{
	if (err != -ENOTTY && err != -E2BIG)
		return lws_fail_errno(err, what);
	lws_fail(err, "cannot %s: the module lacks %s", what,
		 err == -ENOTTY ? "that ioctl" : "a field that this needs");
	return lws ? lws_blame_skew(lws, err) : err;
}
