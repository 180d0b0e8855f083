/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Text from a result file, made fit to show and unable to act as anything else. */
#ifndef LWSCALE_CLI_REPORT_LABEL_H
#define LWSCALE_CLI_REPORT_LABEL_H

#include <stdio.h>

#include "userspace/cli/base/clean_text.h"

void label_print(FILE *file, const char *text);

/* For an element's content, or an attribute in quotes. */
void label_html(FILE *file, const char *text);

/* A string constant, for a gnuplot terminal that is set to noenhanced. */
void label_gnuplot(FILE *file, const char *text, size_t width);

/* The same for a tic, whose label gnuplot takes as a format. */
void label_gnuplot_tic(FILE *file, const char *text, size_t width);

#endif
