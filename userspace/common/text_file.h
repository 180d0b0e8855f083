/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files that users write: studies, machines and latency matrices. */
#ifndef LWSCALE_COMMON_TEXT_FILE_H
#define LWSCALE_COMMON_TEXT_FILE_H

#include <stddef.h>

struct text_file {
	const char *path; /* for messages */
	char *text; /* the caller frees it */
	char *rest; /* after the last line that was taken */
	unsigned int line; /* that line's number */
};

/* The next two return 0 or a negative errno, whose cause is in lwscale_error(). */

/* The bytes of the file @path, of which there may be @max_mib MiB. The caller frees. */
int lws_text_read(const char *path, unsigned int max_mib, char **data,
		  size_t *size);

/*
 * Takes those bytes if they are UTF-8. The text has no byte-order mark, a line feed
 * alone between lines, and plain spaces.
 */
int lws_text_decode(struct text_file *file, const char *path, const char *data,
		    size_t size);

/* The next line, or NULL. */
char *lws_text_line(struct text_file *file);

/* Sets lwscale_error() to PATH:LINE and the message. Returns -EINVAL. */
int lws_text_fail(const struct text_file *file, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* These cut off the spaces around @text, and the second also a pair of quotes. */
char *lws_trim(char *text);
char *lws_unquote(char *text);

#endif
