// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding a machine by its name: a shipped one, a machine file, a matrix or a topology. */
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

static bool has_suffix(const char *path, const char *suffix)
{
	return !strcasecmp(strrchr(path, '.') ?: "", suffix);
}

/* A machine file may have that sign in a comment. */
static bool is_printed_matrix(const char *data)
{
	return strstr(data, PLUS_MINUS) && !strcasestr(data, "machine]");
}

static bool is_topology(const char *path, const char *data)
{
	return has_suffix(path, ".xml") || !strncmp(data, "<?xml", 5);
}

static bool is_machine_file(const char *path, const char *data)
{
	return !has_suffix(path, ".csv") && !is_printed_matrix(data) &&
	       !is_topology(path, data);
}

static int no_such_name(const char *name, bool is_base)
{
	char list[2 * LWSCALE_ERROR_LEN];

	return lws_fail(
		-ENOENT,
		"unknown machine '%.40s'; use %sa matrix, hwloc's XML or one of %s",
		name, is_base ? "" : "a machine file, ",
		list_shipped(list, sizeof(list)));
}

static int load_shipped(const struct embedded_file *shipped,
			struct machine_model *model)
{
	int err = lws_machine_parse(shipped->name, shipped->text,
				    strlen(shipped->text), NULL, model);

	snprintf(model->shape.name, sizeof(model->shape.name), "%s",
		 shipped->name);
	model->lender = shipped->name;
	memset(model->is_own, 0, sizeof(model->is_own));
	return err;
}

/* A matrix or a topology. What it does not say is the default machine's. */
static int load_partial(const char *path, const char *data, size_t size,
			topology_reader *read_xml, struct machine_model *model)
{
	int err = load_shipped(find_shipped(LWS_DEFAULT_MACHINE), model);

	snprintf(model->source, sizeof(model->source), "%s", path);
	if (err)
		return err;
	if (is_printed_matrix(data))
		return lws_printed_matrix_parse(path, data, size, model);
	if (!is_topology(path, data))
		return lws_matrix_parse(path, data, size, model);
	if (!read_xml)
		return lws_fail(
			-EINVAL,
			"%s: only the command reads hwloc's XML; write its shape in a machine file",
			path);
	snprintf(model->shape.help, sizeof(model->shape.help),
		 "the shape that hwloc found");
	return read_xml(path, data, size, model);
}

static int parse_file(const char *path, const char *data, size_t size,
		      bool is_base, topology_reader *read_xml,
		      struct machine_model *model)
{
	if (!is_machine_file(path, data))
		return load_partial(path, data, size, read_xml, model);
	if (is_base)
		return lws_fail(
			-EINVAL,
			"'%.40s' cannot be a base, since it is neither a matrix nor hwloc's XML; change a copy of it instead",
			basename(path));
	if (size > INI_MAX_MIB << 20)
		return lws_fail(-EINVAL,
				"%s has over %u MiB; is it the right file?",
				path, INI_MAX_MIB);
	return lws_machine_parse(path, data, size, read_xml, model);
}

static int load_file(const char *path, bool is_base, topology_reader *read_xml,
		     struct machine_model *model)
{
	char *data = NULL;
	size_t size;
	int err = lws_text_read(path, MATRIX_MAX_MIB, &data, &size);

	if (!err)
		err = parse_file(path, data, size, is_base, read_xml, model);
	free(data);
	snprintf(model->shape.name, sizeof(model->shape.name), "%s",
		 basename(path));
	return err;
}

/* Loads the shipped machine @name if there is one, or else the file @path. */
static int load_named(const char *name, const char *path, bool is_base,
		      topology_reader *read_xml, struct machine_model *model)
{
	const struct embedded_file *shipped = find_shipped(name);
	int err = shipped ? load_shipped(shipped, model) :
			    load_file(path, is_base, read_xml, model);

	return err == -ENOENT && !strpbrk(name, "./") ?
		       no_such_name(name, is_base) :
		       err;
}

int lws_machine_base(struct text_file *input, const char *base,
		     topology_reader *read_xml, struct machine_model *model)
{
	const char *slash = *base == '/' ? NULL : strrchr(input->path, '/');
	char *path;
	int err;

	if (asprintf(&path, "%.*s%s",
		     slash ? (int)(slash + 1 - input->path) : 0, input->path,
		     base) < 0)
		return lws_fail_errno(-ENOMEM, "read the machine");
	err = load_named(base, path, true, read_xml, model);
	free(path);
	if (err)
		err = lws_text_fail(input, "%s", lwscale_error());
	snprintf(model->shape.help, sizeof(model->shape.help), "based on %s",
		 base);
	return err;
}

int lws_machine_load(const char *name, topology_reader *read_xml,
		     struct machine_model *model)
{
	int err = load_named(name, name, false, read_xml, model);

	if (!err && !find_shipped(name))
		lws_machine_note_costs(model);
	return err;
}

const char *lwscale_machine_name(unsigned int index)
{
	const struct embedded_file *file = lws_shipped_machines;

	while (file->name && index--)
		file++;
	return file->name;
}
