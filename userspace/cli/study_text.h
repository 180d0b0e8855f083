/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Text as editors save it, brought to one form. */
#ifndef LWSCALE_CLI_STUDY_TEXT_H
#define LWSCALE_CLI_STUDY_TEXT_H

#include <stddef.h>

/*
 * Returns UTF-8 with plain spaces and LF line ends, for the caller to free; or
 * NULL, with the line at which @data stops being text in *@line.
 */
char *study_text_decode(const char *data, size_t size, unsigned int *line);

#endif
