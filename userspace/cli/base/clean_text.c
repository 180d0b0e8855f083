// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <string.h>

#include "userspace/cli/base/base.h"

#define ELLIPSIS "\xe2\x80\xa6"
#define LIST_ITEM_WIDTH 18
#define REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at @text, or 0 if XML has no such character. */
static size_t character_length(const char *text)
{
	if (!strncmp(text, "\xef\xbf\xbe", 3) ||
	    !strncmp(text, "\xef\xbf\xbf", 3))
		return 0;
	for (size_t length = 1; length <= strnlen(text, 4); length++)
		if (isascii(*text) || is_utf8(text, length))
			return length;
	return 0;
}

static bool is_control(const char *text)
{
	return iscntrl((unsigned char)*text) ||
	       (*text == '\xc2' && (unsigned char)text[1] < 0xa0);
}

char *clean_text(const char *text, size_t width)
{
	char *clean = xcalloc(strlen(text) + 1, sizeof(REPLACEMENT));
	char *end = clean;

	for (size_t count = 1; *text; count++) {
		size_t length = character_length(text);
		const char *next = text + (length ? length : 1);

		if (count >= width && *next) {
			stpcpy(end, ELLIPSIS);
			break;
		}
		if (!length)
			end = stpcpy(end, REPLACEMENT);
		else if (is_control(text))
			*end++ = ' ';
		else
			end = mempcpy(end, text, length);
		text = next;
	}
	return clean;
}

/* Past so many characters of clean @text, or at its end. */
static char *skip_characters(char *text, size_t count)
{
	for (; *text && count; count--)
		text += character_length(text);
	return text;
}

/* At a space up to @end; after a comma if one is near, so that a list's items stay whole. */
static char *end_of_line(char *line, char *end)
{
	char *space = *end ? memrchr(line, ' ', end + 1 - line) : NULL;

	if (!space || space == line)
		return end;
	for (char *c = space; c > line && end - c < LIST_ITEM_WIDTH; c--)
		if (*c == ' ' && strchr(",;", c[-1]))
			return c;
	return space;
}

struct names clean_lines(const char *text, size_t width)
{
	char *clean = clean_text(text, CLEAN_WHOLE), *line = clean;
	struct names lines = {};

	do {
		char *end = end_of_line(line, skip_characters(line, width));

		names_addf(&lines, "%.*s", (int)(end - line), line);
		line = end + strspn(end, " ");
	} while (*line);
	free(clean);
	return lines;
}
