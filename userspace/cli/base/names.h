/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Lists of words, and the nearest of them to a word that is not there. */
#ifndef LWSCALE_CLI_BASE_NAMES_H
#define LWSCALE_CLI_BASE_NAMES_H

#include <stddef.h>

/* Starts out zeroed, and owns its words. */
struct names {
	char **words;
	size_t count;
};

void names_add(struct names *names, const char *word);
void names_add_once(struct names *names, const char *word);
void names_free(struct names *names);

/* Splits @text at each @separator, trims blanks, and keeps empty words. */
struct names names_split(const char *text, char separator);
char *names_join(const struct names *names, const char *separator);

/* The index of @word, or -1. */
int names_find(const struct names *names, const char *word);

/* The index of what a misspelt @word likely meant; -1 if nothing is close. */
int names_nearest(const struct names *names, const char *word);

/* The index of @word, or death with a suggestion. @what is "lock" and such. */
unsigned int names_choose(const struct names *names, const char *what,
			  const char *word);

/* The same, from a string like "table|json|csv". */
unsigned int choose(const char *choices, const char *what, const char *word);

/* The same, from an array of @count @words. */
unsigned int choose_word(const char *const *words, size_t count,
			 const char *what, const char *word);

#endif
