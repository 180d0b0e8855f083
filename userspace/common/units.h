/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The one grammar of numbers with units, and of booleans, whatever the locale. */
#ifndef LWSCALE_COMMON_UNITS_H
#define LWSCALE_COMMON_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_SEC 1000000000ULL

enum quantity {
	QUANTITY_COUNT,
	QUANTITY_TIME, /* in nanoseconds */
	QUANTITY_BYTES,
	QUANTITY_PERCENT, /* in parts per million */
	QUANTITY_DECIMAL, /* in millionths */
	QUANTITY_RATE, /* a second */
	QUANTITY_CHANCE, /* in parts per billion */
};

struct unit {
	const char *name;
	uint64_t scale;
};

/* From small to large, up to one with no name. Of equal ones, the first is for printing. */
const struct unit *lws_units(enum quantity quantity);

/* Reads @text exactly. Returns NULL, or what is wrong with it. */
const char *lws_quantity_parse(enum quantity quantity, const char *text,
			       uint64_t *value);

/* For a model's costs, which may be finer than the smallest unit. */
bool lws_quantity_parse_real(enum quantity quantity, const char *text,
			     double *value);

/*
 * Reads a number without a sign, whatever the locale, and returns what follows
 * it and its spaces, or NULL. A comma is a decimal mark, but one that could
 * also set off thousands is that only if @decimal_comma.
 */
const char *lws_real_parse(const char *text, bool decimal_comma,
			   double *number);

/* Reads yes or no, on or off, true or false, and 1 or 0. */
bool lws_boolean_parse(const char *text, bool *value);

#endif
