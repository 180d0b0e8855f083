/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Text from outside, such as the name of a file, made safe to show. */
#ifndef LWSCALE_CLI_BASE_CLEAN_TEXT_H
#define LWSCALE_CLI_BASE_CLEAN_TEXT_H

#include <stddef.h>
#include <stdint.h>

#define CLEAN_WHOLE SIZE_MAX

/*
 * Valid UTF-8 with spaces for control characters, cut to @width characters. The
 * caller frees.
 */
char *clean_text(const char *text, size_t width);

#endif
