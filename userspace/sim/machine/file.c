// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading machine files. docs/simulator.md describes them. */
#include <stdio.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/common/ini_file.h"
#include "userspace/common/units.h"
#include "userspace/sim/machine/input.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define AT(field) offsetof(struct machine_model, field)
#define MS 1e6

enum key_type {
	BASE,
	TITLE,
	COUNT,
	LINE_SIZE,
	TIME,
	RATIO,
	FLAG
};

/* A limit of a time is in nanoseconds. */
static const struct key {
	const char *name;
	enum key_type type;
	size_t offset;
	double min, max;
} keys[] = {
	{ .name = "base",
	  .type = BASE }, /* first, because the others override it */
	{ .name = "title", .type = TITLE },
	{ "sockets", COUNT, AT(shape.sockets), 1, MACHINE_MAX_CPUS },
	{ "clusters", COUNT, AT(shape.clusters), 1, MACHINE_MAX_CPUS },
	{ "cores", COUNT, AT(shape.cores), 1, MACHINE_MAX_CPUS },
	{ "threads", COUNT, AT(shape.threads), 1, MACHINE_MAX_CPUS },
	{ "line-size", LINE_SIZE, AT(line_bytes), MACHINE_USUAL_LINE,
	  MACHINE_MAX_LINE },
	{ "sibling", TIME, AT(transfer[SAME_CORE]), 0, MS },
	{ "cluster", TIME, AT(transfer[SAME_CLUSTER]), 0, MS },
	{ "socket", TIME, AT(transfer[SAME_SOCKET]), 0, MS },
	{ "remote", TIME, AT(transfer[OTHER_SOCKET]), 0, MS },
	{ "memory", TIME, AT(memory), 0, MS },
	{ "tenure", TIME, AT(tenure), 0, MS },
	{ "overlap", RATIO, AT(overlap), 1, 1000 },
	{ "hit", TIME, AT(hit), 0.01, MS },
	{ "atomic", TIME, AT(atomic), 0.01, MS },
	{ "pause", TIME, AT(pause), 0.01, MS },
	{ "clock", TIME, AT(clock), 0.01, MS },
	{ "llsc", FLAG, AT(llsc), 0, 1 },
	{ "smt-speedup", RATIO, AT(smt_speedup), 1, 16 },
	{ "slice", TIME, AT(slice), 1000, 1000 * MS },
	{ "min-slice", TIME, AT(min_slice), 0, 1000 * MS },
	{ "context-switch", TIME, AT(context_switch), 0, 1000 * MS },
	{ "wake-call", TIME, AT(wake_call), 0, 1000 * MS },
	{ "wake-latency", TIME, AT(wake_latency), 0, 1000 * MS },
};

static int set_title(struct text_file *input, const char *title,
		     struct machine_model *model)
{
	if (strlen(title) >= sizeof(model->shape.help))
		return lws_text_fail(input,
				     "the title is too long; keep to %zu bytes",
				     sizeof(model->shape.help) - 1);
	memcpy(model->shape.help, title, strlen(title) + 1);
	return 0;
}

static int set_time(struct text_file *input, const struct key *key,
		    const char *value, double *time)
{
	if (!lws_quantity_parse_real(QUANTITY_TIME, value, time))
		return lws_text_fail(
			input,
			"'%s' takes a time in ns, us or ms, such as 1.5ns or 1500ns, not '%.40s'",
			key->name, value);
	if (*time < key->min || *time > key->max)
		return lws_text_fail(input,
				     "'%s' must be from %gns to %gms, not %.40s",
				     key->name, key->min, key->max / MS, value);
	return 0;
}

static int set_number(struct text_file *input, const struct key *key,
		      const char *value, void *field)
{
	double number;

	if (!lws_quantity_parse_real(QUANTITY_COUNT, value, &number) ||
	    number < key->min || number > key->max ||
	    (key->type == COUNT && number != (uint32_t)number))
		return lws_text_fail(
			input,
			"'%s' takes a %snumber from %g to %g, not '%.40s'",
			key->name, key->type == COUNT ? "whole " : "", key->min,
			key->max, value);
	if (key->type == COUNT)
		*(uint32_t *)field = (uint32_t)number;
	else
		*(double *)field = number;
	return 0;
}

