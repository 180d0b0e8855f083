// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/sweep.h"
#include "userspace/cli/trace/trace.h"
#include "userspace/common/text.h"
#include "userspace/common/text_file.h"

#define SQL_MAX_MIB 64

static char *read_sql(const char *path, struct lwscale_data *data)
{
	struct text_file file = {};
	char *bytes = NULL;
	size_t size;
	int err = lws_text_read(path, SQL_MAX_MIB, &bytes, &size) ?:
			  lws_text_decode(&file, path, bytes, size);

	free(bytes);
	if (err) {
		free(file.text);
		return must(strdup(lwscale_error()));
	}
	*data = (struct lwscale_data){ file.text, strlen(file.text) };
	return NULL;
}

static char *read_script(const char *name, struct lwscale_data *data)
{
	char *error = read_sql(name, data);

	if (!error || strpbrk(name, "./"))
		return error;
	free(error);
	return xasprintf(
		"--script '%s': expected select-only, tpcb, or a file that can be read",
		name);
}

char *input_add(struct sweep *sweep, struct axis *axis, const char *name)
{
	const char *key = axis->param->name;
	bool is_trace = !strcmp(key, "trace"),
	     is_script = !strcmp(key, "script");
	bool is_built_in = is_trace ?
				   trace_is_shipped(name) :
				   is_script && lws_has_word("select-only|tpcb",
							     '|', name);
	struct input input = {};
	char *error = NULL;

	for (size_t i = 0; i < axis->count; i++)
		if (!strcmp(axis->inputs[i].name, name))
			return NULL;
	if (is_trace)
		error = trace_load(name, &input.data);
	else if (!is_built_in)
		error = is_script ? read_script(name, &input.data) :
				    read_sql(name, &input.data);
	if (error)
		return error;
	if (!is_built_in)
		names_add(&sweep->files, name);
	input.name = must(strdup(name));
	axis->inputs =
		xreallocarray(axis->inputs, axis->count + 1, sizeof(input));
	axis->inputs[axis->count] = input;
	axis_add(axis, axis->count + 1);
	return NULL;
}

void inputs_free(struct axis *axis)
{
	for (size_t i = 0; axis->inputs && i < axis->count; i++) {
		free(axis->inputs[i].name);
		free((void *)axis->inputs[i].data.bytes);
	}
	free(axis->inputs);
}

const struct input *point_input(const struct sweep *sweep,
				const struct point *point, const char *name)
{
	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++)
		if (sweep->axes[axis].inputs &&
		    !strcmp(sweep->axes[axis].param->name, name))
			return &sweep->axes[axis]
					.inputs[point_value(sweep, point, axis) -
						1];
	return NULL;
}

json_t *point_checksums_json(const struct sweep *sweep,
			     const struct point *point)
{
	json_t *checksums = json_object();

	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++) {
		const char *key = sweep->axes[axis].param->name;
		const struct input *input = point_input(sweep, point, key);
		uint64_t hash = 0;

		if (!input || !input->data.bytes)
			continue;
		hash_bytes(&hash, input->data.bytes, input->data.size);
		put(checksums, key, json_sprintf("%016" PRIx64, hash));
	}
	return checksums;
}

static struct names classes_of(const struct lwscale_trace_header *trace)
{
	struct names names = {};

	for (uint32_t i = 0; i < trace->nr_classes; i++)
		names_add(&names, lwscale_trace_classes(trace)[i].name);
	return names;
}

char *trace_add_class_keys(const char *traces, struct names *keys)
{
	struct names names = names_split(traces, ',');
	char *error = NULL;

	for (size_t i = 0; i < names.count && !error; i++) {
		struct lwscale_data data = {};
		struct names classes;

		error = trace_load(names.words[i], &data);
		if (error)
			break;
		classes = classes_of(data.bytes);
		for (size_t j = 0; j < classes.count; j++)
			names_add_once(keys, class_key(classes.words[j]).s);
		names_free(&classes);
		free((void *)data.bytes);
	}
	names_free(&names);
	return error;
}

struct names point_trace_classes(const struct sweep *sweep,
				 const struct point *point)
{
	const struct input *trace = point_input(sweep, point, "trace");

	return trace ? classes_of(trace->data.bytes) : (struct names){};
}

int point_trace_class(const struct sweep *sweep, const struct point *point,
		      const char *key)
{
	struct names classes = point_trace_classes(sweep, point);
	int index = (int)classes.count - 1;

	while (index >= 0 &&
	       strcmp(class_key(classes.words[index]).s, key) != 0)
		index--;
	names_free(&classes);
	return index;
}
