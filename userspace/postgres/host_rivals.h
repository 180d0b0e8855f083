/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The lock that micro runs in a server: an LWLock, called as any backend calls it. */
#ifndef LWSCALE_POSTGRES_HOST_RIVALS_H
#define LWSCALE_POSTGRES_HOST_RIVALS_H

#include "locks/base/lock.h"

#define HOST_RIVALS(X) X(server)

extern const struct lock_kind server_kind;

int server_acquire(void *lock, struct lock_ctx *me, enum lwscale_mode mode);
void server_release(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
		    int token);

#endif
