// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"

void put_cell(json_t *row, const char *column, const json_t *value,
	      struct text (*format)(double))
{
	if (value)
		put(row, column,
		    json_string(format(json_number_value(value)).s));
	else
		put(row, column, json_null());
}

json_t *interval_cell(const json_t *estimate, struct text (*format)(double))
{
	if (!lookup(estimate, "low"))
		return json_null();
	return json_sprintf("%s..%s", format(number_at(estimate, "low")).s,
			    format(number_at(estimate, "high")).s);
}

struct names rows_columns(const json_t *rows)
{
	struct names columns = {};
	json_t *row, *value;
	const char *key;
	size_t i;

	json_array_foreach(rows, i, row)
		json_object_foreach(row, key, value)
			names_add_once(&columns, key);
	return columns;
}

char *rows_cell(const json_t *row, const char *column)
{
	json_t *value = json_object_get(row, column);

	if (!value || json_is_null(value))
		return NULL;
	if (json_is_string(value))
		return must(strdup(json_string_value(value)));
	return must(
		json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12)));
}

/* Quotes do not stop a spreadsheet from running it; an apostrophe does. */
static const char *formula_guard(const char *text)
{
	char first = text[strspn(text, " \t\r\n")];

	return first && strchr("=+-@", first) ? "'" : "";
}

static void print_field(FILE *file, const char *text, bool is_number, bool last)
{
	const char *guard = is_number ? "" : formula_guard(text);

	/* Where the decimal mark is a comma, a semicolon starts a new cell. */
	if (strpbrk(text, ",;\t\"\r\n")) {
		fprintf(file, "\"%s", guard);
		for (; *text; text++) {
			if (*text == '"')
				fputc('"', file);
			fputc(*text, file);
		}
		fputc('"', file);
	} else {
		fprintf(file, "%s%s", guard, text);
	}
	fputc(last ? '\n' : ',', file);
}

void rows_print_csv(FILE *file, const json_t *rows, bool header)
{
	struct names columns = rows_columns(rows);

	for (size_t i = 0; header && i < columns.count; i++)
		print_field(file, columns.words[i], false,
			    i + 1 == columns.count);
	for (size_t row = 0; row < json_array_size(rows); row++) {
		for (size_t i = 0; i < columns.count; i++) {
			char *text = rows_cell(json_array_get(rows, row),
					       columns.words[i]);
			json_t *value =
				json_object_get(json_array_get(rows, row),
						columns.words[i]);

			print_field(file, text ? text : "",
				    json_is_number(value),
				    i + 1 == columns.count);
			free(text);
		}
	}
	names_free(&columns);
}
