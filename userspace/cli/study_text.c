// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/json.h"
#include "userspace/cli/study_text.h"
#include "userspace/cli/util.h"

static const struct {
	const char *from, *to;
} spellings[] = {
	{ "\r\n", "\n" },	 { "\r", "\n" },	 { "\t", " " },
	{ "\f", " " },		 { "\xef\xbb\xbf", "" }, /* byte-order mark */
	{ "\xe2\x80\x8b", "" }, /* zero-width space */
	{ "\xc2\xa0", " " }, /* no-break space */
	{ "\xe2\x80\xaf", " " }, /* narrow no-break space */
};

/* NULL for UTF-8. */
static const char *guess_encoding(const char *data, size_t size)
{
	if (size >= 2 &&
	    (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2)))
		return "UTF-16";
	return is_utf8(data, size) ? NULL : "WINDOWS-1252";
}

/* Converts as far as it can, and returns whether that was all. */
static bool convert(const char *data, size_t size, char *text, size_t *length)
{
	const char *encoding = guess_encoding(data, size);
	size_t room = 3 * size;
	char *in = (char *)data, *out = text;
	iconv_t converter;

	if (!encoding) {
		memcpy(text, data, size);
		*length = size;
		return true;
	}
	converter = iconv_open("UTF-8", encoding);
	if ((intptr_t)converter != -1) {
		iconv(converter, &in, &size, &out, &room);
		iconv_close(converter);
	}
	*length = out - text;
	return !size;
}

/* Copies one character, which never grows. Returns the bytes that it took. */
static size_t respell(const char *in, char **out)
{
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		size_t length = strlen(spellings[i].from);

		if (strncmp(in, spellings[i].from, length) != 0)
			continue;
		if (*spellings[i].to)
			*(*out)++ = *spellings[i].to;
		return length;
	}
	*(*out)++ = *in;
	return 1;
}

char *study_text_decode(const char *data, size_t size, unsigned int *line)
{
	char *text = xcalloc(size + 1, 3), *out = text;
	size_t length = 0;
	bool good = !size || convert(data, size, text, &length);

	for (size_t i = 0; i < length;)
		i += respell(text + i, &out);
	*out = '\0';

	*line = 1;
	for (const char *c = text; c < out; c++) {
		if (*c == '\n') {
			++*line;
		} else if ((unsigned char)*c < ' ') {
			good = false;
			break;
		}
	}
	if (good)
		return text;
	free(text);
	return NULL;
}
