/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef LWSCALE_LINUX_LOCK_FILE_H
#define LWSCALE_LINUX_LOCK_FILE_H

/* The handler of LOCK_CREATE. Returns a descriptor. */
int lock_file_create(void *unused, void *request);

#endif
