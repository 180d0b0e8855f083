// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/compare/compare.h"
#include "userspace/cli/system/system.h"

const char *const side_names[] = { "a", "b" };

/* These say how a workload was run. They need match only where they vary. */
static const char *const conditions[] = {
	"backend",   "isolation",   "placement", "mem_node",
	"window_ns", "duration_ns", "warmup_ns", "verify",
};

static bool is_condition(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(conditions); i++)
		if (!strcmp(conditions[i], name))
			return true;
	return false;
}

static void put_param(json_t *settings, const char *name, json_t *value)
{
	const char *key;
	json_t *member;

	if (!json_is_object(value)) {
		put(settings, name, json_incref(value));
		return;
	}
	json_object_foreach(value, key, member) {
		char *path = xasprintf("%s_%s", name, key);

		put_param(settings, path, member);
		free(path);
	}
}

json_t *point_settings(const json_t *point)
{
	json_t *settings = json_object(), *params = lookup(point, "params");
	const char *key;
	json_t *value;

	put(settings, "scenario", copy_at(point, "scenario"));
	for (size_t i = 0; i < ARRAY_SIZE(conditions); i++)
		put(settings, conditions[i], copy_at(point, conditions[i]));
	/* Each point then took as long as it needed, which is no setting. */
	if (json_is_true(lookup(point, "auto_duration"))) {
		put(settings, "duration_ns", json_null());
		put(settings, "warmup_ns", json_null());
	}
	json_object_foreach(params, key, value)
		put_param(settings, key, value);
	put(settings, "workers", copy_at(point, "workers"));
	return settings;
}

static const char *lock_of(const json_t *point)
{
	return json_string_value(lookup(point, "lock"));
}

static void check_locks(const struct matching *matching, int side)
{
	json_t *points = lookup(matching->results[side], "results"), *point;
	const struct names *wanted = &matching->locks[side];
	struct names present = {};
	size_t i;

	json_array_foreach(points, i, point)
		names_add_once(&present, lock_of(point));
	if (!present.count)
		die(STATUS_USAGE, "%s: has no points", matching->paths[side]);
	for (i = 0; i < wanted->count; i++)
		if (names_find(&present, wanted->words[i]) < 0)
			die(STATUS_USAGE, "%s: has no lock '%s', only %s",
			    matching->paths[side], wanted->words[i],
			    names_join(&present, ", "));
	names_free(&present);
}

/* The points that take part, each as {"point", "settings"}. */
static json_t *select_points(const struct matching *matching, int side)
{
	json_t *points = lookup(matching->results[side], "results"), *point;
	const struct names *locks = &matching->locks[side];
	json_t *entries = json_array();
	size_t i;

	check_locks(matching, side);
	json_array_foreach(points, i, point)
		if (!locks->count || names_find(locks, lock_of(point)) >= 0)
			append(entries,
			       json_pack("{sO so}", "point", point, "settings",
					 point_settings(point)));
	return entries;
}

/* 1 and 1.0 are one number, as jq and its like may have rewritten them. */
static bool same_value(const json_t *a, const json_t *b)
{
	if (json_is_number(a) && json_is_number(b))
		return json_number_value(a) == json_number_value(b);
	return json_equal(a, b);
}

/* For each setting, its first value, and a second if it varies. */
static json_t *survey(const json_t *entries)
{
	json_t *values = json_object(), *entry, *value;
	const char *name;
	size_t i;

	json_array_foreach(entries, i, entry) {
		json_t *settings = lookup(entry, "settings");

		json_object_foreach(settings, name, value) {
			json_t *seen = json_object_get(values, name);

			if (!seen)
				put(values, name, json_pack("[O]", value));
			else if (json_array_size(seen) == 1 &&
				 !same_value(json_array_get(seen, 0), value))
				append(seen, json_incref(value));
		}
	}
	return values;
}

/* From "think_sleep_ns" or "stall_time_ns" to the option. The caller frees. */
static char *option_of(const char *setting)
{
	static const char *const suffixes[] = { "_probability", "_time_ns",
						"_ns" };
	char *option = must(strdup(setting));

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		size_t length = strlen(option), cut = strlen(suffixes[i]);

		if (length > cut && !strcmp(option + length - cut, suffixes[i]))
			option[length - cut] = '\0';
	}
	for (char *c = option; *c; c++)
		if (*c == '_')
			*c = '-';
	return option;
}

static void note_difference(struct matching *matching, const char *name,
			    json_t *a, json_t *b)
{
	json_t *note = json_pack("{ss so so}", "name", name, "a", or_null(a),
				 "b", or_null(b));

	if (same_value(json_object_get(note, "a"), json_object_get(note, "b")))
		json_decref(note);
	else
		append(matching->differences, note);
}

static json_t *keys_of_both(json_t *a, json_t *b)
{
	json_t *both = must(json_copy(a));

	json_object_update_missing(both, b);
	return both;
}

/* A fact that one side lacks, being from another version, is no difference. */
static void note_facts(struct matching *matching, json_t *a, json_t *b)
{
	const char *name;
	json_t *value;

	json_object_foreach(a, name, value)
		if (json_object_get(b, name) && !json_is_object(value))
			note_difference(matching, name, value,
					json_object_get(b, name));
}

/* The facts that bear on timings, with "topology_cores" and such as keys. */
static json_t *facts_of(const json_t *result)
{
	json_t *facts = environment_select(lookup(result, "environment"),
					   FACT_MACHINE | FACT_TUNING);
	json_t *topology = lookup(facts, "topology"), *value;
	const char *key;

	json_object_foreach(topology, key, value) {
		char *name = xasprintf("topology_%s", key);

		put(facts, name, json_incref(value));
		free(name);
	}
	return facts;
}

