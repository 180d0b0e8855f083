// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/common/text.h"
#include "userspace/common/text_file.h"

/* What editors write, and the one character or none that it stands for. */
static const struct {
	const char *from, *to;
} spellings[] = { { "\r\n", "\n" },
		  { "\r", "\n" },
		  { "\f", " " },
		  { "\xef\xbb\xbf", "" }, /* byte-order mark */
		  { "\xe2\x80\x8b", "" }, /* zero-width space */
		  { "\xc2\xa0", " " }, /* no-break space */
		  { "\xe2\x80\xaf", " " }, /* narrow no-break space */
		  {} };

int lws_text_fail(const struct text_file *file, const char *format, ...)
{
	size_t length = strlen(file->path);
	/* A long path must leave room for the cause. */
	size_t cut = length > 160 ? length - 160 : 0;
	char cause[512];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return lws_fail(-EINVAL, "%s%s:%u: %s", cut ? "..." : "",
			file->path + cut, file->line, cause);
}

int lws_text_read(const char *path, unsigned int max_mib, char **data,
		  size_t *size)
{
	size_t limit = (size_t)max_mib << 20;

	*data = lws_read_file(path, limit + 1, size);
	if (!*data)
		return lws_fail(-errno, "cannot read %s: %m", path);
	if (*size > limit)
		return lws_fail(-EINVAL,
				"%s has over %u MiB; is it the right file?",
				path, max_mib);
	return 0;
}

/* Copies as much of @data as is UTF-8, and stores how much that was. */
static int copy_utf8(char *to, const char *data, size_t size, size_t *copied)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-8");
	size_t left = size, room = size;
	char *from = (char *)data, *end = to;

	if ((intptr_t)converter == -1)
		return lws_fail_errno(-errno, "read UTF-8");
	iconv(converter, &from, &left, &end, &room);
	iconv_close(converter);
	/* iconv lets through what lies past U+10FFFF, where Unicode ends. */
	*copied = 0;
	while (to + *copied < end && strncmp(to + *copied, "\xf4\x90", 2) < 0)
		++*copied;
	return 0;
}

/* Copies one character, which never grows. Returns the bytes that it took. */
static size_t respell(const char *in, char **out)
{
	for (size_t i = 0; spellings[i].from; i++) {
		if (*in != *spellings[i].from ||
		    strncmp(in, spellings[i].from, strlen(spellings[i].from)) !=
			    0)
			continue;
		if (*spellings[i].to)
			*(*out)++ = *spellings[i].to;
		return strlen(spellings[i].from);
	}
	*(*out)++ = *in;
	return 1;
}

int lws_text_decode(struct text_file *file, const char *path, const char *data,
		    size_t size)
{
	char *out = calloc(size + 1, 1);
	size_t valid = 0;
	int err;

	*file = (struct text_file){ path, out, out, 1 };
	if (!out)
		return lws_fail_errno(-ENOMEM, "read the file");
	err = copy_utf8(out, data, size, &valid);
	if (err)
		return err;
	for (size_t i = 0; i < valid;)
		i += respell(file->text + i, &out);
	*out = '\0';

	for (const char *c = file->text; c < out; c++) {
		if (*c == '\n')
			file->line++;
		else if ((unsigned char)*c < ' ' && *c != '\t')
			return lws_text_fail(
				file,
				"this is not text; save the file as UTF-8");
	}
	if (valid < size)
		return lws_text_fail(
			file,
			"this is not UTF-8; convert it with 'iconv -f WINDOWS-1252 -t UTF-8 FILE >NEW', or with -f UTF-16 if it was saved as \"Unicode\"");
	file->line = 0;
	return 0;
}

char *lws_text_line(struct text_file *file)
{
	if (!file->rest || !*file->rest)
		return NULL;
	file->line++;
	return strsep(&file->rest, "\n");
}

char *lws_trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
		*--end = '\0';
	return text + strspn(text, " \t");
}

char *lws_unquote(char *text)
{
	size_t length;

	text = lws_trim(text);
	length = strlen(text);
	if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
		return text;
	text[length - 1] = '\0';
	return lws_trim(text + 1);
}
