/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Running gnuplot. */
#ifndef LWSCALE_CLI_REPORT_GNUPLOT_H
#define LWSCALE_CLI_REPORT_GNUPLOT_H

#include <stddef.h>

/* Returns what @script prints, for the caller to free. Dies on failure. */
char *gnuplot_run(const char *script, size_t *size);

#endif
