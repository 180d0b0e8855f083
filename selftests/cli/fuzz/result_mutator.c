// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Few changes to its bytes leave a result valid, so most are made to values. */
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

#include "userspace/cli/base/base.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const char extremes[] =
	"[null, true, 0, 1, -1, 2, 0.5, -0.0, 5e-324, 1e-300, 1e19, 1.7e308,"
	" -1.7e308, 2147483647, 4294967296, 9007199254740993,"
	" 9223372036854775807, -9223372036854775808, [], {}, [null], [[]], [{}],"
	" {\"a\": {}}, \"\", \" \", \"%s%n\", \"a.b\", \"\\n\\\"',<\\u00e9\","
	" \"shared\", \"exclusive\", \"lw-cas\", \"wait_histogram\"]";

/* A value, and where it is. @key is NULL in an array. */
struct place {
	json_t *parent;
	json_t *value;
	const char *key;
	size_t index;
};

/* Walks down at random, so that long arrays do not crowd out the rest. */
static struct place choose_place(json_t *root, uint64_t *random)
{
	struct place place = { .value = root };

	do {
		json_t *parent = place.value;
		size_t count =
			json_array_size(parent) + json_object_size(parent);
		void *member = json_object_iter(parent);

		if (!count)
			break;
		place = (struct place){ parent,
					.index = random_next(random) % count };
		if (!member) {
			place.value = json_array_get(parent, place.index);
			continue;
		}
		for (size_t i = 0; i < place.index; i++)
			member = json_object_iter_next(parent, member);
		place.key = json_object_iter_key(member);
		place.value = json_object_iter_value(member);
	} while (random_next(random) % 8);
	return place;
}

/* Its characters take two bytes, so that a cut may fall within one. */
static json_t *long_string(uint64_t *random)
{
	char text[300] = "x";
	size_t length = random_next(random) % 2;

	for (size_t left = random_next(random) % 140; left; left--) {
		text[length++] = '\xc3';
		text[length++] = '\xa9';
	}
	return json_stringn(text, length);
}

static void copy_member(const struct place *at, uint64_t *random)
{
	json_t *key = long_string(random);

	json_object_set_new(at->parent, json_string_value(key),
			    json_deep_copy(at->value));
	json_decref(key);
}

static json_t *new_value(json_t *root, uint64_t *random)
{
	static json_t *values;
	size_t index;

	if (!values)
		values = must(json_loads(extremes, 0, NULL));
	switch (random_next(random) % 8) {
	case 0:
		return json_deep_copy(choose_place(root, random).value);
	case 1:
		return long_string(random);
	default:
		index = random_next(random) % json_array_size(values);
		return json_deep_copy(json_array_get(values, index));
	}
}

static void mutate(json_t *root, uint64_t *random)
{
	json_t *points = json_object_get(root, "results");
	bool in_points = points && random_next(random) % 4;
	struct place at = choose_place(in_points ? points : root, random);
	unsigned int choice = random_next(random) % 6;

	if (!at.parent)
		return;
	if (at.key && !choice)
		json_object_del(at.parent, at.key);
	else if (at.key && choice == 1)
		copy_member(&at, random);
	else if (at.key)
		json_object_set_new(at.parent, at.key, new_value(root, random));
	else if (!choice)
		json_array_remove(at.parent, at.index);
	else if (choice == 1)
		json_array_append_new(at.parent, json_deep_copy(at.value));
	else
		json_array_set_new(at.parent, at.index,
				   new_value(root, random));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
			       unsigned int seed)
{
	uint64_t random = seed;
	json_t *root = NULL;
	size_t length;
	char *text;

	if (random_next(&random) % 4)
		root = json_loadb((char *)data, size, 0, NULL);
	if (!root)
		return LLVMFuzzerMutate(data, size, max_size);
	do {
		mutate(root, &random);
	} while (random_next(&random) % 2);

	text = must(json_dumps(root, JSON_COMPACT));
	length = strnlen(text, max_size);
	memcpy(data, text, length);
	free(text);
	json_decref(root);
	return length;
}
