// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Carries a frozen client's ioctls, untouched, to the back end under test. */
#include <stdlib.h>
#include <string.h>

#include "userspace/common/backend.h"

static const struct lwscale_backend *backend = &lwscale_native_backend;
static void *file;

/* Returns 1 for the module, 0 for native, or a negative errno. */
int device_open(void)
{
	const char *name = getenv("LWSCALE_TEST_BACKEND");

	if (name && !strcmp(name, "kernel"))
		backend = &lwscale_kernel_backend;
	return backend->open(&file) ?: backend == &lwscale_kernel_backend;
}

int device_ioctl(unsigned int cmd, void *arg)
{
	return backend->command(file, cmd, arg);
}

void device_close(void)
{
	backend->close(file);
}
