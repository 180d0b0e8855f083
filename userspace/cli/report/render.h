/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The forms that a report takes. */
#ifndef LWSCALE_CLI_REPORT_RENDER_H
#define LWSCALE_CLI_REPORT_RENDER_H

#include <stdio.h>

#include "userspace/cli/report/model.h"

void report_html(FILE *file, const struct report *report);
void report_text(FILE *file, const struct report *report);

#endif
