// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/embedded.h"
#include "userspace/common/text.h"

char *server_cache(void)
{
	const char *cache = getenv("XDG_CACHE_HOME");

	if (cache && *cache == '/')
		return xasprintf("%s/lwscale/postgres", cache);
	return xasprintf("%s/.cache/lwscale/postgres", getenv("HOME") ?: "");
}

struct text server_layer(void)
{
	uint64_t hash = 0;

	hash_bytes(&hash, layer_sources->text, layer_sources->size);
	return text_printf("%016" PRIx64, hash);
}

/* Its file lwscale-layer holds what server_layer() said, and the server's version. */
static char *read_server(struct server *server, const char *directory,
			 bool is_default)
{
	char *path = xasprintf("%s/lwscale-layer", directory),
	     *stamp = lws_read_text(path);
	struct names words = names_split(stamp ?: "", ' ');
	char *error = NULL;

	if (words.count != 2 && is_default)
		error = xasprintf(
			"there is no server in %s yet; run 'lwscale build-postgres', or give --postgres DIR",
			directory);
	else if (words.count != 2)
		error = xasprintf(
			"--postgres '%s': expected a directory that 'lwscale build-postgres' printed",
			directory);
	else if (strcmp(words.words[0], server_layer().s) != 0)
		error = xasprintf(
			"the server in %s has the locks of another build of lwscale; run 'lwscale build-postgres' again, which only links it anew",
			directory);
	else
		*server = (struct server){ must(realpath(directory, NULL)),
					   clean_text(words.words[1],
						      CLEAN_WHOLE) };
	names_free(&words);
	free(stamp);
	free(path);
	return error;
}

char *server_find(struct server *server, const char *directory)
{
	char *cache = server_cache(), *last = xasprintf("%s/last", cache);
	char *error = read_server(server, directory ?: last, !directory);

	free(last);
	free(cache);
	return error;
}

void server_free(struct server *server)
{
	free(server->directory);
	free(server->version);
}
