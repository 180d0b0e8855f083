// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * inih parses the headings and the keys. Its lines are short, by a limit that each
 * distribution chooses, and it knows no quotes, so a value is taken from our copy
 * of the line.
 */
#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/error.h"
#include "userspace/common/ini_file.h"
#include "userspace/common/text.h"

struct parser {
	struct ini_file *file;
	const char *first;
	char *line; /* that inih has been given, until it has told us what that is */
	unsigned int joined; /* the further lines that it took up */
	bool prompted;
	int err;
};

#define fail(parser, ...) lws_text_fail(&(parser)->file->text, __VA_ARGS__)

static bool is_blank_or_comment(const char *text)
{
	return strchr(";#", text[strspn(text, " \t")]);
}

static void fold(char to[INI_MAX_NAME + 1], const char *text, int length)
{
	snprintf(to, INI_MAX_NAME + 1, "%.*s", length, text);
	for (; *to; to++)
		*to = (char)(*to == '_' ? '-' : tolower((unsigned char)*to));
}

bool lws_ini_is_prose(const char *key)
{
	return lws_has_word("title finding source claim label", ' ', key);
}

/* Prose may well contain " #", and the name of a base " #2". */
static bool starts_comment(const char *key, const char *text)
{
	if (text[0] != ' ' || text[1] != '#')
		return text[0] == ' ' && text[1] == ';';
	return !lws_ini_is_prose(key) &&
	       (strcmp(key, "base") != 0 || !isdigit((unsigned char)text[2]));
}

/* Without its comment and quotes. */
static char *bare_value(const char *key, char *value)
{
	char *start = value + strspn(value, " "), *end = NULL;

	if (*start == '"' || *start == '\'')
		end = strchr(start + 1, *start);
	if (end && is_blank_or_comment(end + 1))
		value = start + 1;
	else
		for (end = value; *end && !starts_comment(key, end);)
			end++;
	*end = '\0';
	return lws_trim(value);
}

static int add_entry(struct parser *parser, const char *key)
{
	struct ini_file *file = parser->file;
	struct ini_entry entry = { .line = file->text.line };
	const struct ini_entry *earlier;
	struct ini_section *section;

	if (!file->nr_sections)
		return fail(parser, "'%s' is in no section; put [%s] above it",
			    key, parser->first);
	section = &file->sections[file->nr_sections - 1];
	fold(entry.key, key + strspn(key, "-"), INI_MAX_NAME);
	for (char *space = entry.key; (space = strchr(space, ' '));)
		*space = '-';
	entry.value = bare_value(entry.key, strpbrk(parser->line, "=:") + 1);
	earlier = lws_ini_entry(section, entry.key);
	if (earlier)
		return fail(parser, "'%s' was already set on line %u; keep one",
			    entry.key, earlier->line);
	if (!*entry.value)
		return fail(parser, "'%s' needs a value", entry.key);
	if (section->nr_entries == INI_MAX_KEYS)
		return fail(parser, "a section may have %d keys", INI_MAX_KEYS);
	section->entries[section->nr_entries++] = entry;
	return 0;
}

static int add_section(struct parser *parser, const char *heading)
{
	struct ini_file *file = parser->file;
	struct ini_section section = { .line = file->text.line };
	const char *end = strchr(parser->line, ']');
	const struct ini_section *earlier;
	char copy[2 * INI_MAX_NAME], *kind, *name;

	if (!end || !is_blank_or_comment(end + 1))
		return fail(parser,
			    "expected a heading such as [%s], alone on its line",
			    parser->first);
	snprintf(copy, sizeof(copy), "%s", heading);
	kind = lws_unquote(copy);
	name = strchrnul(kind, ' ');
	fold(section.kind, kind, (int)(name - kind));
	name = lws_trim(name);
	fold(section.name, name, INI_MAX_NAME);
	earlier = lws_ini_section(file, section.kind, section.name);
	if (strlen(name) > INI_MAX_NAME)
		return fail(parser, "a section's name may have %d bytes",
			    INI_MAX_NAME);
	if (earlier)
		return fail(parser, "line %u has a section of the same name",
			    earlier->line);
	if (file->nr_sections == INI_MAX_SECTIONS)
		return fail(parser, "a file may have %d sections",
			    INI_MAX_SECTIONS);
	section.entries = calloc(INI_MAX_KEYS, sizeof(*section.entries));
	file->sections[file->nr_sections++] = section;
	return section.entries ? 0 : lws_fail_errno(-ENOMEM, "read the file");
}

