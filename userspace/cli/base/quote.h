/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Arguments and names of files, which may hold any bytes, as valid UTF-8. */
#ifndef LWSCALE_CLI_BASE_QUOTE_H
#define LWSCALE_CLI_BASE_QUOTE_H

#include <jansson.h>

/* @word as Bash would read it back. The caller frees. */
char *shell_quote(const char *word);

/* @text as a JSON string, quoted in that way only if it is not printable UTF-8. */
json_t *quoted_json(const char *text);

#endif
