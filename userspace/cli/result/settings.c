// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/result/result.h"

/* The members of an object are settings of their own. */
static const struct {
	const char *key;
	enum setting_kind kind;
} settings[] = {
	{ "scenario", SETTING_WORKLOAD }, { "backend", SETTING_METHOD },
	{ "timing", SETTING_TIMING },	  { "isolation", SETTING_PLACE },
	{ "placement", SETTING_PLACE },	  { "mem_node", SETTING_PLACE },
	{ "window_ns", SETTING_PLACE },	  { "duration_ns", SETTING_METHOD },
	{ "warmup_ns", SETTING_WARMUP },  { "verify", SETTING_METHOD },
	{ "params", SETTING_WORKLOAD },	  { "tunables", SETTING_TUNABLE },
	{ "machine", SETTING_PLACE },	  { "workers", SETTING_WORKERS },
	{ "lock", SETTING_LOCK },
};

json_t *point_settings(const json_t *point, unsigned int kinds)
{
	bool settled = json_is_true(lookup(point, "auto_duration"));
	json_t *chosen = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const char *key = settings[i].key;
		json_t *value = lookup(point, key);

		/* Such a point took as long as it needed, which is no setting. */
		if (settled &&
		    (!strcmp(key, "duration_ns") || !strcmp(key, "warmup_ns")))
			value = NULL;
		if (!(settings[i].kind & kinds))
			continue;
		if (json_is_object(value))
			json_object_update(chosen, value);
		else
			put(chosen, key, or_null(value));
	}
	/* A result that has no such parameter was run without a rate. */
	if (kinds & SETTING_WORKLOAD && !json_object_get(chosen, "rate"))
		put(chosen, "rate", json_integer(0));
	return chosen;
}

bool setting_is_condition(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (!strcmp(settings[i].key, key))
			return settings[i].kind & SETTING_CONDITIONS;
	return false;
}

/* jq and its like may have rewritten the numbers. */
bool settings_equal(const json_t *a, const json_t *b)
{
	if (json_is_number(a) && json_is_number(b))
		return json_number_value(a) == json_number_value(b);
	return json_equal(a, b);
}

json_t *settings_varying(const json_t *list)
{
	json_t *seen = json_object(), *varying = json_object(), *item, *value;
	const char *key;
	size_t i;

	json_array_foreach(list, i, item) {
		json_object_foreach(item, key, value) {
			if (json_object_get(seen, key) &&
			    !settings_equal(value, json_object_get(seen, key)))
				put(varying, key, json_true());
			json_object_set(seen, key, value);
		}
	}
	json_decref(seen);
	return varying;
}

bool setting_is_time(const char *key)
{
	return !strcmp(strrchr(key, '_') ?: "", "_ns");
}

char *setting_option(const char *key)
{
	char *option = must(strndup(key, strlen(key) - (setting_is_time(key) ?
								strlen("_ns") :
								0)));

	for (char *c = option; *c; c++)
		if (*c == '_' || iscntrl((unsigned char)*c))
			*c = '-';
	return option;
}

char *setting_heading(const char *key)
{
	char *heading = setting_option(key);

	for (char *c = heading; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	return heading;
}

/* A file may have any number there. */
static struct text amount_text(enum quantity quantity, const json_t *value)
{
	double amount = json_number_value(value);

	return quantity_format(quantity, amount >= 0 && amount <= 0x1p63 ?
						 (uint64_t)amount :
						 0);
}

char *setting_text(const json_t *types, const char *key, const json_t *value)
{
	const char *type = json_string_value(json_object_get(types, key)) ?: "";
	json_t *chance = lookup(value, "probability");

	if (json_is_string(value))
		return xasprintf("%s", json_string_value(value));
	if (json_is_boolean(value))
		return xasprintf("%s", json_is_true(value) ? "on" : "off");
	if (json_is_number(value) && setting_is_time(key))
		return xasprintf("%s", amount_text(QUANTITY_TIME, value).s);
	if (json_is_integer(value) && !strcmp(type, "bytes"))
		return xasprintf("%s", amount_text(QUANTITY_BYTES, value).s);
	if (json_is_integer(value) && !strcmp(key, "rate"))
		return xasprintf("%s", amount_text(QUANTITY_RATE, value).s);
	if (json_is_number(value))
		return xasprintf("%.15g", json_number_value(value));
	if (json_number_value(chance) > 0)
		return xasprintf(
			"%.9g:%s", json_number_value(chance),
			amount_text(QUANTITY_TIME, lookup(value, "time_ns")).s);
	if (json_is_number(chance))
		return xasprintf("0");
	return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS) ?:
								  xasprintf("-");
}