static void note_environments(struct matching *matching)
{
	json_t *a = facts_of(matching->results[SIDE_A]);
	json_t *b = facts_of(matching->results[SIDE_B]);

	note_facts(matching, a, b);
	json_decref(a);
	json_decref(b);
}

/*
 * The settings that must be equal. A parameter that one side lacks, being from
 * another version, is treated as a condition.
 */
static struct names choose_keys(struct matching *matching, json_t **entries)
{
	json_t *in_a = survey(entries[SIDE_A]), *in_b = survey(entries[SIDE_B]);
	json_t *both = keys_of_both(in_a, in_b), *value;
	struct names keys = {}, options = {};
	const char *name;

	json_object_foreach(both, name, value) {
		json_t *a = json_object_get(in_a, name),
		       *b = json_object_get(in_b, name);
		bool varies = json_array_size(a) > 1 || json_array_size(b) > 1;
		char *option = option_of(name);
		bool ignored = names_find(&matching->ignored, option) >= 0;

		if (ignored && varies)
			die(STATUS_USAGE,
			    "--ignore %s: it has several values in one file, so points would match more than once",
			    option);
		if (!varies && (ignored || is_condition(name) || !a || !b))
			note_difference(matching, name, json_array_get(a, 0),
					json_array_get(b, 0));
		else
			names_add(&keys, name);
		names_add(&options, option);
		free(option);
	}
	for (size_t i = 0; i < matching->ignored.count; i++)
		names_choose(&options, "setting", matching->ignored.words[i]);
	names_free(&options);
	json_decref(both);
	json_decref(in_a);
	json_decref(in_b);
	return keys;
}

/* Equal for entries that match. The caller frees. */
static char *identity(const json_t *entry, const char *lock,
		      const struct names *keys)
{
	json_t *values = json_pack("[s]", lock);
	char *text;

	for (size_t i = 0; i < keys->count; i++) {
		json_t *value = json_object_get(lookup(entry, "settings"),
						keys->words[i]);

		append(values, json_is_number(value) ?
				       json_real(json_number_value(value)) :
				       or_null(value));
	}
	text = must(json_dumps(values, JSON_COMPACT));
	json_decref(values);
	return text;
}

/* Those of @entries that have @lock, or all if it is NULL, by identity. */
static json_t *index_entries(const json_t *entries, const char *lock,
			     const struct names *keys)
{
	json_t *index = json_object(), *entry;
	size_t i;

	json_array_foreach(entries, i, entry) {
		const char *own = lock_of(lookup(entry, "point"));
		char *id;

		if (lock && strcmp(lock, own) != 0)
			continue;
		id = identity(entry, lock ? "" : own, keys);
		if (!json_object_get(index, id))
			put(index, id, json_array());
		append(json_object_get(index, id), json_incref(entry));
		free(id);
	}
	return index;
}

/* Points that a file has more than once are paired in their order. */
static void pair_up(struct matching *matching, json_t **entries,
		    const struct names *keys, const char *lock_a,
		    const char *lock_b)
{
	json_t *in_a = index_entries(entries[SIDE_A], lock_a, keys);
	json_t *in_b = index_entries(entries[SIDE_B], lock_b, keys);
	json_t *twins, *a;
	const char *id;
	size_t i;

	json_object_foreach(in_a, id, twins) {
		json_array_foreach(twins, i, a) {
			json_t *b =
				json_array_get(json_object_get(in_b, id), i);

			if (!b)
				break;
			append(matching->pairs,
			       json_pack("[OO]", lookup(a, "point"),
					 lookup(b, "point")));
			put(a, "matched", json_true());
			put(b, "matched", json_true());
		}
	}
	json_decref(in_a);
	json_decref(in_b);
}

static void note_unmatched(struct matching *matching, const json_t *entries,
			   int side)
{
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
		if (!lookup(entry, "matched"))
			append(matching->unmatched,
			       json_pack("{ss sO sO}", "side", side_names[side],
					 "lock", lookup(entry, "point.lock"),
					 "settings",
					 lookup(entry, "settings")));
}

/* Of what is not a setting, the first pair that differs stands for all. */
static void note_pairs(struct matching *matching, const char *name)
{
	size_t i, before = json_array_size(matching->differences);
	json_t *pair;

	json_array_foreach(matching->pairs, i, pair) {
		note_difference(matching, name,
				lookup(json_array_get(pair, SIDE_A), name),
				lookup(json_array_get(pair, SIDE_B), name));
		if (json_array_size(matching->differences) > before)
			return;
	}
}

void match_points(struct matching *matching)
{
	const struct names *locks = matching->locks;
	json_t *entries[NR_SIDES];
	struct names keys;

	matching->pairs = json_array();
	matching->unmatched = json_array();
	matching->differences = json_array();
	for (int side = 0; side < NR_SIDES; side++)
		entries[side] = select_points(matching, side);
	note_environments(matching);
	keys = choose_keys(matching, entries);

	if (!locks[SIDE_A].count)
		pair_up(matching, entries, &keys, NULL, NULL);
	for (size_t i = 0; i < locks[SIDE_A].count; i++)
		pair_up(matching, entries, &keys, locks[SIDE_A].words[i],
			locks[SIDE_B].words[i]);
	note_pairs(matching, "timing");
	note_pairs(matching, "cpus");

	for (int side = 0; side < NR_SIDES; side++) {
		note_unmatched(matching, entries[side], side);
		json_decref(entries[side]);
	}
	names_free(&keys);
}

void matching_free(struct matching *matching)
{
	for (int side = 0; side < NR_SIDES; side++) {
		json_decref(matching->results[side]);
		names_free(&matching->locks[side]);
	}
	names_free(&matching->ignored);
	json_decref(matching->pairs);
	json_decref(matching->unmatched);
	json_decref(matching->differences);
}
