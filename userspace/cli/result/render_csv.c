// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A row for each point, and a column for each value that is not in an array. */
#include <stdlib.h>

#include "userspace/cli/result/result.h"
#include "userspace/common/text.h"

void put_csv_columns(json_t *row, const char *prefix, json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value) {
		char *name =
			xasprintf("%s%s%s", prefix, *prefix ? "_" : "", key);

		if (json_is_object(value))
			put_csv_columns(row,
					lws_has_word("params tunables", ' ',
						     name) ?
						"" :
						name,
					value);
		else if (!json_is_array(value))
			put(row, name, json_incref(value));
		free(name);
	}
}

void append_csv_rows(json_t *rows, const json_t *result)
{
	json_t *points = lookup(result, "results"), *point;
	size_t i;

	json_array_foreach(points, i, point) {
		json_t *row = json_object();
		struct names causes = {};

		put_csv_columns(row, "", point);
		put_csv_columns(row, "", lookup(result, "environment"));
		if (lookup(point, "machine"))
			put(row, "machine", copy_at(point, "machine"));
		json_object_del(row, "lines");
		json_object_del(row, "models");
		point_add_causes(&causes, point);
		put(row, "disturbed", json_joined(&causes, " "));
		put(row, "top_line", json_pack("O?", point_top_line(point)));
		append(rows, row);
	}
}

void render_csv(FILE *file, const json_t *result)
{
	json_t *rows = json_array();

	append_csv_rows(rows, result);
	rows_print_csv(file, rows, true);
	json_decref(rows);
}
