/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the checks of every command's argument have in common. */
#ifndef LWSCALE_ENGINE_REQUEST_H
#define LWSCALE_ENGINE_REQUEST_H

#include "host.h"

/* The most that a later version's setting or record may have grown to. */
#define MAX_STRUCT_SIZE 4096

static inline bool is_name(const char name[LWSCALE_NAME_LEN])
{
	return memchr(name, 0, LWSCALE_NAME_LEN);
}

#endif
