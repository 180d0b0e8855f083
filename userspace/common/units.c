// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/units.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

static const struct {
	struct unit units[12];
	const char *expected;
	const char *too_fine;
} quantities[] = {
	[QUANTITY_COUNT] = {
		{ { "", 1 } },
		"expected a whole number",
		"expected a whole number",
	},
	[QUANTITY_TIME] = {
		{ { "ns", 1 }, { "us", 1000 },
		  { "\xc2\xb5s", 1000 }, /* the micro sign */
		  { "\xce\xbcs", 1000 }, /* the Greek mu */
		  { "ms", NS_PER_MS }, { "s", NS_PER_SEC },
		  { "min", 60 * NS_PER_SEC }, { "h", 3600 * NS_PER_SEC } },
		"expected a time with a unit (ns, us, ms, s, min or h), such as 200ns",
		"not a whole number of nanoseconds",
	},
	[QUANTITY_BYTES] = {
		{ { "B", 1 }, { "", 1 }, { "bytes", 1 },
		  { "kB", 1ULL << 10 }, { "KiB", 1ULL << 10 },
		  { "MB", 1ULL << 20 }, { "MiB", 1ULL << 20 },
		  { "GB", 1ULL << 30 }, { "GiB", 1ULL << 30 },
		  { "TB", 1ULL << 40 }, { "TiB", 1ULL << 40 } },
		"expected a size in B, kB, MB, GB or TB, such as 32kB",
		"not a whole number of bytes",
	},
	[QUANTITY_PERCENT] = {
		{ { "%", 10000 }, { "", 10000 } },
		"expected a percentage, such as 50 or 0.1",
		"finer than 0.0001%",
	},
	[QUANTITY_DECIMAL] = {
		{ { "", 1000000 } },
		"expected a number, such as 0.99",
		"finer than 0.000001",
	},
	[QUANTITY_RATE] = {
		{ { "", 1 }, { "k", 1000 }, { "M", 1000000 }, { "G", 1000000000 },
		  { "/s", 1 }, { "k/s", 1000 }, { "M/s", 1000000 }, { "G/s", 1000000000 } },
		"expected operations a second, such as 200k, or a share of saturation, such as 50%",
		"not a whole number of operations a second",
	},
	[QUANTITY_CHANCE] = {
		{ { "%", 10000000 }, { "", 1000000000 } },
		"expected a probability, such as 0.001 or 0.1%",
		"finer than one in a billion",
	},
};

const struct unit *lws_units(enum quantity quantity)
{
	return quantities[quantity].units;
}

/* The scale of the unit that makes up all of @text, or 0. */
static uint64_t find_scale(enum quantity quantity, const char *text)
{
	const struct unit *unit;

	text += strspn(text, BLANKS);
	for (unit = quantities[quantity].units; unit->name; unit++)
		if (!strcasecmp(text, unit->name))
			return unit->scale;
	return 0;
}

static bool scale_whole(const char *digits, size_t count, uint64_t scale,
			uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < count; i++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, (digits[i] - '0') * scale,
					   value))
			return false;
	return true;
}

static bool scale_fraction(const char *digits, size_t count, uint64_t scale,
			   uint64_t *value)
{
	*value = 0;
	while (count--) {
		*value += (digits[count] - '0') * scale;
		if (*value % 10)
			return false;
		*value /= 10;
	}
	return true;
}

const char *lws_quantity_parse(enum quantity quantity, const char *text,
			       uint64_t *value)
{
	const char *whole = text + strspn(text, BLANKS);
	size_t nr_whole = strspn(whole, DIGITS);
	const char *fraction = whole + nr_whole + (whole[nr_whole] == '.');
	size_t nr_fraction = strspn(fraction, DIGITS);
	uint64_t scale = find_scale(quantity, fraction + nr_fraction), part;

	if (whole[0] == '-' && isdigit((unsigned char)whole[1]))
		return "cannot be negative";
	/* Zero is the same in every unit, so it needs none. */
	if (!whole[strspn(whole, "0.")] && !fraction[nr_fraction])
		scale = 1;
	if (!scale || nr_whole + nr_fraction == 0)
		return quantities[quantity].expected;

	if (!scale_fraction(fraction, nr_fraction, scale, &part))
		return quantities[quantity].too_fine;
	if (!scale_whole(whole, nr_whole, scale, value) ||
	    __builtin_add_overflow(*value, part, value))
		return "too large";
	return NULL;
}

const char *lws_real_parse(const char *text, bool decimal_comma, double *number)
{
	size_t whole = strspn(text, DIGITS);
	char copy[64], *end;
	locale_t plain;

	snprintf(copy, sizeof(copy), "%s", text);
	copy[strspn(copy, DIGITS ".,eE+-")] = '\0';
	if ((!whole && *text != '.') || whole >= sizeof(copy) - 1)
		return NULL;
	if (copy[whole] == ',') {
		if (!decimal_comma && *text != '0' &&
		    strspn(copy + whole + 1, DIGITS) == 3)
			return NULL;
		copy[whole] = '.';
	}
	plain = newlocale(LC_ALL_MASK, "C", NULL);
	if (!plain)
		return NULL;
	*number = strtod_l(copy, &end, plain);
	freelocale(plain);
	if (end == copy)
		return NULL;
	text += end - copy;
	return text + strspn(text, BLANKS);
}

bool lws_quantity_parse_real(enum quantity quantity, const char *text,
			     double *value)
{
	const char *unit = lws_real_parse(text, false, value);
	uint64_t scale = unit ? find_scale(quantity, unit) : 0;

	if (scale)
		*value *= (double)scale;
	return scale || (unit && !*unit && !*value);
}

bool lws_boolean_parse(const char *text, bool *value)
{
	static const char *const words[] = { "no", "yes",   "off",
					     "on", "false", "true",
					     "0",  "1",	    NULL };

	for (size_t i = 0; words[i]; i++) {
		*value = i % 2;
		if (!strcasecmp(text, words[i]))
			return true;
	}
	return false;
}
