/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reading whole files, and the words in them. */
#ifndef LWSCALE_COMMON_TEXT_H
#define LWSCALE_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* At @most so many bytes and then a NUL, for the caller to free; or NULL, with errno. */
char *lws_read_file(const char *path, size_t most, size_t *size);

/* A file of the system without its last newline; NULL unless it has some text. */
char *lws_read_text(const char *path);

/* Is @word one of those that @separator divides @text into? It may be NULL. */
bool lws_has_word(const char *text, char separator, const char *word);

#endif
