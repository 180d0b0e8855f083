// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading machine files. docs/machines.md describes them. */
#include <ini.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "userspace/common/error.h"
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

static const struct unit {
	const char *name;
	double ns;
} units[] = {
	{ "ns", 1 },	    { "us", 1e3 }, { "\u00b5s", 1e3 },
	{ "\u03bcs", 1e3 }, { "ms", MS },  { "s", 1000 * MS },
};

struct parser {
	struct machine_input *input;
	unsigned int heading; /* its line */
	char *text; /* of the line in hand */
	int err;
	struct {
		const char *value;
		unsigned int line;
	} given[COUNT_OF(keys)];
};

static int set_title(struct machine_input *input, const char *title,
		     struct machine_model *model)
{
	if (strlen(title) >= sizeof(model->shape.help))
		return lws_input_fail(input,
				      "the title is too long; keep to %zu bytes",
				      sizeof(model->shape.help) - 1);
	memcpy(model->shape.help, title, strlen(title) + 1);
	return 0;
}

static int set_flag(struct machine_input *input, const struct key *key,
		    const char *value, bool *flag)
{
	static const char *const words[] = { "no",    "yes",  "off", "on",
					     "false", "true", "0",   "1" };

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (!strcasecmp(value, words[i])) {
			*flag = i % 2;
			return 0;
		}
	}
	return lws_input_fail(input, "'%s' takes yes or no, not '%.40s'",
			      key->name, value);
}

static int set_time(struct machine_input *input, const struct key *key,
		    const char *value, double *time)
{
	const char *unit = lws_input_number(value, false, time);

	for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
		if (strcasecmp(unit, units[i].name) != 0 && (*unit || *time))
			continue;
		*time *= units[i].ns;
		if (*time >= key->min && *time <= key->max)
			return 0;
		return lws_input_fail(
			input, "'%s' must be from %gns to %gms, not %.40s",
			key->name, key->min, key->max / MS, value);
	}
	return lws_input_fail(
		input,
		"'%s' takes a time in ns, us or ms, such as 1.5ns or 1500ns, not '%.40s'",
		key->name, value);
}

