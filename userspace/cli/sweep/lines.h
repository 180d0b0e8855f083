/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The most contended cache lines, which only a simulation can name. */
#ifndef LWSCALE_CLI_SWEEP_LINES_H
#define LWSCALE_CLI_SWEEP_LINES_H

#include "userspace/cli/sweep/sweep.h"

/* Those of the last run, for struct repeat; NULL unless @lws is sim. */
json_t *lines_collect(struct lwscale *lws);

/* The worst of all repeats together, as the result has them; or null. */
json_t *lines_json(const struct point *point, uint32_t workers);

#endif
