// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <string.h>

#include "userspace/cli/study/study.h"
#include "userspace/common/text.h"

/* Prose keeps its case, and so do the server's settings and the names of locks and files. */
static void fold_value(const struct ini_entry *entry)
{
	const char *dot = strchr(entry->key, '.');

	if (lws_ini_is_prose(entry->key) || strstr(entry->key, "lock") ||
	    lws_has_word("baseline machine postgres set script init trace", ' ',
			 dot ? dot + 1 : entry->key))
		return;
	for (char *c = entry->value; *c; c++)
		*c = (char)tolower((unsigned char)*c);
}

static int check_section(struct ini_file *file,
			 const struct ini_section *section)
{
	file->text.line = section->line;
	if (!lws_has_word("study sweep quick sim check plot published", ' ',
			  section->kind))
		return lws_text_fail(
			&file->text,
			"unknown section [%s]; use [study], [sweep NAME], [quick], [sim], [check NAME], [plot] or [published NAME]",
			section->kind);
	if (*section->name && section_is(section, "study"))
		return lws_text_fail(
			&file->text,
			"[study] takes no name; the file's is used");
	if (*section->name && section_is(section, "plot"))
		return lws_text_fail(&file->text,
				     "[plot] takes no name; a study has one");
	if (*section->name &&
	    (section_is(section, "quick") || section_is(section, "sim")) &&
	    !lws_ini_section(file, "sweep", section->name))
		return lws_text_fail(&file->text, "there is no [sweep %s]",
				     section->name);
	for (size_t i = 0; i < section->nr_entries; i++)
		fold_value(&section->entries[i]);
	return 0;
}

int study_file_parse(struct ini_file *file, const char *path, const char *data,
		     size_t size)
{
	int err = lws_ini_parse(file, path, data, size, "study");

	for (size_t i = 0; !err && i < file->nr_sections; i++)
		err = check_section(file, &file->sections[i]);
	if (err || lws_ini_section(file, "study", ""))
		return err;
	file->text.line = 1;
	return lws_text_fail(&file->text, "there is no [study] section");
}

bool section_is(const struct ini_section *section, const char *kind)
{
	return !strcmp(section->kind, kind);
}

const char *section_get(const struct ini_section *section, const char *key,
			const char *fallback)
{
	const struct ini_entry *entry = lws_ini_entry(section, key);

	return entry ? entry->value : fallback;
}
