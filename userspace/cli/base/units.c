// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "userspace/cli/base/base.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

struct unit {
	const char *name;
	uint64_t scale;
};

/* Units go from small to large; of equal ones, the first is for printing. */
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
		{ { "B", 1 }, { "", 1 },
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
	[QUANTITY_CHANCE] = {
		{ { "%", 10000000 }, { "", 1000000000 } },
		"expected a probability, such as 0.001 or 0.1%",
		"finer than one in a billion",
	},
};

struct text text_printf(const char *format, ...)
{
	struct text text;
	size_t end = sizeof(text.s) - 1;
	char longer[sizeof(text.s) + 1] = "";
	va_list args;

	va_start(args, format);
	vsnprintf(longer, sizeof(longer), format, args);
	va_end(args);
	/* JSON takes only whole UTF-8 characters. */
	while (end && (longer[end] & 0xc0) == 0x80)
		end--;
	memcpy(text.s, longer, end);
	text.s[end] = '\0';
	return text;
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

const char *quantity_parse(enum quantity quantity, const char *text,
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

/* Only a unit whose scale is a power of ten may leave a remainder. */
static struct text format_in(const struct unit *unit, uint64_t value)
{
	uint64_t rest = value % unit->scale;
	int places = 0;

	if (!rest)
		return text_printf("%" PRIu64 "%s", value / unit->scale,
				   unit->name);
	for (uint64_t scale = unit->scale; scale > 1; scale /= 10)
		places++;
	for (; rest % 10 == 0; rest /= 10)
		places--;
	return text_printf("%" PRIu64 ".%0*" PRIu64 "%s", value / unit->scale,
			   places, rest, unit->name);
}

struct text quantity_format(enum quantity quantity, uint64_t value)
{
	const struct unit *best = quantities[quantity].units;

	if (!value)
		return text_printf("0");
	for (const struct unit *unit = best; unit->name; unit++)
		if (unit->scale > best->scale && value % unit->scale == 0)
			best = unit;
	return format_in(best, value);
}

/* Three significant digits, in one of four units a thousand apart. */
static struct text round_in(const char *const units[4], double value)
{
	int unit = 0, places = 0;

	for (; unit < 3 && value >= 999.5; unit++)
		value /= 1000;
	if (unit || value != floor(value))
		places = (value < 99.95) + (value < 9.995);
	return text_printf("%.*f%s", places, value, units[unit]);
}

struct text round_rate(double per_second)
{
	static const char *const units[] = { "", "k", "M", "G" };

	return round_in(units, per_second);
}

struct text round_time(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };

	return round_in(units, ns);
}

struct text round_ratio(double ratio)
{
	return text_printf("%.*fx", ratio < 0.1 ? 4 : 2, ratio);
}

struct text round_plain(double value)
{
	return text_printf("%.2f", value);
}

struct text round_percent(double share)
{
	return text_printf("%.1f%%", 100 * share);
}

/* A miss in a thousand matters, so it must not round to 100%. */
struct text round_hits(double share)
{
	return text_printf("%.2f%%", floor(10000 * share + 1e-6) / 100);
}

struct text round_count(double count)
{
	return text_printf("%.0f", count);
}
