/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The INI dialect of studies and machines, which docs/scenarios.md describes. */
#ifndef LWSCALE_COMMON_INI_FILE_H
#define LWSCALE_COMMON_INI_FILE_H

#include <stdbool.h>

#include "userspace/common/text_file.h"

#define INI_MAX_MIB 1
#define INI_MAX_SECTIONS 128
#define INI_MAX_KEYS 128
#define INI_MAX_NAME 40

/* Keys, kinds and names are in lower case, with '-' for '_'. */
struct ini_entry {
	char key[INI_MAX_NAME + 1];
	char *value; /* not empty */
	unsigned int line;
};

/* From a heading such as [sweep reads]. */
struct ini_section {
	char kind[INI_MAX_NAME + 1];
	char name[INI_MAX_NAME + 1]; /* may be empty */
	unsigned int line;
	struct ini_entry *entries;
	size_t nr_entries;
};

struct ini_file {
	struct text_file text; /* which the values point into */
	struct ini_section sections[INI_MAX_SECTIONS];
	size_t nr_sections;
};

/*
 * Returns as lws_text_decode(). Either way @file needs lws_ini_free(). @first is the
 * kind of section that such a file starts with, for messages.
 */
int lws_ini_parse(struct ini_file *file, const char *path, const char *data,
		  size_t size, const char *first);
void lws_ini_free(struct ini_file *file);

/* Does @key tell the reader something, as opposed to setting something? */
bool lws_ini_is_prose(const char *key);

/* These return NULL for what is not there. @section may be NULL. */
const struct ini_section *lws_ini_section(const struct ini_file *file,
					  const char *kind, const char *name);
const struct ini_entry *lws_ini_entry(const struct ini_section *section,
				      const char *key);

#endif
