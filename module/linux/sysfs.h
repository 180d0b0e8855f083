/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef LWSCALE_LINUX_SYSFS_H
#define LWSCALE_LINUX_SYSFS_H

int lwscale_sysfs_init(void);
void lwscale_sysfs_exit(void);

#endif
