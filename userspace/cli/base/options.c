// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"
#include "userspace/common/text.h"

#define HELP_INDENT 27
#define TEXT_WIDTH 79

static const struct option_spec *find_key(const struct option_spec *spec,
					  const char *key)
{
	for (; spec->key; spec++)
		if (!strcmp(spec->key, key))
			return spec;
	return NULL;
}

/* A negative number is a value, to be refused for what it is. */
static bool is_option(const char *arg)
{
	return arg[0] == '-' &&
	       (arg[1] == '-' || isalpha((unsigned char)arg[1]));
}

/* Returns the key of @arg, and the value if one is attached. */
static char *split_option(const struct options *options, const char *arg,
			  const char **value)
{
	if (arg[1] == '-') {
		const char *end = strchrnul(arg, '=');

		*value = *end ? end + 1 : NULL;
		return must(strndup(arg + 2, end - arg - 2));
	}
	*value = arg[2] ? arg + 2 : NULL;
	for (const struct option_spec *spec = options->specs; spec->key; spec++)
		if (spec->letter == arg[1])
			return must(strdup(spec->key));
	die(STATUS_USAGE, "unknown option '%s'; see 'lwscale %s --help'", arg,
	    options->command);
}

static void store(struct options *options, const char *key, const char *value)
{
	const char *earlier =
		json_string_value(json_object_get(options->values, key));
	char *joined = NULL;

	if (earlier && value && lws_has_word("lock-for set", ' ', key)) {
		joined = xasprintf("%s,%s", earlier, value);
		value = joined;
	}
	/* A file's name need not be UTF-8. */
	json_object_set_new_nocheck(options->values, key,
				    value ? json_string_nocheck(value) :
					    json_null());
	free(joined);
}

void options_parse(struct options *options, const struct option_spec *specs,
		   int argc, char **argv)
{
	*options = (struct options){
		.specs = specs,
		.command = argv[0],
		.values = json_object(),
	};

	for (int i = 1; i < argc; i++) {
		const struct option_spec *spec;
		const char *value;
		char *key;

		if (!is_option(argv[i])) {
			names_add(&options->operands, argv[i]);
			continue;
		}
		key = split_option(options, argv[i], &value);
		spec = find_key(specs, key);
		if (spec && !spec->value) {
			if (value)
				die(STATUS_USAGE, "--%s takes no value", key);
		} else if (!value && i + 1 < argc && !is_option(argv[i + 1])) {
			value = argv[++i];
		}
		store(options, key, value);
		free(key);
	}
}

void options_free(struct options *options)
{
	json_decref(options->values);
	json_decref(options->origins);
	names_free(&options->operands);
}

static _Noreturn void refuse_key(const struct options *options,
				 const struct names *known, const char *key)
{
	int nearest = names_nearest(known, key);

	if (known->count && nearest >= 0)
		options_refuse(options, key,
			       "unknown option '--%s'; did you mean '--%s'?",
			       key, known->words[nearest]);
	options_refuse(options, key,
		       "unknown option '--%s'; see 'lwscale %s --help'", key,
		       options->command);
}

void options_check(const struct options *options, const struct names *more,
		   size_t max_operands)
{
	struct names known = {};
	const char *key;
	json_t *value;

	for (const struct option_spec *spec = options->specs; spec->key; spec++)
		names_add(&known, spec->key);
	for (size_t i = 0; more && i < more->count; i++)
		names_add(&known, more->words[i]);

	json_object_foreach(options->values, key, value)
		if (names_find(&known, key) < 0)
			refuse_key(options, &known, key);
	names_free(&known);

	if (options->operands.count > max_operands)
		die(STATUS_USAGE,
		    "unexpected argument '%s'; see 'lwscale %s --help'",
		    options->operands.words[max_operands], options->command);
}

bool options_knows(const struct options *options, const char *key)
{
	return find_key(options->specs, key);
}

bool options_has(const struct options *options, const char *key)
{
	return json_object_get(options->values, key);
}

const char *options_origin(const struct options *options, const char *key)
{
	return json_string_value(json_object_get(options->origins, key));
}

const char *options_get(const struct options *options, const char *key,
			const char *fallback)
{
	const struct option_spec *spec = find_key(options->specs, key);
	json_t *value = json_object_get(options->values, key);

	if (json_string_length(value))
		return json_string_value(value);
	if (!value ||
	    (json_is_null(value) && spec && spec->value && *spec->value == '['))
		return fallback;
	die(STATUS_USAGE, "--%s needs a value; see 'lwscale %s --help'", key,
	    options->command);
}

uint64_t options_number(const struct options *options, const char *key,
			enum quantity quantity, uint64_t min, uint64_t max,
			uint64_t fallback)
{
	const char *text = options_get(options, key, NULL);
	uint64_t value = fallback;

	if (text && strchr(text, ','))
		options_refuse(options, key,
			       "--%s '%s': takes one value, not a list", key,
			       text);
	if (text)
		die_if(options_origin(options, key),
		       parse_in_range(key, text, quantity, min, max, &value));
	return value;
}

unsigned int options_choice(const struct options *options, const char *key,
			    const char *choices)
{
	const char *text = options_get(options, key, NULL);
	uint64_t index = 0;

	if (text)
		die_if(options_origin(options, key),
		       choose(choices, key, text, &index));
	return index;
}

struct names options_list(const struct options *options, const char *key,
			  const char *fallback)
{
	const char *text = options_get(options, key, fallback);
	struct names items = text ? names_split(text, ',') : (struct names){};

	if (names_find(&items, "") >= 0)
		options_refuse(
			options, key,
			"--%s '%s': the list has an empty item; remove the extra comma",
			key, text);
	return items;
}

/* Finishes a line that has reached @column, with each line of @text from @indent on. */
static void print_wrapped(FILE *file, int column, int indent, const char *text)
{
	char *clean = clean_text(text, CLEAN_WHOLE), *rest = clean, *word;

	while ((word = strsep(&rest, " "))) {
		if (word == clean ? column && column >= indent - 1 :
				    column + 1 + strlen(word) > TEXT_WIDTH) {
			fputc('\n', file);
			column = 0;
		}
		column +=
			fprintf(file, "%*s%s",
				!column || word == clean ? indent - column : 1,
				"", word);
	}
	fputc('\n', file);
	free(clean);
}

void options_print_line(const char *key, const char *value, const char *help)
{
	print_wrapped(stdout, printf("  --%s %s", key, value), HELP_INDENT,
		      help);
}

void options_print_help(const struct option_spec *spec)
{
	for (; spec->key; spec++) {
		int column = printf("  ");

		if (spec->letter)
			column += printf("-%c, ", spec->letter);
		column += printf("--%s %s", spec->key,
				 spec->value ? spec->value : "");
		print_wrapped(stdout, column, HELP_INDENT, spec->help);
	}
}
