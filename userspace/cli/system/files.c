// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/system/system.h"

#define MAX_TEXT (4 << 20)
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

size_t system_read(const char *path, void *buffer, size_t size)
{
	char *full = system_path(path);
	struct stat status;
	size_t done = 0;
	int fd = -1;

	if (!stat(full, &status) && S_ISREG(status.st_mode))
		fd = open(full, O_RDONLY | O_CLOEXEC);
	free(full);
	if (fd < 0)
		return 0;
	while (done < size) {
		ssize_t got = read(fd, (char *)buffer + done, size - done);

		if (got <= 0)
			break;
		done += got;
	}
	close(fd);
	return done;
}

static char *read_up_to(const char *path, size_t size)
{
	char *text = must(malloc(size + 1));
	size_t length = system_read(path, text, size);

	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	if (length && strlen(text) == length)
		return text;
	free(text);
	return NULL;
}

char *system_text(const char *path)
{
	return read_up_to(path, MAX_TEXT);
}

char *system_word(const char *path)
{
	char *word = read_up_to(path, MAX_WORD + 2);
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
