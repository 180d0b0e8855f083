// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "userspace/cli/result.h"
#include "userspace/cli/result_file.h"
#include "userspace/cli/result_shape.h"
#include "userspace/cli/util.h"

#define MAX_MIB 256
#define MAX_BYTES ((size_t)MAX_MIB << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool skip(const char **data, size_t *size, const char *prefix)
{
	size_t length = strlen(prefix);

	if (*size < length || memcmp(*data, prefix, length) != 0)
		return false;
	*data += length;
	*size -= length;
	return true;
}

static char *too_large(void)
{
	return xasprintf("larger than %d MiB, the limit for a result", MAX_MIB);
}

static char *syntax_error(const json_error_t *error, size_t size)
{
	enum json_error_code code = json_error_code(error);

	/* A cut within a word or a number gives a syntax error at the end. */
	if (code == json_error_premature_end_of_input ||
	    (code == json_error_invalid_syntax &&
	     (size_t)error->position >= size))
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

json_t *result_parse(const char *data, size_t size, char **error)
{
	json_error_t syntax;
	json_t *json;

	if (size > MAX_BYTES) {
		*error = too_large();
		return NULL;
	}
	skip(&data, &size, BYTE_ORDER_MARK);
	if (!size) {
		*error = xasprintf("empty, so not a result of lwscale");
		return NULL;
	}
	if (*data != '{' && !isspace((unsigned char)*data)) {
		*error = xasprintf(
			"not a result of lwscale, which is JSON in UTF-8; write one with -o FILE.json");
		return NULL;
	}
	json = json_loadb(data, size, JSON_REJECT_DUPLICATES, &syntax);
	*error = json ? content_error(json) : syntax_error(&syntax, size);
	if (!*error)
		return json;
	json_decref(json);
	return NULL;
}

/* A pipe has no size to ask for, so read until the limit is passed. */
static char *read_all(const char *path, size_t *size)
{
	FILE *file = fopen(path, "re");
	size_t room = 1 << 16;
	struct stat status;
	char *data = NULL;

	if (!file || fstat(fileno(file), &status))
		die(STATUS_USAGE, "%s: %s", path, strerror(errno));
	if (S_ISDIR(status.st_mode))
		die(STATUS_USAGE, "%s: a directory, not a result file", path);
	if (status.st_size > (off_t)MAX_BYTES)
		die(STATUS_USAGE, "%s: %s", path, too_large());

	*size = 0;
	do {
		room = room * 2 > MAX_BYTES ? MAX_BYTES + 1 : room * 2;
		data = xreallocarray(data, room, 1);
		*size += fread(data + *size, 1, room - *size, file);
	} while (*size == room && room <= MAX_BYTES);
	if (ferror(file))
		die(STATUS_USAGE, "%s: %s", path, strerror(errno));
	fclose(file);
	return data;
}

json_t *result_file_read(const char *path)
{
	size_t size;
	char *data = read_all(path, &size), *error;
	json_t *result = result_parse(data, size, &error);

	free(data);
	if (!result)
		die(STATUS_USAGE, "%s: %s", path, error);
	return result;
}
