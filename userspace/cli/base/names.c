// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"

/* Longer words are compared by this many characters. */
#define COMPARED 40

static void add(struct names *names, const char *word, size_t length)
{
	names->words =
		xreallocarray(names->words, names->count + 1, sizeof(char *));
	names->words[names->count++] = must(strndup(word, length));
}

void names_add(struct names *names, const char *word)
{
	add(names, word, strlen(word));
}

void names_addf(struct names *names, const char *format, ...)
{
	va_list args;
	char *word;

	va_start(args, format);
	if (vasprintf(&word, format, args) < 0)
		word = NULL;
	va_end(args);
	names_add(names, must(word));
	free(word);
}

void names_add_all(struct names *names, const char *words)
{
	struct names split = names_split(words, ' ');

	for (size_t i = 0; i < split.count; i++)
		names_add(names, split.words[i]);
	names_free(&split);
}

char **names_terminated(struct names *names)
{
	names->words = xreallocarray(names->words, names->count + 1,
				     sizeof(*names->words));
	names->words[names->count] = NULL;
	return names->words;
}

void names_add_once(struct names *names, const char *word)
{
	if (names_find(names, word) < 0)
		names_add(names, word);
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->words[i]);
	free(names->words);
	*names = (struct names){};
}

struct names names_split(const char *text, char separator)
{
	struct names names = {};

	for (;;) {
		const char *next = strchrnul(text, separator), *end = next;

		while (text < end && isspace((unsigned char)*text))
			text++;
		while (text < end && isspace((unsigned char)end[-1]))
			end--;
		add(&names, text, end - text);
		if (!*next)
			return names;
		text = next + 1;
	}
}

char *names_join(const struct names *names, const char *separator)
{
	size_t size = 1;
	char *text, *end;

	for (size_t i = 0; i < names->count; i++)
		size += strlen(separator) + strlen(names->words[i]);
	text = xcalloc(size, 1);
	end = text;
	for (size_t i = 0; i < names->count; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), names->words[i]);
	return text;
}

int names_find(const struct names *names, const char *word)
{
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(names->words[i], word))
			return (int)i;
	return -1;
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps from @a to @b, ignoring case. */
static size_t distance(const char *a, const char *b)
{
	size_t m = strnlen(a, COMPARED), n = strnlen(b, COMPARED);
	size_t cost[COMPARED + 1][COMPARED + 1] = {};

	for (size_t i = 0; i <= COMPARED; i++) {
		cost[i][0] = i;
		cost[0][i] = i;
	}
	for (size_t i = 1; i <= m; i++) {
		for (size_t j = 1; j <= n; j++) {
			size_t best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
			size_t change = !!strncasecmp(&a[i - 1], &b[j - 1], 1);

			best = least(best, cost[i - 1][j - 1] + change);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] &&
			    a[i - 2] == b[j - 1])
				best = least(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[m][n];
}

int names_nearest(const struct names *names, const char *word)
{
	size_t length = strnlen(word, COMPARED), best = length / 3 + 2;
	size_t nearest = names->count;

	for (size_t i = 0; i < names->count; i++) {
		size_t edits = distance(word, names->words[i]);

		/* A part of a name is as good as a slip of the finger. */
		if (length >= 3 && strcasestr(names->words[i], word))
			edits = least(edits, 2);
		if (edits < best) {
			best = edits;
			nearest = i;
		}
	}
	return nearest < names->count ? (int)nearest : -1;
}

char *names_choose(const struct names *names, const char *what,
		   const char *word, uint64_t *index)
{
	int found = names_find(names, word);
	char *all, *error;

	if (index)
		*index = found;
	if (found >= 0)
		return NULL;
	found = names_nearest(names, word);
	if (found >= 0)
		return xasprintf("unknown %s '%s'; did you mean '%s'?", what,
				 word, names->words[found]);
	all = names_join(names, ", ");
	error = xasprintf("unknown %s '%s'; choose from %s", what, word, all);
	free(all);
	return error;
}

char *choose(const char *choices, const char *what, const char *word,
	     uint64_t *index)
{
	struct names names = names_split(choices, '|');
	char *error = names_choose(&names, what, word, index);

	names_free(&names);
	return error;
}
