// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "userspace/cli/base/base.h"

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
	const struct unit *best = lws_units(quantity);

	if (!value)
		return text_printf("0");
	for (const struct unit *unit = best; unit->name; unit++)
		if (unit->scale > best->scale && value % unit->scale == 0)
			best = unit;
	return format_in(best, value);
}

bool is_digit_group(const char *item)
{
	return *item == '0' && strspn(item, "0123456789") == 3;
}

char *parse_in_range(const char *key, const char *text, enum quantity quantity,
		     uint64_t min, uint64_t max, uint64_t *value)
{
	const char *error = lws_quantity_parse(quantity, text, value);

	if (error)
		return xasprintf("--%s '%s': %s", key, text, error);
	if (*value < min || *value > max)
		return xasprintf("--%s '%s': must be from %s to %s", key, text,
				 quantity_format(quantity, min).s,
				 quantity_format(quantity, max).s);
	return NULL;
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

struct text round_per_op(double count)
{
	return text_printf(count < 0.1 ? "%.2g" : "%.2f", count);
}
