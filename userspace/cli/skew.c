// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "userspace/cli/catalog.h"
#include "userspace/cli/skew.h"
#include "userspace/cli/util.h"
#include "userspace/lib/skew.h"

static _Noreturn void refuse(const struct lwscale *lws, const char *what,
			     const char *name)
{
	die(STATUS_FAILED, "the module lacks %s '%s'; %s", what, name,
	    lws_skew(lws));
}

void skew_require(const struct lwscale *lws, enum lwscale_table table,
		  const char *name)
{
	static const char *const nouns[] = {
		[LWSCALE_TABLE_LOCKS] = "lock",
		[LWSCALE_TABLE_SCENARIOS] = "scenario",
		[LWSCALE_TABLE_COUNTERS] = "counter",
	};
	const struct lwscale_describe *ours;

	if (!lws_skew(lws) || lwscale_find_entry(lws, table, 0, name))
		return;
	ours = lwscale_find_entry(catalog_native(), table, 0, name);
	/* No version of the module has native's rivals. */
	if (ours &&
	    !(table == LWSCALE_TABLE_LOCKS && ours->flags & LWSCALE_LOCK_RIVAL))
		refuse(lws, nouns[table], name);
}

static const struct lwscale_describe *
find_param(const struct lwscale *lws, const char *scenario, const char *name)
{
	const struct lwscale_describe *entry =
		lwscale_find_entry(lws, LWSCALE_TABLE_SCENARIOS, 0, scenario);

	if (!entry)
		return NULL;
	return lwscale_find_entry(lws, LWSCALE_TABLE_PARAMS, entry->index,
				  name);
}

void skew_require_param(const struct lwscale *lws, const char *scenario,
			const char *name)
{
	if (lws_skew(lws) && !find_param(lws, scenario, name) &&
	    find_param(catalog_native(), scenario, name))
		refuse(lws, "parameter", name);
}

void skew_require_options(const struct lwscale *lws, const char *scenario,
			  const struct options *options)
{
	const char *key;
	json_t *value;

	json_object_foreach(options->values, key, value)
		skew_require_param(lws, scenario, key);
}

static bool has_choice(const struct lwscale_describe *param, const char *word)
{
	struct names choices = names_split(param->choices, '|');
	bool found = names_find(&choices, word) >= 0;

	names_free(&choices);
	return found;
}

void skew_require_value(const struct lwscale *lws, const char *scenario,
			const struct lwscale_describe *param, const char *text)
{
	const struct lwscale_describe *ours;

	if (param->type == LWSCALE_PARAM_LOCK)
		skew_require(lws, LWSCALE_TABLE_LOCKS, text);
	if (param->type != LWSCALE_PARAM_CHOICE || !lws_skew(lws))
		return;
	ours = find_param(catalog_native(), scenario, param->name);
	if (ours && has_choice(ours, text) && !has_choice(param, text))
		refuse(lws, param->name, text);
}

unsigned int skew_default_isolation(const struct lwscale *lws)
{
	const struct lwscale_info *info = lwscale_get_info(lws);

	if (info->default_isolation < ARRAY_SIZE(isolation_names))
		return info->default_isolation;
	if (info->isolations & 1U << LWSCALE_ISOLATION_COOPERATIVE)
		return LWSCALE_ISOLATION_COOPERATIVE;
	return LWSCALE_ISOLATION_NONE;
}

static void notice_counters(struct names *counters, const char *why)
{
	char *list = names_join(counters, ", ");

	if (counters->count)
		notice("counters that are not taken, since %s: %s", why, list);
	free(list);
	names_free(counters);
}

void skew_notice(const struct lwscale *lws)
{
	const struct lwscale_describe *counter;
	struct names lacking = {}, unknown = {};
	static bool told;

	if (told || !lws_skew(lws))
		return;
	told = true;
	blame(NULL);
	notice("going on, though %s", lws_skew(lws));

	for (counter = lwscale_get_entry(catalog_native(),
					 LWSCALE_TABLE_COUNTERS, 0, 0);
	     counter; counter = next_entry(catalog_native(), counter))
		if (!lwscale_find_entry(lws, LWSCALE_TABLE_COUNTERS, 0,
					counter->name))
			names_add(&lacking, counter->name);
	notice_counters(&lacking, "the module lacks them");

	for (counter = lwscale_get_entry(lws, LWSCALE_TABLE_COUNTERS, 0, 0);
	     counter; counter = next_entry(lws, counter))
		if (counter->type > LWSCALE_COUNTER_HISTOGRAM)
			names_add(&unknown, counter->name);
	notice_counters(&unknown, "lwscale does not know their type");

	if (skew_default_isolation(lws) !=
	    lwscale_get_info(lws)->default_isolation)
		notice("lwscale does not know the module's default isolation, so its own is '%s'",
		       isolation_names[skew_default_isolation(lws)]);
}
