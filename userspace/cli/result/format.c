// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/result/result.h"

enum format choose_format(const struct options *options)
{
	const char *extension =
		strrchr(options_get(options, "output", ""), '.');

	if (options_has(options, "format"))
		return options_choice(options, "format", FORMAT_NAMES);
	if (extension && !strcasecmp(extension, ".json"))
		return FORMAT_JSON;
	if (extension && !strcasecmp(extension, ".csv"))
		return FORMAT_CSV;
	return FORMAT_TABLE;
}

enum content result_content(enum format format)
{
	if (format == FORMAT_JSON)
		return CONTENT_RESULT;
	return format == FORMAT_CSV ? CONTENT_CSV_RESULT : CONTENT_TABLE_RESULT;
}

bool write_result(struct output *output, enum format format,
		  const json_t *result, render_fn *table, render_fn *csv)
{
	size_t size = 0;
	char *data = NULL;
	FILE *file = must(open_memstream(&data, &size));
	bool written;

	if (format == FORMAT_JSON)
		json_print(file, result, 1);
	else if (format == FORMAT_CSV)
		csv(file, result);
	else
		table(file, result);
	if (ferror(file) || fclose(file))
		die(STATUS_FAILED, "out of memory");
	if (json_is_true(lookup(result, "interrupted")))
		output_step_aside(output, result_runs(result));
	written = output_write(output, data, size);
	free(data);
	return written;
}
