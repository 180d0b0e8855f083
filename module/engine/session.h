/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* An open /dev/lwscale, or its equal in another back end. */
#ifndef LWSCALE_ENGINE_SESSION_H
#define LWSCALE_ENGINE_SESSION_H

#include "host.h"

struct session;

/* NULL if out of memory. */
struct session *session_open(void);
/* From any thread. Returns 0 or a negative errno. */
int session_command(struct session *session, unsigned int cmd, u64 user_arg);
/* No command may be in progress. */
void session_close(struct session *session);

#endif
