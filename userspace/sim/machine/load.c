// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding a machine by its name: a shipped one, a machine file or a matrix. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "userspace/common/embedded.h"
#include "userspace/common/error.h"
#include "userspace/common/ini_file.h"
#include "userspace/sim/machine/input.h"

#define MATRIX_MAX_MIB 256

static const struct embedded_file *find_shipped(const char *name)
{
	for (const struct embedded_file *file = lws_shipped_machines;
	     file->name; file++)
		if (!strcasecmp(file->name, name))
			return file;
	return NULL;
}

void lws_list_append(char *list, size_t size, const char *name)
{
	size_t used = strlen(list);

	snprintf(list + used, size - used, "%s%s", used ? ", " : "", name);
}

static const char *list_shipped(char *list, size_t size)
{
	*list = '\0';
	for (unsigned int i = 0; lwscale_machine_name(i); i++)
		lws_list_append(list, size, lwscale_machine_name(i));
	return list;
}

static bool is_matrix(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && !strcasecmp(suffix, ".csv");
}

static int no_such_name(const char *name)
{
	char list[2 * LWSCALE_ERROR_LEN];

	return lws_fail(
		-ENOENT,
		"unknown machine '%.40s'; use a machine file, a .csv matrix or one of %s",
		name, list_shipped(list, sizeof(list)));
}

/* Loads the shipped machine @name if there is one, or else the file @path. */
static int load_named(const char *name, const char *path,
		      struct machine_model *model)
{
	const struct embedded_file *shipped = find_shipped(name);
	char *data = NULL;
	size_t size;
	int err;

	if (shipped)
		err = lws_machine_parse(shipped->name, shipped->text,
					strlen(shipped->text), model);
	else if (is_matrix(path))
		err = load_named(LWS_DEFAULT_MACHINE, "", model) ?:
			      lws_text_read(path, MATRIX_MAX_MIB, &data, &size) ?:
			      lws_matrix_parse(path, data, size, model);
	else
		err = lws_text_read(path, INI_MAX_MIB, &data, &size) ?:
			      lws_machine_parse(path, data, size, model);
	if (err == -ENOENT && !data && !strpbrk(name, "./"))
		err = no_such_name(name);
	free(data);
	if (!shipped && is_matrix(path))
		snprintf(model->matrix, sizeof(model->matrix), "%s", path);
	snprintf(model->shape.name, sizeof(model->shape.name), "%s",
		 shipped ? shipped->name : basename(path));
	return err;
}

int lws_machine_base(struct text_file *input, const char *base,
		     struct machine_model *model)
{
	const char *slash = *base == '/' ? NULL : strrchr(input->path, '/');
	char text[2 * LWSCALE_ERROR_LEN], *path;
	int err;

	if (!find_shipped(base) && !is_matrix(base))
		return lws_text_fail(
			input,
			"'%.40s' cannot be a base; use a .csv matrix or one of %s",
			base, list_shipped(text, sizeof(text)));
	if (asprintf(&path, "%.*s%s",
		     slash ? (int)(slash + 1 - input->path) : 0, input->path,
		     base) < 0)
		return lws_fail_errno(-ENOMEM, "read the machine");
	err = load_named(base, path, model);
	free(path);
	if (err)
		lws_text_fail(input, "%s", lwscale_error());
	snprintf(model->shape.help, sizeof(model->shape.help), "based on %s",
		 base);
	return err;
}

int lws_machine_load(const char *name, struct machine_model *model)
{
	return load_named(name, name, model);
}

const char *lwscale_machine_name(unsigned int index)
{
	const struct embedded_file *file = lws_shipped_machines;

	while (file->name && index--)
		file++;
	return file->name;
}
