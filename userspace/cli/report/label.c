// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

#define ZERO_WIDTH_SPACE "\xe2\x80\x8b"

void label_print(FILE *file, const char *text)
{
	char *clean = clean_text(text, CLEAN_WHOLE);

	fputs(clean, file);
	free(clean);
}

void label_html(FILE *file, const char *text)
{
	char *clean = clean_text(text, CLEAN_WHOLE);

	for (const char *c = clean; *c; c++) {
		if (strchr("<>&\"'", *c))
			fprintf(file, "&#%d;", *c);
		else
			fputc(*c, file);
	}
	free(clean);
}

void html_wrap(FILE *file, const char *before, const char *text,
	       const char *after)
{
	fputs(before, file);
	label_html(file, text);
	fputs(after, file);
}

void html_cell(FILE *file, const char *text)
{
	html_wrap(file, "<td>", text ?: "-", "</td>");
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
	char *clean = clean_text(text, width);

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
