// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "userspace/cli/base/base.h"
#include "userspace/common/text.h"

void status_line(const char *text)
{
	static int shown;
	int length = (int)strlen(text);

	if (shown || length)
		fprintf(stderr, "%-*s\r", shown, text);
	shown = length;
}

static void vnotice(const char *origin, const char *format, va_list args)
{
	char *message, *line, *clean;

	if (vasprintf(&message, format, args) < 0)
		message = NULL;
	line = xasprintf("%s%s%s", origin ?: "", origin ? ": " : "",
			 (char *)must(message));
	/* Names of files, and what they hold, must not work the terminal. */
	clean = clean_text(line, CLEAN_WHOLE);
	status_line("");
	fprintf(stderr, "lwscale: %s\n", clean);
	free(clean);
	free(line);
	free(message);
}

void notice_at(const char *origin, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vnotice(origin, format, args);
	va_end(args);
}

void die_at(const char *origin, enum status status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vnotice(origin, format, args);
	va_end(args);
	exit(status);
}

void die_if(const char *origin, char *error)
{
	if (error)
		die_at(origin, STATUS_USAGE, "%s", error);
}

void *must(void *pointer)
{
	if (pointer)
		return pointer;
	/* die() would need memory. */
	fputs("lwscale: out of memory\n", stderr);
	exit(STATUS_FAILED);
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return must(reallocarray(array, count ? count : 1, size));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return must(text);
}

uint64_t monotonic_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

int memory_file(const void *bytes, size_t size)
{
	int fd = memfd_create("lwscale", MFD_CLOEXEC);

	if (fd < 0 || pwrite(fd, bytes, size, 0) == (ssize_t)size)
		return fd;
	close(fd);
	return -1;
}

uint64_t random_next(uint64_t *state)
{
	uint64_t x = *state += RANDOM_STEP;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

void hash_value(uint64_t *hash, uint64_t value)
{
	*hash ^= value;
	*hash = random_next(hash);
}

void hash_bytes(uint64_t *hash, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)bytes + at,
		       size - at < sizeof(word) ? size - at : sizeof(word));
		hash_value(hash, word);
	}
}

void hash_file(uint64_t *hash, const char *path)
{
	size_t size;
	char *data = lws_read_file(path, SIZE_MAX, &size);

	if (data)
		hash_bytes(hash, data, size);
	free(data);
}
