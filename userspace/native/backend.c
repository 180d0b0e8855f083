// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The native back end's one exported name. */
#include "engine/session.h"
#include "signals.h"
#include "userspace/common/backend.h"

static int native_open(void **file)
{
	*file = session_open();
	return *file ? 0 : -ENOMEM;
}

static void native_close(void *file)
{
	session_close(file);
}

const struct lwscale_backend lwscale_native_backend = {
	.open = native_open,
	.command = command_in_process,
	.close = native_close,
};
