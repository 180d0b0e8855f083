// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/text.h"

char *lws_read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;
	ssize_t length;

	if (!file)
		return NULL;
	length = getdelim(&text, &size, '\0', file);
	fclose(file);
	if (length <= 0) {
		free(text);
		return NULL;
	}
	if (text[length - 1] == '\n')
		text[length - 1] = '\0';
	return text;
}

bool lws_has_word(const char *text, char separator, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = text ? strstr(text, word) : NULL; at;
	     at = strstr(at + 1, word))
		if ((at == text || at[-1] == separator) &&
		    (!at[length] || at[length] == separator))
			return true;
	return false;
}
