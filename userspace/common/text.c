// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/text.h"

/* /proc/interrupts has some megabytes on the largest machines. */
#define MAX_SYSTEM_TEXT (64 << 20)

/* A pipe has no size to ask for, and nor has a file of /proc. */
char *lws_read_file(const char *path, size_t most, size_t *size)
{
	FILE *file = fopen(path, "re"), *copy;
	char *data = NULL, block[BUFSIZ];
	size_t got;
	int err;

	if (!file)
		return NULL;
	copy = open_memstream(&data, size);
	while (copy &&
	       (got = fread(block, 1, most < BUFSIZ ? most : BUFSIZ, file)) &&
	       fwrite(block, got, 1, copy))
		most -= got;
	err = ferror(file) ? errno : 0;
	if (!copy || ferror(copy) | fclose(copy))
		err = ENOMEM;
	fclose(file);
	if (!err)
		return data;
	free(data);
	errno = err;
	return NULL;
}

char *lws_read_text(const char *path)
{
	size_t size;
	char *text = lws_read_file(path, MAX_SYSTEM_TEXT, &size);

	if (text && size && text[size - 1] == '\n')
		text[--size] = '\0';
	if (text && size && strlen(text) == size)
		return text;
	free(text);
	return NULL;
}

bool lws_has_word(const char *text, char separator, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = text && length ? strstr(text, word) : NULL; at;
	     at = strstr(at + 1, word))
		if ((at == text || at[-1] == separator) &&
		    (!at[length] || at[length] == separator))
			return true;
	return false;
}
