/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Messages, exit statuses, allocation that cannot fail, and other small tools. */
#ifndef LWSCALE_CLI_BASE_UTIL_H
#define LWSCALE_CLI_BASE_UTIL_H

#include <stddef.h>
#include <stdint.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define PRINTF_LIKE(string, first) \
	__attribute__((format(printf, string, first)))

enum status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_VIOLATION = 3,
};

void notice(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void die(enum status status, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* Starts the messages from now on with @place, such as "FILE:LINE"; or NULL. */
void set_error_context(const char *place);

/* Keeps @text on the terminal's last line until the next message; "" clears. */
void status_line(const char *text);

/* Returns @pointer, or dies for lack of memory if it is NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *array, size_t count, size_t size);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

uint64_t monotonic_ns(void);

/* SplitMix64, which adds RANDOM_STEP to @state each time. */
#define RANDOM_STEP 0x9e3779b97f4a7c15
uint64_t random_next(uint64_t *state);

/* These stir @hash, for telling things apart. A missing file adds nothing. */
void hash_value(uint64_t *hash, uint64_t value);
void hash_file(uint64_t *hash, const char *path);

#endif
