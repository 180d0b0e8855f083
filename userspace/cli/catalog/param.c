// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"

#define CERTAIN 1000000000

/* The word for a lock parameter's 0, which leaves the choice to --lock. */
#define SAME_LOCK "same"

static struct names locks;

static const struct param_type {
	const char *name;
	const char *placeholder;
	enum quantity quantity;
	uint32_t json_scale;
} types[] = {
	[LWSCALE_PARAM_COUNT] = { "count", "N", QUANTITY_COUNT, 1 },
	[LWSCALE_PARAM_NS] = { "time", "TIME", QUANTITY_TIME, 1 },
	[LWSCALE_PARAM_BYTES] = { "bytes", "SIZE", QUANTITY_BYTES, 1 },
	[LWSCALE_PARAM_PERCENT] = { "percent", "PERCENT", QUANTITY_PERCENT,
				    10000 },
	[LWSCALE_PARAM_CHOICE] = { "choice", NULL, QUANTITY_COUNT, 1 },
	[LWSCALE_PARAM_ZIPF] = { "zipf", "S", QUANTITY_DECIMAL, 1000000 },
	[LWSCALE_PARAM_STALL] = { "stall", "P:TIME", QUANTITY_TIME, 1 },
	[LWSCALE_PARAM_LOCK] = { "lock", "LOCK", QUANTITY_COUNT, 1 },
};

/* A newer module's types can still be set, as raw numbers. */
static const struct param_type *type_of(const struct lwscale_describe *param)
{
	if (param->type >= ARRAY_SIZE(types))
		return &types[LWSCALE_PARAM_COUNT];
	return &types[param->type];
}

void param_use_locks(const struct lwscale *lws)
{
	names_free(&locks);
	locks = catalog_names(lws, LWSCALE_TABLE_LOCKS, 0);
}

const char *param_type_name(const struct lwscale_describe *param)
{
	return type_of(param)->name;
}

const char *param_placeholder(const struct lwscale_describe *param)
{
	if (param->type == LWSCALE_PARAM_CHOICE)
		return param->choices;
	return type_of(param)->placeholder;
}

uint64_t parse_in_range(const char *key, const char *text,
			enum quantity quantity, uint64_t min, uint64_t max)
{
	uint64_t value = 0;
	const char *error = lws_quantity_parse(quantity, text, &value);

	if (error)
		die(STATUS_USAGE, "--%s '%s': %s", key, text, error);
	if (value < min || value > max)
		die(STATUS_USAGE, "--%s '%s': must be from %s to %s", key, text,
		    quantity_format(quantity, min).s,
		    quantity_format(quantity, max).s);
	return value;
}

static uint64_t parse_stall(const struct lwscale_describe *param,
			    const char *text)
{
	struct names parts;
	uint64_t ppb, ns;

	if (!strcmp(text, "0"))
		return 0;
	parts = names_split(text, ':');
	if (parts.count != 2)
		die(STATUS_USAGE,
		    "--%s '%s': expected a probability and a time, such as 0.001:50us or 0.1%%:50us",
		    param->name, text);
	ppb = parse_in_range(param->name, parts.words[0], QUANTITY_CHANCE, 0,
			     CERTAIN);
	ns = parse_in_range(param->name, parts.words[1], QUANTITY_TIME, 0,
			    LWSCALE_STALL_NS(param->max));
	names_free(&parts);
	return LWSCALE_STALL(ppb, ns);
}

uint64_t param_parse(const struct lwscale_describe *param, const char *text)
{
	switch (param->type) {
	case LWSCALE_PARAM_CHOICE:
		return choose(param->choices,
			      text_printf("--%s value", param->name).s, text);
	case LWSCALE_PARAM_STALL:
		return parse_stall(param, text);
	case LWSCALE_PARAM_LOCK:
		if (!strcmp(text, SAME_LOCK))
			return 0;
		return 1 + names_choose(&locks, "lock", text);
	default:
		return parse_in_range(param->name, text,
				      type_of(param)->quantity, param->min,
				      param->max);
	}
}

static struct text format_choice(const char *choices, uint64_t value)
{
	struct names names = names_split(choices, '|');
	struct text text;

	text = text_printf("%s",
			   value < names.count ? names.words[value] : "?");
	names_free(&names);
	return text;
}

static const char *lock_name(uint64_t value)
{
	if (!value)
		return SAME_LOCK;
	return value <= locks.count ? locks.words[value - 1] : "-";
}

struct text param_format(const struct lwscale_describe *param, uint64_t value)
{
	if (param->type == LWSCALE_PARAM_CHOICE)
		return format_choice(param->choices, value);
	if (param->type == LWSCALE_PARAM_LOCK)
		return text_printf("%s", lock_name(value));
	if (param->type == LWSCALE_PARAM_STALL && value)
		return text_printf("%s:%s",
				   quantity_format(QUANTITY_CHANCE,
						   LWSCALE_STALL_PPB(value))
					   .s,
				   quantity_format(QUANTITY_TIME,
						   LWSCALE_STALL_NS(value))
					   .s);
	return quantity_format(type_of(param)->quantity, value);
}

void param_print_help(const struct lwscale_describe *param)
{
	char *help = xasprintf("%s (default %s)", param->help,
			       param_format(param, param->initial).s);

	options_print_line(param->name, param_placeholder(param), help);
	free(help);
}

struct text param_key(const struct lwscale_describe *param)
{
	const char *suffix = param->type == LWSCALE_PARAM_NS ? "_ns" : "";
	struct text key = text_printf("%s%s", param->name, suffix);

	for (char *c = key.s; *c; c++)
		if (*c == '-')
			*c = '_';
	return key;
}

char *param_key_option(const char *key)
{
	char *option = must(strdup(key));

	if (param_key_is_time(option))
		*strrchr(option, '_') = '\0';
	for (char *c = option; *c; c++)
		if (*c == '_')
			*c = '-';
	return option;
}

bool param_key_is_time(const char *key)
{
	const char *suffix = strrchr(key, '_');

	return suffix && !strcmp(suffix, "_ns");
}

/* A size's key does not show what it is, but all back ends agree on that. */
bool param_key_is_size(const char *key)
{
	const struct lwscale *native = catalog_native();
	const struct lwscale_describe *scenario, *param;

	for (scenario =
		     lwscale_get_entry(native, LWSCALE_TABLE_SCENARIOS, 0, 0);
	     scenario; scenario = next_entry(native, scenario))
		for (param = lwscale_get_entry(native, LWSCALE_TABLE_PARAMS,
					       scenario->index, 0);
		     param; param = next_entry(native, param))
			if (param->type == LWSCALE_PARAM_BYTES &&
			    !strcmp(param_key(param).s, key))
				return true;
	return false;
}

/* An integer where possible, so that 1% reads 1 and not 1.0. */
static json_t *scaled(uint64_t value, uint32_t scale)
{
	if (value % scale)
		return json_real((double)value / scale);
	return json_integer((json_int_t)(value / scale));
}

json_t *param_json(const struct lwscale_describe *param, uint64_t value)
{
	switch (param->type) {
	case LWSCALE_PARAM_CHOICE:
		return json_string(format_choice(param->choices, value).s);
	case LWSCALE_PARAM_LOCK:
		return value ? json_string(lock_name(value)) : json_null();
	case LWSCALE_PARAM_STALL:
		return json_pack("{so so}", "probability",
				 scaled(LWSCALE_STALL_PPB(value), CERTAIN),
				 "time_ns", scaled(LWSCALE_STALL_NS(value), 1));
	default:
		return scaled(value, type_of(param)->json_scale);
	}
}
