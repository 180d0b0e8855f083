/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the files of the sim back end share, besides the model. */
#ifndef LWSCALE_SIM_BACKEND_H
#define LWSCALE_SIM_BACKEND_H

#include "engine/session.h"
#include "model.h"

#define HOT_LINES 16

/* backend.c: of the file whose command is in hand. */
u32 file_cpus(void);
bool file_has_cpu(u32 cpu);
bool file_is_stopping(void);

/* hot_lines.c: those on which the last phase waited longest. Returns how many. */
u32 find_hot_lines(struct session *session, struct lwscale_line *hot);

#endif
