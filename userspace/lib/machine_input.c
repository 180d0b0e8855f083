// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Text and numbers, as editors and spreadsheets save them. */
#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "userspace/lib/internal.h"
#include "userspace/lib/machine_input.h"

#define DIGITS "0123456789"

int lws_input_fail(const struct machine_input *input, const char *format, ...)
{
	char cause[2 * LWSCALE_ERROR_LEN];
	size_t length = strlen(input->path);
	/* A long path must leave room for the cause. */
	size_t cut = length > 160 ? length - 160 : 0;
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return lws_fail(-EINVAL, "%s%s:%u: %s", cut ? "..." : "",
			input->path + cut, input->line, cause);
}

static char *put_utf8(char *to, unsigned int code)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	unsigned int more;

	if ((code >= 0x80 && code < 0xa0) ||
	    (code >= 0xd800 && code < 0xe000) || code > 0x10ffff)
		code = 0xfffd;
	more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	*to++ = leads[more] | code >> 6 * more;
	while (more--)
		*to++ = 0x80 | (code >> 6 * more & 0x3f);
	return to;
}

/* Takes a character of UTF-8, or else a byte of Latin-1. */
static unsigned int take_utf8(const unsigned char **at, size_t left)
{
	const unsigned char *bytes = *at;
	size_t more = (*bytes >= 0xc2) + (*bytes >= 0xe0) + (*bytes >= 0xf0);
	unsigned int code = *bytes & (0x3f >> more);

	++*at;
	if (!more || more >= left)
		return *bytes;
	for (size_t i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return *bytes;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	*at += more;
	return code;
}

static unsigned int take_utf16(const unsigned char **at, size_t left, bool big)
{
	const unsigned char *bytes = *at;
	unsigned int code = bytes[!big] << 8 | bytes[big];
	unsigned int low = left < 4 ? 0 : bytes[2 + !big] << 8 | bytes[2 + big];

	*at += 2;
	if ((code & 0xfc00) != 0xd800 || (low & 0xfc00) != 0xdc00)
		return code;
	*at += 2;
	return 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
}

int lws_input_decode(struct machine_input *input, const char *path,
		     const char *data, size_t size)
{
	const unsigned char *at = (const unsigned char *)data, *end = at + size;
	bool pairs = size && size % 2 == 0;
	bool big = pairs && !memcmp(data, "\xfe\xff", 2);
	bool wide = big || (pairs && !memcmp(data, "\xff\xfe", 2));
	char *to = malloc(3 * size + 1);
	unsigned int code = 0;

	*input = (struct machine_input){ path, to, to, 1 };
	if (!to)
		return lws_fail_errno(-ENOMEM, "read the machine");
	while (at < end) {
		bool after_return = code == '\r';

		code = wide ? take_utf16(&at, end - at, big) :
			      take_utf8(&at, end - at);
		if (code == 0xfeff || (code == '\n' && after_return))
			continue;
		if (code == '\r' || code == '\n') {
			*to++ = '\n';
			input->line++;
		} else if ((code < ' ' && code != '\t') || code == 0x7f) {
			return lws_input_fail(
				input,
				"this is not text; save the file as UTF-8");
		} else if (code == 0xa0 || code == 0x202f) {
			*to++ = ' ';
		} else {
			to = put_utf8(to, code);
		}
	}
	*to = '\0';
	input->line = 0;
	return 0;
}

static int cannot_read(const char *path)
{
	return lws_fail(-errno, "cannot read %s: %m", path);
}

int lws_input_read(struct machine_input *input, const char *path,
		   unsigned int max_mib)
{
	size_t limit = (size_t)max_mib << 20, size = 0, room = 0;
	FILE *file = fopen(path, "re");
	char *data = NULL;
	int err = 0;

	*input = (struct machine_input){ .path = path };
	if (!file)
		return cannot_read(path);
	while (!err && size == room) {
		char *larger;

		room = 2 * room + BUFSIZ > limit ? limit + 1 :
						   2 * room + BUFSIZ;
		larger = realloc(data, room);
		if (larger) {
			data = larger;
			size += fread(data + size, 1, room - size, file);
		}
		if (!larger || ferror(file))
			err = cannot_read(path);
		else if (size > limit)
			err = lws_fail(
				-EINVAL,
				"%s has over %u MiB; is it the right file?",
				path, max_mib);
	}
	fclose(file);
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
