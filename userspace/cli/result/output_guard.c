// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userspace/cli/result/result.h"
#include "userspace/cli/trace/trace.h"

/* As in the kernel's own path walk. */
#define MAX_LINKS 40

char *sibling(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	return xasprintf("%.*s%s", slash ? (int)(slash - path) + 1 : 0, path,
			 name);
}

char *follow_links(const char *start)
{
	char *path = must(strdup(start));

	for (int i = 0; i < MAX_LINKS; i++) {
		char target[PATH_MAX] = "", *next;

		if (readlink(path, target, sizeof(target) - 1) < 0)
			break;
		next = sibling(target[0] == '/' ? "" : path, target);
		free(path);
		path = next;
	}
	return path;
}

static bool is_same_inode(const char *one, const char *other, mode_t type)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) &&
	       (a.st_mode & S_IFMT) == type && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

/* A study's state is an input too, and need not exist yet. */
static bool is_same_file(const char *one, const char *other)
{
	char *a, *b, *a_directory, *b_directory;
	bool same;

	if (!access(one, F_OK))
		return is_same_inode(one, other, S_IFREG);
	a = follow_links(one);
	b = follow_links(other);
	a_directory = sibling(a, ".");
	b_directory = sibling(b, ".");
	same = !strcmp(basename(a), basename(b)) &&
	       is_same_inode(a_directory, b_directory, S_IFDIR);
	free(b_directory);
	free(a_directory);
	free(b);
	free(a);
	return same;
}

void guard_inputs(const char *path, const struct names *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		if (is_same_file(path, inputs->words[i]))
			die(STATUS_USAGE,
			    "writing %s would replace %s, which this command uses; give another name",
			    path, inputs->words[i]);
}

#define LINE_BYTES 256

static void read_first_line(const char *path, char line[LINE_BYTES])
{
	FILE *file = fopen(path, "re");

	if (!file)
		return;
	if (!fgets(line, LINE_BYTES, file))
		memset(line, 0, LINE_BYTES);
	fclose(file);
}

/* The two that are not JSON are known by their first lines. */
static enum content text_content(const char *line)
{
	static const char header[] = "backend,timing,";

	if (!strncmp(line, header, strlen(header)))
		return CONTENT_CSV_RESULT;
	return fnmatch("* on the * back end, *", line, 0) ?
		       CONTENT_OTHER :
		       CONTENT_TABLE_RESULT;
}

/* Of any format, and whether or not it is valid. NULL for anything else. */
static json_t *load_result(const char *path)
{
	json_t *json = result_file_peek(path);

	if (lookup(json, "format") && lookup(json, "results"))
		return json;
	json_decref(json);
	return NULL;
}

void guard_result(const char *path, enum content content)
{
	json_t *result = content < CONTENT_RESULT ? load_result(path) : NULL;
	char line[LINE_BYTES] = "";
	bool is_lost;

	read_first_line(path, line);
	is_lost = result || content < text_content(line);
	json_decref(result);
	if (content != CONTENT_TRACE && trace_has_magic(path))
		die(STATUS_USAGE,
		    "%s holds a trace; give another name, or delete it first",
		    path);
	if (!strncmp(line, CALIBRATED_MARK, strlen(CALIBRATED_MARK)))
		die(STATUS_USAGE,
		    "%s holds a measured machine; give another name, or delete it first",
		    path);
	if (is_lost)
		die(STATUS_USAGE,
		    "%s holds a result, and this output could not stand in for it; give another name, or delete it first",
		    path);
}

bool outweighs_partial(const char *path, size_t runs)
{
	json_t *result = load_result(path);
	struct stat file;
	bool outweighs;

	/* Nothing tells whether a table or CSV is complete. */
	if (!result)
		return !stat(path, &file) && file.st_size;
	outweighs = !json_is_true(lookup(result, "interrupted")) ||
		    result_runs(result) > runs;
	json_decref(result);
	return outweighs;
}
