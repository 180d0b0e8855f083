// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * inih's line buffer has a size that each distribution chooses, and it reports
 * neither line numbers nor empty sections. So it is fed one line at a time, and
 * only the start of that; a value is taken from the whole line.
 */
#include <ctype.h>
#include <ini.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"
#include "userspace/common/text_file.h"
#include "userspace/lib/liblwscale.h"

#define MAX_NAME 40
#define SHOWN_TO_INIH 120

static const char *const kinds[] = {
	[SECTION_STUDY] = "study", [SECTION_SWEEP] = "sweep",
	[SECTION_QUICK] = "quick", [SECTION_SIM] = "sim",
	[SECTION_CHECK] = "check",
};

struct parser {
	struct study_file *file;
	char *text; /* of the current line */
	unsigned int line;
	char *error;
};

static PRINTF_LIKE(2, 3) int fail(struct parser *parser, const char *format,
				  ...)
{
	va_list args;
	char *cause;

	if (parser->error)
		return 0;
	va_start(args, format);
	if (vasprintf(&cause, format, args) < 0)
		cause = NULL;
	va_end(args);
	parser->error = xasprintf("%s:%u: %s", parser->file->path, parser->line,
				  (char *)must(cause));
	free(cause);
	return 0;
}

static char *trim(char *text)
{
	size_t length;

	text += strspn(text, " ");
	for (length = strlen(text); length && text[length - 1] == ' ';)
		text[--length] = '\0';
	return text;
}

static char *lower_copy(const char *text)
{
	char *copy = must(strdup(text));

	for (char *c = copy; *c; c++)
		*c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
	return copy;
}

/* Does @key tell the reader something, as opposed to setting something? */
static bool is_prose(const char *key)
{
	return !strcmp(key, "title") || !strcmp(key, "finding") ||
	       !strcmp(key, "source") || !strcmp(key, "claim");
}

/* Without its comment and quotes. Prose may well contain " #". */
static char *bare_value(char *value, bool prose)
{
	char *start = value + strspn(value, " "), *end = NULL;

	if (*start == '"' || *start == '\'')
		end = strchr(start + 1, *start);
	if (end && strchr(";#", end[1 + strspn(end + 1, " ")])) {
		*end = '\0';
		return trim(start + 1);
	}
	for (char *c = value; *c; c++)
		if (*c == ' ' && (c[1] == ';' || (c[1] == '#' && !prose))) {
			*c = '\0';
			break;
		}
	return trim(value);
}

/* Prose keeps its case, and so do the names of locks and files, which users choose. */
static void fold_value(const char *key, char *value)
{
	if (is_prose(key) || strstr(key, "lock") || !strcmp(key, "baseline") ||
	    !strcmp(key, "machine"))
		return;
	for (; *value; value++)
		*value = (char)tolower((unsigned char)*value);
}

static int on_entry(void *context, const char *unused, const char *name,
		    const char *start_of_value)
{
	struct parser *parser = context;
	struct study_file *file = parser->file;
	char *value = strpbrk(parser->text, "=:"), *key;
	const struct entry *earlier;
	struct section *section;

	if (!value || !*name)
		return 0;
	if (!file->nr_sections)
		return fail(parser, "'%s' is in no section; put [study] first",
			    name);
	section = &file->sections[file->nr_sections - 1];
	key = lower_copy(name + strspn(name, "-"));
	value = bare_value(value + 1, is_prose(key));
	fold_value(key, value);
	earlier = section_entry(section, key);
	if (earlier)
		fail(parser, "'%s' was already set on line %u", key,
		     earlier->line);
	if (!*value)
		fail(parser, "'%s' needs a value", key);
	if (section->nr_entries == STUDY_MAX_KEYS)
		fail(parser, "a section may have %d keys", STUDY_MAX_KEYS);

	section->entries = xreallocarray(section->entries,
					 section->nr_entries + 1,
					 sizeof(*section->entries));
	section->entries[section->nr_entries++] =
		(struct entry){ key, must(strdup(value)), parser->line };
	return 1;
}

static void add_section(struct parser *parser, enum section_kind kind,
			const char *name)
{
	struct study_file *file = parser->file;
	const struct section *earlier = study_section(file, kind, name);

	if (earlier)
		fail(parser, "line %u has a section of the same name",
		     earlier->line);
	if (kind == SECTION_STUDY && *name)
		fail(parser, "[study] takes no name; the file's is used");
	if (strlen(name) > MAX_NAME)
		fail(parser, "a section's name may have %d bytes", MAX_NAME);
	if (file->nr_sections == STUDY_MAX_SECTIONS)
		fail(parser, "a study may have %d sections",
		     STUDY_MAX_SECTIONS);
	file->sections = xreallocarray(file->sections, file->nr_sections + 1,
				       sizeof(*file->sections));
	file->sections[file->nr_sections++] = (struct section){
		.kind = kind,
		.name = must(strdup(name)),
		.line = parser->line,
	};
}

