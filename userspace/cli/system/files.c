// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/system/system.h"
#include "userspace/common/text.h"

#define MAX_WORD 64

const char *system_root(void)
{
	const char *root = getenv("LWSCALE_SYSROOT");

	return root ? root : "";
}

char *system_path(const char *path)
{
	return xasprintf("%s%s", system_root(), path);
}

bool system_has(const char *path)
{
	char *full = system_path(path);
	bool found = !access(full, F_OK);

	free(full);
	return found;
}

/* NULL unless it is a regular file, since a FIFO would never end. The caller frees. */
static char *regular_path(const char *path)
{
	char *full = system_path(path);
	struct stat status;

	if (!stat(full, &status) && S_ISREG(status.st_mode))
		return full;
	free(full);
	return NULL;
}

char *system_bytes(const char *path, size_t most, size_t *size)
{
	char *full = regular_path(path);
	char *data = full ? lws_read_file(full, most, size) : NULL;

	free(full);
	return data;
}

char *system_text(const char *path)
{
	char *full = regular_path(path);
	char *text = full ? lws_read_text(full) : NULL;

	free(full);
	return text;
}

char *system_word(const char *path)
{
	char *word = system_text(path);
	size_t length = 0;

	if (!word)
		return NULL;
	while (isascii(word[length]) && isgraph((unsigned char)word[length]))
		length++;
	if (!word[length] && length <= MAX_WORD)
		return word;
	free(word);
	return NULL;
}

bool parse_integer(const char *text, long long *value)
{
	long long number;
	char *end;

	if (!text)
		return false;
	errno = 0;
	number = strtoll(text, &end, 10);
	if (errno || end == text || *end)
		return false;
	*value = number;
	return true;
}

bool system_integer(const char *path, long long *value)
{
	char *word = system_word(path);
	bool good = parse_integer(word, value);

	free(word);
	return good;
}
