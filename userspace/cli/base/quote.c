// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"

static bool is_printable(const char *word)
{
	char *clean = clean_text(word, CLEAN_WHOLE);
	bool printable = !strcmp(clean, word);

	free(clean);
	return printable;
}

static bool is_plain(const char *word)
{
	for (const char *c = word; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("%+,-./:=@_", *c))
			return false;
	return *word;
}

char *shell_quote(const char *word)
{
	bool printable = is_printable(word);
	char *quoted, *end;

	if (is_plain(word))
		return must(strdup(word));
	quoted = xcalloc(strlen(word) + 1, 4);
	end = stpcpy(quoted, printable ? "'" : "$'");
	for (; *word; word++) {
		unsigned char c = *word;

		if (printable && c == '\'')
			end = stpcpy(end, "'\\''");
		else if (printable || isalnum(c))
			*end++ = *word;
		else
			end = stpcpy(end, text_printf("\\%03o", c).s);
	}
	*end = '\'';
	return quoted;
}

json_t *quoted_json(const char *text)
{
	char *quoted;
	json_t *json;

	if (is_printable(text))
		return json_string(text);
	quoted = shell_quote(text);
	json = json_string(quoted);
	free(quoted);
	return json;
}
