/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A study file as sections of keys and text. See docs/studies.md. */
#ifndef LWSCALE_CLI_STUDY_FILE_H
#define LWSCALE_CLI_STUDY_FILE_H

#include <stddef.h>

#define STUDY_MAX_MIB 1
#define STUDY_MAX_SECTIONS 128
#define STUDY_MAX_KEYS 128

enum section_kind {
	SECTION_STUDY,
	SECTION_SWEEP,
	SECTION_QUICK,
	SECTION_SIM,
	SECTION_CHECK,
};

struct entry {
	char *key; /* in lower case */
	char *value; /* UTF-8, and not empty */
	unsigned int line;
};

struct section {
	enum section_kind kind;
	char *name; /* in lower case; may be empty */
	unsigned int line;
	struct entry *entries;
	size_t nr_entries;
};

struct study_file {
	char *path;
	struct section *sections;
	size_t nr_sections;
};

/*
 * Checks all that needs no back end. Returns NULL, or "PATH:LINE: cause" for the
 * caller to free. Either way @file needs study_file_free().
 */
char *study_file_parse(struct study_file *file, const char *path,
		       const char *data, size_t size);
void study_file_free(struct study_file *file);

/* These return NULL for what is not there. @section may be NULL. */
const struct section *study_section(const struct study_file *file,
				    enum section_kind kind, const char *name);
const struct entry *section_entry(const struct section *section,
				  const char *key);
const char *section_get(const struct section *section, const char *key,
			const char *fallback);

#endif
