/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files that users write: studies, machines and latency matrices. */
#ifndef LWSCALE_COMMON_TEXT_FILE_H
#define LWSCALE_COMMON_TEXT_FILE_H

#include <stddef.h>

/*
 * These return 0 or a negative errno, whose cause is in lwscale_error(). The
 * caller frees what they store.
 */

/* The bytes of the file @path, of which there may be @max_mib MiB. */
int lws_file_read(const char *path, unsigned int max_mib, char **data,
		  size_t *size);

/*
 * Those bytes as a string, if they are UTF-8: with no byte-order mark, a line feed
 * alone between lines, and plain spaces. @path is for messages.
 */
int lws_text_decode(const char *path, const char *data, size_t size,
		    char **text);

/* Sets lwscale_error() to "PATH:LINE: CAUSE". Returns -EINVAL. */
int lws_fail_at(const char *path, unsigned int line, const char *cause);

#endif
