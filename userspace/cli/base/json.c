// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"

void put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value))
		die(STATUS_FAILED, "cannot store '%s' as JSON", key);
}

void append(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		die(STATUS_FAILED, "cannot extend a JSON array");
}

json_t *lookup(const json_t *object, const char *path)
{
	for (;;) {
		const char *end = strchrnul(path, '.');
		char *key = must(strndup(path, end - path));
		json_t *value = json_object_get(object, key);

		free(key);
		if (!*end)
			return json_is_null(value) ? NULL : value;
		object = value;
		path = end + 1;
	}
}

double number_at(const json_t *object, const char *path)
{
	return json_number_value(lookup(object, path));
}

const char *text_at(const json_t *object, const char *path)
{
	return json_string_value(lookup(object, path));
}

const char *string_at(const json_t *object, const char *path)
{
	return text_at(object, path) ?: "unknown";
}

json_t *or_null(json_t *value)
{
	return value ? json_incref(value) : json_null();
}

json_t *copy_at(const json_t *object, const char *path)
{
	return or_null(lookup(object, path));
}

json_t *json_count(uint64_t value)
{
	if (value > INT64_MAX)
		return json_real((double)value);
	return json_integer((json_int_t)value);
}

json_t *json_measure(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_joined(struct names *words, const char *separator)
{
	char *text = names_join(words, separator);
	json_t *json = words->count ? json_string(text) : json_null();

	free(text);
	names_free(words);
	return json;
}

bool is_utf8(const char *text, size_t length)
{
	json_t *string = json_stringn(text, length);
	bool valid = string;

	json_decref(string);
	return valid;
}

void json_print(FILE *file, const json_t *json, unsigned int indent)
{
	json_dumpf(json, file, JSON_INDENT(indent) | JSON_REAL_PRECISION(12));
	fputc('\n', file);
}