static void parse_heading(struct parser *parser)
{
	char *end = strchr(parser->text, ']'), *words, *name;
	size_t kind = 0;

	if (!end || !strchr(";#", end[1 + strspn(end + 1, " ")])) {
		fail(parser,
		     "expected a heading such as [study], alone on its line");
		return;
	}
	*end = '\0';
	words = lower_copy(trim(parser->text + 1));
	name = strchrnul(words, ' ');
	if (*name)
		*name++ = '\0';
	while (kind < ARRAY_SIZE(kinds) && strcmp(words, kinds[kind]) != 0)
		kind++;
	if (kind < ARRAY_SIZE(kinds))
		add_section(parser, kind, trim(name));
	else
		fail(parser,
		     "unknown section [%.40s]; use [study], [sweep NAME], [quick], [sim] or [check NAME]",
		     words);
	free(words);
}

static void parse_line(struct parser *parser)
{
	char start[SHOWN_TO_INIH];

	if (strchr(";#", *parser->text))
		return;
	if (*parser->text == '[') {
		parse_heading(parser);
		return;
	}
	snprintf(start, sizeof(start), "%s", parser->text);
	if (ini_parse_string(start, on_entry, parser))
		fail(parser, "expected KEY = VALUE, a [section] or a comment");
}

/* Joins the lines that end in a backslash, and counts them in @taken. */
static char *next_line(char **rest, unsigned int *taken)
{
	char *line = trim(strsep(rest, "\n")), *end = strchr(line, '\0');

	for (*taken = 1; !strchr(";#", *line) && end[-1] == '\\' && *rest;
	     ++*taken) {
		char *more = trim(strsep(rest, "\n"));
		size_t length = strlen(more);

		memmove(--end, more, length + 1);
		end += length;
	}
	return line;
}

static void check_references(struct parser *parser)
{
	const struct study_file *file = parser->file;

	for (size_t i = 0; i < file->nr_sections; i++) {
		const struct section *section = &file->sections[i];

		parser->line = section->line;
		if ((section->kind == SECTION_QUICK ||
		     section->kind == SECTION_SIM) &&
		    *section->name &&
		    !study_section(file, SECTION_SWEEP, section->name))
			fail(parser, "there is no [sweep %s]", section->name);
	}
	parser->line = 1;
	if (!study_section(file, SECTION_STUDY, ""))
		fail(parser, "there is no [study] section");
}

char *study_file_parse(struct study_file *file, const char *path,
		       const char *data, size_t size)
{
	struct parser parser = { .file = file };
	unsigned int taken;
	char *text, *rest;

	*file = (struct study_file){ .path = must(strdup(path)) };
	if (lws_text_decode(path, data, size, &text)) {
		free(text);
		return must(strdup(lwscale_error()));
	}
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	parser.line = 1;
	for (rest = text; rest && !parser.error; parser.line += taken) {
		parser.text = next_line(&rest, &taken);
		parse_line(&parser);
	}
	free(text);
	check_references(&parser);
	return parser.error;
}

void study_file_free(struct study_file *file)
{
	for (size_t i = 0; i < file->nr_sections; i++) {
		struct section *section = &file->sections[i];

		for (size_t j = 0; j < section->nr_entries; j++) {
			free(section->entries[j].key);
			free(section->entries[j].value);
		}
		free(section->entries);
		free(section->name);
	}
	free(file->sections);
	free(file->path);
}

const struct section *study_section(const struct study_file *file,
				    enum section_kind kind, const char *name)
{
	for (size_t i = 0; i < file->nr_sections; i++)
		if (file->sections[i].kind == kind &&
		    !strcasecmp(file->sections[i].name, name))
			return &file->sections[i];
	return NULL;
}

const struct entry *section_entry(const struct section *section,
				  const char *key)
{
	for (size_t i = 0; section && i < section->nr_entries; i++)
		if (!strcmp(section->entries[i].key, key))
			return &section->entries[i];
	return NULL;
}

const char *section_get(const struct section *section, const char *key,
			const char *fallback)
{
	const struct entry *entry = section_entry(section, key);

	return entry ? entry->value : fallback;
}
