// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/compare/compare.h"
#include "userspace/cli/system/system.h"

const char *const side_names[] = { "a", "b" };

json_t *matched_settings(const json_t *point)
{
	json_t *nested =
		point_settings(point, SETTING_WORKLOAD | SETTING_CONDITIONS |
					      SETTING_TUNABLE |
					      SETTING_WORKERS);
	json_t *flat = json_object();

	put_csv_columns(flat, "", nested);
	json_decref(nested);
	return flat;
}

static void check_locks(const struct matching *matching, int side)
{
	json_t *points = lookup(matching->results[side], "results"), *point;
	const struct names *wanted = &matching->locks[side];
	struct names present = {};
	size_t i;

	json_array_foreach(points, i, point)
		names_add_once(&present, string_at(point, "lock"));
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
		if (!locks->count ||
		    names_find(locks, string_at(point, "lock")) >= 0)
			append(entries,
			       json_pack("{sO so}", "point", point, "settings",
					 matched_settings(point)));
	return entries;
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
				 !settings_equal(json_array_get(seen, 0),
						 value))
				append(seen, json_incref(value));
		}
	}
	return values;
}

/* Both "stall_probability" and "stall_time_ns" are of --stall. The caller frees. */
static char *option_of(const char *setting)
{
	return setting_option(strncmp(setting, "stall_", strlen("stall_")) ?
				      setting :
				      "stall");
}

static void note_difference(struct matching *matching, const char *name,
			    json_t *a, json_t *b)
{
	json_t *note = json_pack("{ss so so}", "name", name, "a", or_null(a),
				 "b", or_null(b));

	if (settings_equal(json_object_get(note, "a"),
			   json_object_get(note, "b")))
		json_decref(note);
	else
		append(matching->differences, note);
}

/* The facts that bear on timings, with "topology_cores" and such as keys. */
static json_t *facts_of(const json_t *result)
{
	json_t *facts = environment_select(lookup(result, "environment"),
					   FACT_MACHINE | FACT_TUNING);
	json_t *topology = json_incref(lookup(facts, "topology"));

	json_object_del(facts, "topology");
	put_csv_columns(facts, "topology", topology);
	json_decref(topology);
	return facts;
}

/* A fact that one side lacks, being from another version, is no difference. */
static void note_environments(struct matching *matching)
{
	json_t *a = facts_of(matching->results[SIDE_A]);
	json_t *b = facts_of(matching->results[SIDE_B]), *value;
	const char *name;

	json_object_foreach(a, name, value)
		if (json_object_get(b, name))
			note_difference(matching, name, value,
					json_object_get(b, name));
	json_decref(a);
	json_decref(b);
}

/* Whether a point of @lock, or of any if that is NULL, has the tunable @key. */
static bool has_tunable(const json_t *entries, const char *lock,
			const char *key)
{
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
		if (json_object_get(lookup(entry, "point.tunables"), key) &&
		    (!lock || !strcmp(lock, string_at(entry, "point.lock"))))
			return true;
	return false;
}

/*
 * The settings that must be equal. Conditions and tunables need match only where
 * they vary, and so does a parameter that one side lacks, being from another version.
 */
static struct names choose_keys(struct matching *matching, json_t **entries)
{
	json_t *in_a = survey(entries[SIDE_A]), *in_b = survey(entries[SIDE_B]);
	json_t *both = must(json_copy(in_a)), *value;
	struct names keys = {}, options = {};
	const char *name;

	json_object_update_missing(both, in_b);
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
		if (!varies && (ignored || setting_is_condition(name) || !a ||
				!b || has_tunable(entries[SIDE_A], NULL, name)))
			note_difference(matching, name, json_array_get(a, 0),
					json_array_get(b, 0));
		else
			names_add(&keys, name);
		names_add(&options, option);
		free(option);
	}
	for (size_t i = 0; i < matching->ignored.count; i++)
		die_if(NULL, names_choose(&options, "setting",
					  matching->ignored.words[i], NULL));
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
		const char *own = string_at(entry, "point.lock");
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

static void add_pair(struct matching *matching, json_t *a, json_t *b)
{
	append(matching->pairs,
	       json_pack("[OO]", lookup(a, "point"), lookup(b, "point")));
	put(a, "matched", json_true());
	put(b, "matched", json_true());
}

/*
 * Points that a file has more than once are paired in their order. But if only one
 * of two locks has a tunable, each of its values is set against the other lock.
 */
static void pair_up(struct matching *matching, json_t **entries,
		    const struct names *all_keys, const char *lock_a,
		    const char *lock_b)
{
	json_t *in_a, *in_b, *twins, *a, *b;
	struct names keys = {};
	const char *id;
	size_t i, j;

	for (i = 0; i < all_keys->count; i++)
		if (!lock_a ||
		    has_tunable(entries[SIDE_A], lock_a, all_keys->words[i]) ==
			    has_tunable(entries[SIDE_B], lock_b,
					all_keys->words[i]))
			names_add(&keys, all_keys->words[i]);
	in_a = index_entries(entries[SIDE_A], lock_a, &keys);
	in_b = index_entries(entries[SIDE_B], lock_b, &keys);
	json_object_foreach(in_a, id, twins)
		json_array_foreach(twins, i, a)
			json_array_foreach(json_object_get(in_b, id), j, b)
				if (i == j || keys.count < all_keys->count)
					add_pair(matching, a, b);
	json_decref(in_a);
	json_decref(in_b);
	names_free(&keys);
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
	note_pairs(matching, "checksums.script");
	note_pairs(matching, "checksums.init");
	note_pairs(matching, "checksums.trace");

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
