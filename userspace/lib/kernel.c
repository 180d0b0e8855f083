// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The kernel back end: lwscale.ko, through its device. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "userspace/lib/internal.h"

static int kernel_open(void **file)
{
	int *fd = malloc(sizeof(*fd));

	if (!fd)
		return -ENOMEM;
	*fd = open(LWS_DEVICE, O_RDWR | O_CLOEXEC);
	if (*fd < 0) {
		int err = -errno;

		free(fd);
		return err;
	}
	*file = fd;
	return 0;
}

static int kernel_command(void *file, unsigned int cmd, void *arg)
{
	int result = ioctl(*(int *)file, cmd, arg);

	return result < 0 ? -errno : result;
}

static void kernel_close(void *file)
{
	close(*(int *)file);
	free(file);
}

const struct lwscale_backend lwscale_kernel_backend = {
	.open = kernel_open,
	.command = kernel_command,
	.close = kernel_close,
};
