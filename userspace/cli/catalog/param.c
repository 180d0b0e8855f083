// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"

#define CERTAIN 1000000000
#define MAX_SHARE_PPM 10000000

/* The word for a lock parameter's 0, which leaves the choice to --lock. */
#define SAME_LOCK "same"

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
	[LWSCALE_PARAM_DATA] = { "file", NULL, QUANTITY_COUNT, 1 },
	[LWSCALE_PARAM_RATE] = { "rate", "RATE", QUANTITY_RATE, 1 },
};

/* A newer module's types can still be set, as raw numbers. */
static const struct param_type *type_of(const struct lwscale_describe *param)
{
	if (param->type >= ARRAY_SIZE(types))
		return &types[LWSCALE_PARAM_COUNT];
	return &types[param->type];
}

const char *param_type_name(const struct lwscale_describe *param)
{
	return type_of(param)->name;
}

const char *param_placeholder(const struct lwscale_describe *param)
{
	if (param->type == LWSCALE_PARAM_CHOICE ||
	    param->type == LWSCALE_PARAM_DATA)
		return param->choices;
	return type_of(param)->placeholder;
}

static char *parse_stall(const struct lwscale_describe *param, const char *text,
			 uint64_t *value)
{
	struct names parts = names_split(text, ':');
	uint64_t ppb = 0, ns = 0;
	char *error = NULL;

	if (parts.count == 2) {
		error = parse_in_range(param->name, parts.words[0],
				       QUANTITY_CHANCE, 0, CERTAIN, &ppb);
		if (!error)
			error = parse_in_range(param->name, parts.words[1],
					       QUANTITY_TIME, 0,
					       LWSCALE_STALL_NS(param->max),
					       &ns);
	} else if (strcmp(text, "0") != 0) {
		error = xasprintf(
			"--%s '%s': expected a probability and a time, such as 0.001:50us or 0.1%%:50us",
			param->name, text);
	}
	names_free(&parts);
	*value = LWSCALE_STALL(ppb, ns);
	return error;
}

static char *parse_lock(const struct lwscale *lws, const char *text,
			uint64_t *value)
{
	struct names locks = catalog_names(lws, LWSCALE_TABLE_LOCKS, 0);
	char *error = strcmp(text, SAME_LOCK) ?
			      names_choose(&locks, "lock", text, NULL) :
			      NULL;

	*value = 1 + names_find(&locks, text);
	names_free(&locks);
	return error;
}

static char *parse_rate(const struct lwscale_describe *param, const char *text,
			uint64_t *value)
{
	if (is_digit_group(text))
		return xasprintf(
			"--%s: a comma divides the values of a list, so write 1000 or 1k, and not 1,000",
			param->name);
	if (!strchr(text, '%'))
		return parse_in_range(param->name, text, QUANTITY_RATE,
				      param->min, param->max, value);
	if (lws_quantity_parse(QUANTITY_PERCENT, text, value) || !*value ||
	    *value > MAX_SHARE_PPM)
		return xasprintf(
			"--%s '%s': expected a share from 0.0001%% to 1000%%, such as 50%%",
			param->name, text);
	*value |= RATE_IS_SHARE;
	return NULL;
}

static bool is_share(const struct lwscale_describe *param, uint64_t value)
{
	return param->type == LWSCALE_PARAM_RATE && value & RATE_IS_SHARE;
}

char *param_parse(const struct lwscale *lws,
		  const struct lwscale_describe *param, const char *text,
		  uint64_t *value)
{
	switch (param->type) {
	case LWSCALE_PARAM_RATE:
		return parse_rate(param, text, value);
	case LWSCALE_PARAM_CHOICE:
		return choose(param->choices,
			      text_printf("--%s value", param->name).s, text,
			      value);
	case LWSCALE_PARAM_STALL:
		return parse_stall(param, text, value);
	case LWSCALE_PARAM_LOCK:
		return parse_lock(lws, text, value);
	default:
		return parse_in_range(param->name, text,
				      type_of(param)->quantity, param->min,
				      param->max, value);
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

static const char *lock_name(const struct lwscale *lws, uint64_t value)
{
	const struct lwscale_describe *lock =
		lwscale_get_entry(lws, LWSCALE_TABLE_LOCKS, 0, value - 1);

	if (!value)
		return SAME_LOCK;
	return lock ? lock->name : "-";
}

struct text param_format(const struct lwscale *lws,
			 const struct lwscale_describe *param, uint64_t value)
{
	if (is_share(param, value))
		return quantity_format(QUANTITY_PERCENT, value - RATE_IS_SHARE);
	if (param->type == LWSCALE_PARAM_CHOICE)
		return format_choice(param->choices, value);
	if (param->type == LWSCALE_PARAM_DATA)
		return value ? format_choice(param->choices, value - 1) :
			       text_printf("none");
	if (param->type == LWSCALE_PARAM_LOCK)
		return text_printf("%s", lock_name(lws, value));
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

void param_print_help(const struct lwscale *lws,
		      const struct lwscale_describe *param)
{
	char *help = xasprintf("%s (default %s)", param->help,
			       param_format(lws, param, param->initial).s);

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

/* An integer where possible, so that 1% reads 1 and not 1.0. */
static json_t *scaled(uint64_t value, uint32_t scale)
{
	if (value % scale)
		return json_real((double)value / scale);
	return json_integer((json_int_t)(value / scale));
}

json_t *param_json(const struct lwscale *lws,
		   const struct lwscale_describe *param, uint64_t value)
{
	if (is_share(param, value))
		return json_string(param_format(lws, param, value).s);
	switch (param->type) {
	case LWSCALE_PARAM_CHOICE:
		return json_string(format_choice(param->choices, value).s);
	case LWSCALE_PARAM_LOCK:
		return value ? json_string(lock_name(lws, value)) : json_null();
	case LWSCALE_PARAM_STALL:
		return json_pack("{so so}", "probability",
				 scaled(LWSCALE_STALL_PPB(value), CERTAIN),
				 "time_ns", scaled(LWSCALE_STALL_NS(value), 1));
	default:
		return scaled(value, type_of(param)->json_scale);
	}
}
