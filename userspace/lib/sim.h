/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the command needs to know of a handle on the sim back end. */
#ifndef LWSCALE_LIB_SIM_H
#define LWSCALE_LIB_SIM_H

#include "userspace/lib/liblwscale.h"

/* The latency matrix that its machine was read from, or "". */
const char *lws_machine_matrix(const struct lwscale *lws);

#endif
