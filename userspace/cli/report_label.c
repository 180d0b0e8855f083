// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report_label.h"
#include "userspace/cli/util.h"

#define ELLIPSIS "\xe2\x80\xa6"
#define REPLACEMENT "\xef\xbf\xbd"
#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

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

char *label_clean(const char *text, size_t width)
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

void label_print(FILE *file, const char *text)
{
	char *clean = label_clean(text, LABEL_WHOLE);

	fputs(clean, file);
	free(clean);
}

void label_html(FILE *file, const char *text)
{
	char *clean = label_clean(text, LABEL_WHOLE);

	for (const char *c = clean; *c; c++) {
		if (strchr("<>&\"'", *c))
			fprintf(file, "&#%d;", *c);
		else
			fputc(*c, file);
	}
	free(clean);
}

/* gnuplot's drivers give these a meaning, or copy them to SVG unescaped. */
static bool starts_markup(const char *text)
{
	return !strncmp(text, "&#", 2) || !strncmp(text, "\\U+", 3) ||
	       !strncmp(text, "]>", 2);
}

static void put_octal(FILE *file, const char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(file, "\\%03o", (unsigned char)bytes[i]);
}

/*
 * gnuplot runs backticks and expands macros before it reads escapes, so it
 * finds neither in octal. Letters and digits are escaped too, because an escape
 * that starts with 0 would swallow a digit after it.
 */
static void quote(FILE *file, const char *text, size_t width, bool is_format)
{
	char *clean = label_clean(text, width);

	fputc('"', file);
	for (const char *c = clean; *c; c++) {
		put_octal(file, c, 1);
		if (is_format && *c == '%')
			put_octal(file, c, 1);
		if (starts_markup(c))
			put_octal(file, ZERO_WIDTH_SPACE,
				  strlen(ZERO_WIDTH_SPACE));
	}
	fputc('"', file);
	free(clean);
}

void label_gnuplot(FILE *file, const char *text, size_t width)
{
	quote(file, text, width, false);
}

void label_gnuplot_tic(FILE *file, const char *text, size_t width)
{
	quote(file, text, width, true);
}
