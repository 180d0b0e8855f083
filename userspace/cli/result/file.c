// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "userspace/cli/result/result.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *syntax_error(const json_error_t *error, bool at_end)
{
	enum json_error_code code = json_error_code(error);

	/* A cut within a word or a number gives a syntax error at the end. */
	if (code == json_error_premature_end_of_input ||
	    (code == json_error_invalid_syntax && at_end))
		return xasprintf("truncated: it ends early, in line %d",
				 error->line);
	return xasprintf("not a result of lwscale: bad JSON in line %d: %s",
			 error->line, error->text);
}

static char *content_error(const json_t *json)
{
	json_t *format = json_object_get(json, "format");
	json_int_t version = json_integer_value(format);

	if (version > RESULT_FORMAT)
		return xasprintf(
			"format %lld is newer than this lwscale reads (%d); upgrade lwscale",
			(long long)version, RESULT_FORMAT);
	if (version < 1 || !json_object_get(json, "results"))
		return xasprintf(
			"not a result of lwscale: it lacks \"format\" or \"results\"");
	return result_shape_error(json);
}

/* Returns the next byte, which is left unread. */
static int skip_byte_order_mark(FILE *file)
{
	int c = getc(file);

	for (const char *mark = BYTE_ORDER_MARK;
	     *mark && c == (unsigned char)*mark; mark++)
		c = getc(file);
	return ungetc(c, file);
}

/* As it is read, so that only memory limits its size. */
static json_t *load(FILE *file, char **error)
{
	int first = skip_byte_order_mark(file);
	json_t *json = NULL;
	json_error_t syntax;

	*error = NULL;
	if (first == EOF) {
		*error = xasprintf("empty, so not a result of lwscale");
	} else if (first != '{' && !isspace(first)) {
		*error = xasprintf(
			"not a result of lwscale, which is JSON in UTF-8; write one with -o FILE.json");
	} else {
		json = json_loadf(file, JSON_REJECT_DUPLICATES, &syntax);
		if (!json)
			*error = syntax_error(&syntax, feof(file));
	}
	return json;
}

/* Gives a result of version 0.1 the keys that readers have since come to rely on. */
static void migrate(json_t *result)
{
	static const char *const sizes[] = { "footprint", "gap", "lock_padding",
					     "shared_buffers", "stride" };
	json_t *points = lookup(result, "results"), *point;
	size_t i;

	json_array_foreach(points, i, point)
		if (!lookup(point, "tunables"))
			put(point, "tunables", json_object());
	if (lookup(result, "param_types"))
		return;
	put(result, "param_types", json_object());
	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		put(lookup(result, "param_types"), sizes[i],
		    json_string("bytes"));
}

static json_t *load_checked(FILE *file, char **error)
{
	json_t *json = load(file, error);

	if (json)
		*error = content_error(json);
	if (*error) {
		json_decref(json);
		return NULL;
	}
	migrate(json);
	return json;
}

json_t *result_parse(const char *data, size_t size, char **error)
{
	FILE *file = must(fmemopen((void *)data, size, "r"));
	json_t *result = load_checked(file, error);

	fclose(file);
	return result;
}

json_t *result_file_read(const char *path)
{
	FILE *file = fopen(path, "re");
	struct stat status;
	json_t *result;
	char *error;

	if (!file || fstat(fileno(file), &status))
		die(STATUS_USAGE, "%s: %s", path, strerror(errno));
	if (S_ISDIR(status.st_mode))
		die(STATUS_USAGE, "%s: a directory, not a result file", path);
	result = load_checked(file, &error);
	if (!result)
		die(STATUS_USAGE, "%s: %s", path,
		    ferror(file) ? strerror(errno) : error);
	fclose(file);
	return result;
}

json_t *result_file_peek(const char *path)
{
	FILE *file = fopen(path, "re");
	json_t *json;
	char *error;

	if (!file)
		return NULL;
	json = load(file, &error);
	free(error);
	fclose(file);
	return json;
}

size_t result_runs(const json_t *result)
{
	json_t *points = lookup(result, "results"), *point;
	size_t i, runs = 0;

	json_array_foreach(points, i, point)
		runs += json_array_size(lookup(point, "runs"));
	return runs;
}

json_t *point_top_line(const json_t *point)
{
	return lookup(json_array_get(lookup(point, "lines"), 0), "name");
}

bool points_vary(const json_t *points, const char *path)
{
	json_t *first = lookup(json_array_get(points, 0), path), *point;
	size_t i;

	json_array_foreach(points, i, point) {
		json_t *value = lookup(point, path);

		if (value != first && !json_equal(value, first))
			return true;
	}
	return false;
}

bool point_is_overloaded(const json_t *point)
{
	return json_is_false(lookup(point, "offered.sustained"));
}