static int set_number(struct machine_input *input, const struct key *key,
		      const char *value, void *field)
{
	double number;
	const char *rest = lws_input_number(value, false, &number);

	if (!rest || *rest || number < key->min || number > key->max ||
	    (key->type == COUNT && number != (uint32_t)number))
		return lws_input_fail(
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

static int set_line_size(struct machine_input *input, const struct key *key,
			 const char *value, uint32_t *size)
{
	double bytes;
	const char *unit = lws_input_number(value, false, &bytes);

	if (!unit || (bytes != key->min && bytes != key->max) ||
	    (*unit && strcasecmp(unit, "B") != 0 &&
	     strcasecmp(unit, "bytes") != 0))
		return lws_input_fail(input,
				      "'%s' takes %g or %g bytes, not '%.40s'",
				      key->name, key->min, key->max, value);
	*size = (uint32_t)bytes;
	return 0;
}

static int set_key(struct machine_input *input, const struct key *key,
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
		return set_flag(input, key, value, field);
	case TIME:
		return set_time(input, key, value, field);
	default:
		return set_number(input, key, value, field);
	}
}

static int note_entry(struct parser *parser, const char *name, char *value)
{
	struct machine_input *input = parser->input;
	char word[48], list[2 * LWSCALE_ERROR_LEN] = "";
	size_t i;

	snprintf(word, sizeof(word), "%s", name);
	for (char *at = word; (at = strpbrk(at, "_ "));)
		*at = '-';
	for (i = 0; i < COUNT_OF(keys) && strcasecmp(word, keys[i].name) != 0;
	     i++)
		lws_list_append(list, sizeof(list), keys[i].name);
	if (!parser->heading)
		return lws_input_fail(
			input,
			"'%.40s' is in no section; put [machine] above it",
			name);
	if (i == COUNT_OF(keys))
		return lws_input_fail(input, "unknown key '%.40s'; use %s",
				      name, list);
	if (parser->given[i].value)
		return lws_input_fail(
			input, "'%s' was already set on line %u; keep one",
			keys[i].name, parser->given[i].line);
	if (!*value)
		return lws_input_fail(input, "'%s' needs a value",
				      keys[i].name);
	parser->given[i].value = value;
	parser->given[i].line = input->line;
	return 0;
}

/* The value is taken from the whole line, since inih saw only its start. */
static int on_entry(void *context, const char *section, const char *name,
		    const char *value)
{
	struct parser *parser = context;
	char *mark = strpbrk(parser->text, "=:");

	if (mark)
		parser->err =
			note_entry(parser, name, lws_input_trim(mark + 1));
	return !!mark;
}

/* A comment starts a line or follows a space; "#2" and "a ; b" are titles. */
static void cut_comment(char *line)
{
	char *at = line + strcspn(line, ";#=:");

	if (*at == '=' || *at == ':')
		at += 1 + strspn(at + 1, " \t");
	if (*at == '"')
		at = strchr(at + 1, '"') ?: at;
	for (; (at = strpbrk(at, ";#")); at++) {
		if (at == line ||
		    (strchr(" \t", at[-1]) &&
		     (*at == ';' || at[1] < '0' || at[1] > '9'))) {
			*at = '\0';
			return;
		}
	}
}

static int parse_heading(struct parser *parser)
{
	char *end = strchr(parser->text, '\0') - 1;
	bool closed = *end == ']';

	*end = '\0';
	if (!closed ||
	    strcasecmp(lws_input_trim(parser->text + 1), "machine") != 0)
		return lws_input_fail(
			parser->input,
			"the only heading is [machine], alone on its line");
	if (parser->heading)
		return lws_input_fail(
			parser->input,
			"line %u has [machine] already; give each machine a file",
			parser->heading);
	parser->heading = parser->input->line;
	return 0;
}

/* inih gets a line at a time: it limits their length, and joins indented ones. */
static int parse_line(struct parser *parser, char *line)
{
	char start[128];

	line += strspn(line, " \t");
	cut_comment(line);
	parser->text = lws_input_trim(line);
	if (!*parser->text)
		return 0;
	if (*parser->text == '[')
		return parse_heading(parser);
	snprintf(start, sizeof(start), "%s", parser->text);
	if (ini_parse_string(start, on_entry, parser))
		return lws_input_fail(
			parser->input,
			"expected KEY = VALUE, [machine] or a comment%s",
			parser->heading ? "" :
					  "; a matrix's name ends in .csv");
	return parser->err;
}

int lws_machine_parse(struct machine_input *input, struct machine_model *model)
{
	const struct lwscale_machine *shape = &model->shape;
	struct parser parser = { .input = input };
	char missing[2 * LWSCALE_ERROR_LEN] = "", *line;
	uint64_t cpus;
	int err = 0;

	*model = (struct machine_model){ .line_bytes = MACHINE_USUAL_LINE };
	while (!err && (line = lws_input_line(input)))
		err = parse_line(&parser, line);
	for (size_t i = 0; !err && i < COUNT_OF(keys); i++) {
		input->line = parser.given[i].line;
		if (parser.given[i].value)
			err = set_key(input, &keys[i], parser.given[i].value,
				      model);
		else if (i && keys[i].type != LINE_SIZE &&
			 !parser.given[0].value)
			lws_list_append(missing, sizeof(missing), keys[i].name);
	}
	if (err)
		return err;
	input->line = parser.heading ?: 1;
	if (!parser.heading)
		return lws_input_fail(input, "there is no [machine] section");
	if (*missing)
		return lws_input_fail(
			input, "add a line such as base = %s, or else set %s",
			LWS_DEFAULT_MACHINE, missing);
	cpus = (uint64_t)shape->sockets * shape->clusters * shape->cores *
	       shape->threads;
	if (cpus > MACHINE_MAX_CPUS)
		return lws_input_fail(
			input,
			"sockets x clusters x cores x threads is %llu CPUs; keep to %d",
			(unsigned long long)cpus, MACHINE_MAX_CPUS);
	return 0;
}