static int on_entry(void *context, const char *heading, const char *key,
		    const char *value)
{
	struct parser *parser = context;

	if (!*key && !parser->prompted)
		return 0;
	parser->err = parser->prompted ? add_section(parser, heading) :
					 add_entry(parser, key);
	parser->line = NULL;
	return 1;
}

/* A backslash at the end of a comment, as in "; see C:\", must not swallow a setting. */
static bool continues(const char *line, const char *end, const char *rest)
{
	const char *value = line + strcspn(line, "=:");

	value += strspn(value, "=: ");
	if (end == line || end[-1] != '\\' || !rest)
		return false;
	return rest[strcspn(rest, "=\n")] != '=' || strchr("\"'", *value) ||
	       !strstr(line, " ;");
}

/* The next that is not a comment, joined with those that continue it; or NULL. */
static char *next_line(struct parser *parser)
{
	struct text_file *text = &parser->file->text;
	char *line, *end;

	text->line += parser->joined;
	do {
		line = lws_text_line(text);
	} while (line && is_blank_or_comment(line));
	if (!line)
		return NULL;
	line = lws_trim(line);
	end = strchr(line, '\0');
	for (parser->joined = 0; continues(line, end, text->rest);
	     parser->joined++) {
		char *more = lws_trim(strsep(&text->rest, "\n"));

		end = memmove(end - 1, more, strlen(more) + 1);
		end = strchr(end, '\0');
	}
	return line;
}

static char *give_line(char *buffer, int size, void *context)
{
	struct parser *parser = context;

	/* inih tells of a heading only along with an entry, so it gets an empty one. */
	parser->prompted = parser->line && *parser->line == '[';
	if (parser->line && !parser->prompted)
		parser->err =
			fail(parser,
			     "expected KEY = VALUE, a [section] or a comment");
	if (!parser->line && !parser->err)
		parser->line = next_line(parser);
	if (!parser->line || parser->err)
		return NULL;
	snprintf(buffer, size, "%.*s\n", size - 3,
		 parser->prompted ? "=" : parser->line);
	return buffer;
}

int lws_ini_parse(struct ini_file *file, const char *path, const char *data,
		  size_t size, const char *first)
{
	struct parser parser = { .file = file, .first = first };

	file->nr_sections = 0;
	parser.err = lws_text_decode(&file->text, path, data, size);
	if (parser.err)
		return parser.err;
	for (char *tab = file->text.text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	ini_parse_stream(give_line, &parser, on_entry, &parser);
	if (parser.err || file->nr_sections)
		return parser.err;
	file->text.line = 1;
	return fail(&parser, "there is no [%s] section", first);
}

void lws_ini_free(struct ini_file *file)
{
	for (size_t i = 0; i < file->nr_sections; i++)
		free(file->sections[i].entries);
	free(file->text.text);
}

const struct ini_section *lws_ini_section(const struct ini_file *file,
					  const char *kind, const char *name)
{
	for (size_t i = 0; i < file->nr_sections; i++)
		if (!strcmp(file->sections[i].kind, kind) &&
		    !strcasecmp(file->sections[i].name, name))
			return &file->sections[i];
	return NULL;
}

const struct ini_entry *lws_ini_entry(const struct ini_section *section,
				      const char *key)
{
	for (size_t i = 0; section && i < section->nr_entries; i++)
		if (!strcmp(section->entries[i].key, key))
			return &section->entries[i];
	return NULL;
}
