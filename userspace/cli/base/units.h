/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Numbers with units, read and written exactly and whatever the locale. */
#ifndef LWSCALE_CLI_BASE_UNITS_H
#define LWSCALE_CLI_BASE_UNITS_H

#include <stdint.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_SEC 1000000000ULL

enum quantity {
	QUANTITY_COUNT,
	QUANTITY_TIME, /* in nanoseconds */
	QUANTITY_BYTES,
	QUANTITY_PERCENT, /* in parts per million */
	QUANTITY_DECIMAL, /* in millionths */
	QUANTITY_CHANCE, /* in parts per billion */
};

/* A short string that is returned by value, so that nobody has to free it. */
struct text {
	char s[64];
};

/* Cuts what does not fit, between characters. */
struct text text_printf(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* Returns NULL, or what is wrong with @text. */
const char *quantity_parse(enum quantity quantity, const char *text,
			   uint64_t *value);

/* In a form that quantity_parse() reads back to the same value. */
struct text quantity_format(enum quantity quantity, uint64_t value);

/* Rounded for a table. */
struct text round_rate(double per_second); /* 12.3M */
struct text round_time(double ns); /* 1.50us */
struct text round_ratio(double ratio); /* 1.76x */
struct text round_plain(double value); /* 0.98 */
struct text round_percent(double share); /* 12.5% */
struct text round_hits(double share); /* 99.99%, rounded down */
struct text round_count(double count); /* 12345 */

#endif
