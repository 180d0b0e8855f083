// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/base/base.h"

#define ELLIPSIS "\xe2\x80\xa6"
#define REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at @text, or 0 if XML has no such character. */
static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	if (*code < 0xc0 || *code > 0xf4)
		return 0;
	length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || *code == 0xfffe ||
	    *code == 0xffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

char *clean_text(const char *text, size_t width)
{
	char *clean = xcalloc(strlen(text) + 1, sizeof(REPLACEMENT));
	char *end = clean;

	for (size_t count = 1; *text; count++) {
		uint32_t code;
		size_t length = decode(text, &code);
		const char *next = text + (length ? length : 1);

		if (count >= width && *next) {
			stpcpy(end, ELLIPSIS);
			break;
		}
		if (!length)
			end = stpcpy(end, REPLACEMENT);
		else if (code < ' ' || (code >= 0x7f && code < 0xa0))
			*end++ = ' ';
		else
			end = mempcpy(end, text, length);
		text = next;
	}
	return clean;
}