static int set_line_size(struct text_file *input, const struct key *key,
			 const char *value, uint32_t *size)
{
	double bytes;

	if (!lws_quantity_parse_real(QUANTITY_BYTES, value, &bytes) ||
	    (bytes != key->min && bytes != key->max))
		return lws_text_fail(input,
				     "'%s' takes %g or %g bytes, not '%.40s'",
				     key->name, key->min, key->max, value);
	*size = (uint32_t)bytes;
	return 0;
}

static int set_key(struct text_file *input, const struct key *key,
		   const char *value, struct machine_model *model)
{
	void *field = (char *)model + key->offset;

	switch (key->type) {
	case BASE:
		return lws_machine_base(input, value, model);
	case TITLE:
		return set_title(input, value, model);
	case LINE_SIZE:
		return set_line_size(input, key, value, field);
	case FLAG:
		if (lws_boolean_parse(value, field))
			return 0;
		return lws_text_fail(input, "'%s' takes yes or no, not '%.40s'",
				     key->name, value);
	case TIME:
		return set_time(input, key, value, field);
	default:
		return set_number(input, key, value, field);
	}
}

static int check_key(struct text_file *input, const struct ini_entry *entry)
{
	char list[2 * LWSCALE_ERROR_LEN] = "";

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		if (!strcmp(entry->key, keys[i].name))
			return 0;
		lws_list_append(list, sizeof(list), keys[i].name);
	}
	input->line = entry->line;
	return lws_text_fail(input, "unknown key '%s'; use %s", entry->key,
			     list);
}

static int set_keys(struct text_file *input, const struct ini_section *section,
		    struct machine_model *model)
{
	char missing[2 * LWSCALE_ERROR_LEN] = "";
	int err = 0;

	for (size_t i = 0; !err && i < section->nr_entries; i++)
		err = check_key(input, &section->entries[i]);
	for (size_t i = 0; !err && i < COUNT_OF(keys); i++) {
		const struct ini_entry *entry =
			lws_ini_entry(section, keys[i].name);

		if (entry) {
			input->line = entry->line;
			err = set_key(input, &keys[i], entry->value, model);
		} else if (keys[i].type != BASE && keys[i].type != LINE_SIZE) {
			lws_list_append(missing, sizeof(missing), keys[i].name);
		}
	}
	input->line = section->line;
	if (err || !*missing || lws_ini_entry(section, "base"))
		return err;
	return lws_text_fail(input,
			     "add a line such as base = %s, or else set %s",
			     LWS_DEFAULT_MACHINE, missing);
}

static int read_sections(struct ini_file *file, struct machine_model *model)
{
	const struct lwscale_machine *shape = &model->shape;
	unsigned long long cpus;
	int err;

	for (size_t i = 0; i < file->nr_sections; i++) {
		file->text.line = file->sections[i].line;
		if (&file->sections[i] != lws_ini_section(file, "machine", ""))
			return lws_text_fail(&file->text,
					     "the only heading is [machine]");
	}
	*model = (struct machine_model){ .line_bytes = MACHINE_USUAL_LINE };
	err = set_keys(&file->text, file->sections, model);
	cpus = 1ULL * shape->sockets * shape->clusters * shape->cores *
	       shape->threads;
	if (err || cpus <= MACHINE_MAX_CPUS)
		return err;
	return lws_text_fail(
		&file->text,
		"sockets x clusters x cores x threads is %llu CPUs; keep to %d",
		cpus, MACHINE_MAX_CPUS);
}

int lws_machine_parse(const char *path, const char *data, size_t size,
		      struct machine_model *model)
{
	struct ini_file file;
	int err = lws_ini_parse(&file, path, data, size, "machine");

	if (!err)
		err = read_sections(&file, model);
	else if (!file.nr_sections && memchr(data, ',', size) &&
		 !memchr(data, '[', size))
		lws_text_fail(
			&file.text,
			"this is not a machine file; a matrix's name ends in .csv");
	lws_ini_free(&file);
	return err;
}
