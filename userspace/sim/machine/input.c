// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Lines and numbers, as editors and spreadsheets save them. */
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/common/text_file.h"
#include "userspace/sim/machine/input.h"

#define DIGITS "0123456789"

int lws_input_fail(const struct machine_input *input, const char *format, ...)
{
	char cause[2 * LWSCALE_ERROR_LEN];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return lws_fail_at(input->path, input->line, cause);
}

int lws_input_decode(struct machine_input *input, const char *path,
		     const char *data, size_t size)
{
	char *text;
	int err = lws_text_decode(path, data, size, &text);

	*input = (struct machine_input){ .path = path,
					 .text = text,
					 .rest = text };
	return err;
}

int lws_input_read(struct machine_input *input, const char *path,
		   unsigned int max_mib)
{
	size_t size;
	char *data;
	int err = lws_file_read(path, max_mib, &data, &size);

	*input = (struct machine_input){ .path = path };
	if (!err)
		err = lws_input_decode(input, path, data, size);
	free(data);
	return err;
}

char *lws_input_line(struct machine_input *input)
{
	if (!input->rest || !*input->rest)
		return NULL;
	input->line++;
	return strsep(&input->rest, "\n");
}

static char *trim_spaces(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
		*--end = '\0';
	return text + strspn(text, " \t");
}

char *lws_input_trim(char *text)
{
	size_t length;

	text = trim_spaces(text);
	length = strlen(text);
	if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
		return text;
	text[length - 1] = '\0';
	return trim_spaces(text + 1);
}

const char *lws_input_number(const char *text, bool decimal_comma,
			     double *number)
{
	size_t whole = strspn(text, DIGITS);
	char copy[64], *end;
	locale_t plain;

	snprintf(copy, sizeof(copy), "%s", text);
	copy[strspn(copy, DIGITS ".,eE+-")] = '\0';
	if ((!whole && *text != '.') || whole >= sizeof(copy) - 1)
		return NULL;
	if (copy[whole] == ',') {
		if (!decimal_comma && *text != '0' &&
		    strspn(copy + whole + 1, DIGITS) == 3)
			return NULL;
		copy[whole] = '.';
	}
	plain = newlocale(LC_ALL_MASK, "C", NULL);
	if (!plain)
		return NULL;
	*number = strtod_l(copy, &end, plain);
	freelocale(plain);
	if (end == copy)
		return NULL;
	text += end - copy;
	return text + strspn(text, " \t");
}

void lws_list_append(char *list, size_t size, const char *name)
{
	size_t used = strlen(list);

	snprintf(list + used, size - used, "%s%s", used ? ", " : "", name);
}
