// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Few changes to its bytes leave a study valid, so most are made to one line. */
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Keeps the key, if @line has one. Half the time it starts the value afresh. */
static char *mutate_value(const char *line, uint64_t *random)
{
	const char *equals = strchr(line, '=');
	const char *old = equals ? equals + 1 : line;
	char value[80] = "1";
	size_t length = 1;

	if (*old && random_next(random) % 2) {
		length = strnlen(old, sizeof(value));
		memcpy(value, old, length);
	}
	length = LLVMFuzzerMutate((uint8_t *)value, length, sizeof(value));
	return xasprintf("%.*s%.*s", (int)(old - line), line, (int)length,
			 value);
}

static char *new_line(const struct names *lines, size_t at, uint64_t *random)
{
	const char *line = lines->words[at];
	const char *other = lines->words[random_next(random) % lines->count];
	const char *other_value = strchrnul(other, '=');

	switch (random_next(random) % 6) {
	case 0:
		return xasprintf("#");
	case 1:
		return xasprintf("%s\n%s", line, other);
	case 2:
		return xasprintf("%.*s%s", (int)strcspn(line, "="), line,
				 other_value);
	default:
		return mutate_value(line, random);
	}
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
			       unsigned int seed)
{
	uint64_t random = seed;
	struct names lines;
	char *text;
	size_t at;

	if (random_next(&random) % 4 == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	text = must(strndup((char *)data, size));
	lines = names_split(text, '\n');
	free(text);

	at = random_next(&random) % lines.count;
	text = new_line(&lines, at, &random);
	free(lines.words[at]);
	lines.words[at] = text;

	text = names_join(&lines, "\n");
	size = strnlen(text, max_size);
	memcpy(data, text, size);
	free(text);
	names_free(&lines);
	return size;
}
