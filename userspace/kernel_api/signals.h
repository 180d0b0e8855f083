/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Commands that a signal can cut short, for a back end in its caller's process. */
#ifndef LWSCALE_KERNEL_API_SIGNALS_H
#define LWSCALE_KERNEL_API_SIGNALS_H

#include <stdbool.h>

int command_in_process(void *session, unsigned int cmd, void *arg);
/* Within that: is a signal waiting for it to return? */
bool signal_deferred(void);

#endif
