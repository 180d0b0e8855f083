/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Small files of the system, and the words in them. */
#ifndef LWSCALE_COMMON_TEXT_H
#define LWSCALE_COMMON_TEXT_H

#include <stdbool.h>

/* Without its last newline; NULL if it cannot be read. The caller frees. */
char *lws_read_text(const char *path);

/* Is @word one of those that @separator divides @text into? It may be NULL. */
bool lws_has_word(const char *text, char separator, const char *word);

#endif
