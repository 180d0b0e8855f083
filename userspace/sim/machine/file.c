// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading machine files. docs/machines.md describes them. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "userspace/common/error.h"
#include "userspace/common/ini_file.h"
#include "userspace/common/text.h"
#include "userspace/common/units.h"
#include "userspace/sim/machine/input.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define AT(field) offsetof(struct machine_model, field)
#define MS 1e6
/* Even without a base. */
#define OPTIONAL_KEYS "base offline line-size retention occupancy idle-exit"
/* Fitted; see docs/simulator.md. */
#define USUAL_OCCUPANCY 0.85
#define USUAL_RETENTION (100 * MS)

enum key_type {
	BASE,
	TITLE,
	COUNT,
	CPU_LIST,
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
	/* First, because the others override it. */
	{ .name = "base", .type = BASE },
	{ .name = "title", .type = TITLE },
	{ "sockets", COUNT, AT(shape.sockets), 1, MACHINE_MAX_CPUS },
	{ "clusters", COUNT, AT(shape.clusters), 1, MACHINE_MAX_CPUS },
	{ "cores", COUNT, AT(shape.cores), 1, MACHINE_MAX_CPUS },
	{ "threads", COUNT, AT(shape.threads), 1, MACHINE_MAX_CPUS },
	{ .name = "offline", .type = CPU_LIST },
	{ "line-size", LINE_SIZE, AT(line_bytes), MACHINE_USUAL_LINE,
	  MACHINE_MAX_LINE },
	{ "sibling", TIME, AT(transfer[SAME_CORE]), 0, MS },
	{ "cluster", TIME, AT(transfer[SAME_CLUSTER]), 0, MS },
	{ "socket", TIME, AT(transfer[SAME_SOCKET]), 0, MS },
	{ "remote", TIME, AT(transfer[OTHER_SOCKET]), 0, MS },
	{ "memory", TIME, AT(memory), 0, MS },
	{ "retention", TIME, AT(retention), MS, 3600e3 * MS },
	{ "occupancy", RATIO, AT(occupancy), 0.01, 10 },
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
	{ "idle-exit", TIME, AT(idle_exit), 0, 1000 * MS },
};

const char *const lws_distance_keys[] = { "sibling", "cluster", "socket",
					  "remote" };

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
			"'%s' takes a time in ns, us or ms, such as 1.5ns or 1500ns, not '%.40s'%s",
			key->name, value,
			lws_has_word("socket cluster", ' ', key->name) ?
				"; their number is 'sockets' or 'clusters'" :
				"");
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

/* A list such as "1,3,8-11", or "none". */
static int set_offline(struct text_file *input, const char *value,
		       struct machine_model *model)
{
	memset(model->offline, 0, sizeof(model->offline));
	if (!strcasecmp(value, "none"))
		return 0;
	for (const char *rest = value; *rest;) {
		unsigned int first = 0, last = 0;
		int one = 0, two = 0;

		/* NOLINTNEXTLINE(cert-err34-c): four digits cannot overflow */
		sscanf(rest, " %4u %n- %4u %n", &first, &one, &last, &two);
		rest += two ?: one;
		last = two ? last : first;
		if (!one || (*rest && *rest++ != ',') || first > last ||
		    last >= MACHINE_MAX_CPUS)
			return lws_text_fail(
				input,
				"'offline' takes CPU numbers and rising ranges, such as 1,3,8-11, not '%.40s'",
				value);
		while (first <= last)
			model->offline[first++] = true;
	}
	return 0;
}

static int set_key(struct text_file *input, const struct key *key,
		   const char *value, topology_reader *read_xml,
		   struct machine_model *model)
{
	void *field = (char *)model + key->offset;

	if (lws_has_word("sockets clusters", ' ', key->name))
		*model->caveat = '\0';
	for (int d = 0; d < NR_DISTANCES; d++) {
		if (field == &model->transfer[d]) {
			model->is_own[d] = true;
			*model->misfits = '\0';
		}
	}
	switch (key->type) {
	case BASE:
		return lws_machine_base(input, value, read_xml, model);
	case CPU_LIST:
		return set_offline(input, value, model);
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
		    topology_reader *read_xml, struct machine_model *model)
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
			err = set_key(input, &keys[i], entry->value, read_xml,
				      model);
		} else if (!lws_has_word(OPTIONAL_KEYS, ' ', keys[i].name)) {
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

static int check_shape(const struct text_file *input,
		       const struct machine_model *model)
{
	const struct lwscale_machine *shape = &model->shape;
	unsigned long long cpus = 1ULL * shape->sockets * shape->clusters *
				  shape->cores * shape->threads;
	const bool *beyond;

	if (cpus > MACHINE_MAX_CPUS)
		return lws_text_fail(
			input,
			"sockets x clusters x cores x threads is %llu CPUs; keep to %d",
			cpus, MACHINE_MAX_CPUS);
	beyond = memchr(model->offline + cpus, true, MACHINE_MAX_CPUS - cpus);
	if (beyond)
		return lws_text_fail(
			input,
			"CPU %td is offline, but the shape has only %llu, counted from 0; set 'offline' to CPUs that it has, or to none",
			beyond - model->offline, cpus);
	if (!memchr(model->offline, false, cpus))
		return lws_text_fail(input, "all its CPUs are offline");
	return 0;
}

static int read_sections(struct ini_file *file, topology_reader *read_xml,
			 struct machine_model *model)
{
	for (size_t i = 0; i < file->nr_sections; i++) {
		file->text.line = file->sections[i].line;
		if (&file->sections[i] != lws_ini_section(file, "machine", ""))
			return lws_text_fail(&file->text,
					     "the only heading is [machine]");
	}
	*model = (struct machine_model){ .line_bytes = MACHINE_USUAL_LINE,
					 .retention = USUAL_RETENTION,
					 .occupancy = USUAL_OCCUPANCY };
	return set_keys(&file->text, file->sections, read_xml, model) ?:
		       check_shape(&file->text, model);
}

int lws_machine_parse(const char *path, const char *data, size_t size,
		      topology_reader *read_xml, struct machine_model *model)
{
	struct ini_file file;
	int err = lws_ini_parse(&file, path, data, size, "machine");

	if (!err)
		err = read_sections(&file, read_xml, model);
	else if (!file.nr_sections && memchr(data, ',', size) &&
		 !memchr(data, '[', size))
		lws_text_fail(
			&file.text,
			"this is not a machine file; a matrix's name ends in .csv");
	lws_ini_free(&file);
	return err;
}
