/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The system's files, which may be missing or hold anything. Paths are
 * absolute, and are taken to be below $LWSCALE_SYSROOT if that is set.
 */
#ifndef LWSCALE_CLI_SYSTEM_FILES_H
#define LWSCALE_CLI_SYSTEM_FILES_H

#include <stdbool.h>
#include <sys/types.h>

/* "" on the machine itself. */
const char *system_root(void);

/* The caller frees. */
char *system_path(const char *path);

bool system_has(const char *path);

/* Reads up to @size bytes of a regular file, and returns how many. */
size_t system_read(const char *path, void *buffer, size_t size);

/* Without its last newline; NULL if empty or unreadable. The caller frees. */
char *system_text(const char *path);

/* The same, but NULL unless it is one short word of printable ASCII. */
char *system_word(const char *path);

/* False, leaving @value alone, unless there is an integer and nothing else. */
bool parse_integer(const char *text, long long *value);
bool system_integer(const char *path, long long *value);

#endif
