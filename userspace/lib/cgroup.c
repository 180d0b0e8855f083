// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/common/text.h"
#include "userspace/lib/cgroup.h"

struct climb {
	const char *controller;
	const char *cgroup;
	bool v2;
	cgroup_visit_fn *visit;
	void *context;
};

/* mountinfo writes a space as \040, and so on. */
static char *unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (char)((from[1] & 7) << 6 | (from[2] & 7) << 3 |
				       (from[3] & 7));
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return text;
}

/* A container's mount shows at @point only the subtree that starts at @top. */
static void climb_mount(const struct climb *climb, const char *top,
			const char *point)
{
	size_t skip = strcmp(top, "/") ? strlen(top) : 0;
	const char *cgroup = climb->cgroup;
	char directory[PATH_MAX], *slash;

	if (strncmp(cgroup, top, skip) != 0 ||
	    (cgroup[skip] && cgroup[skip] != '/') ||
	    lws_has_word(cgroup + skip, '/', "..") ||
	    snprintf(directory, sizeof(directory), "%s%s", point,
		     strcmp(cgroup, "/") ? cgroup + skip : "") >= PATH_MAX)
		return;
	do {
		climb->visit(climb->context, directory, climb->v2);
		slash = strrchr(directory + strlen(point), '/');
		if (slash)
			*slash = '\0';
	} while (slash);
}

/* Each line is "ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS". */
static void search_mounts(const struct climb *climb, char *mounts)
{
	char *line, *top, *point;

	while ((line = strsep(&mounts, "\n"))) {
		if (!strstr(line, climb->v2 ? " - cgroup2 " : " - cgroup ") ||
		    (!climb->v2 && !lws_has_word(strrchr(line, ' ') + 1, ',',
						 climb->controller)))
			continue;
		for (int skipped = 0; skipped < 3; skipped++)
			strsep(&line, " ");
		top = strsep(&line, " ");
		point = strsep(&line, " ");
		if (line)
			climb_mount(climb, unescape(top), unescape(point));
	}
}

void lws_cgroup_climb(const char *controller, cgroup_read_fn *read_file,
		      cgroup_visit_fn *visit, void *context)
{
	char *text = read_file("/proc/self/cgroup"), *rest = text, *line;
	char *mounts = read_file("/proc/self/mountinfo");
	const char *v1 = NULL, *v2 = NULL;

	/* Each line is "ID:CONTROLLERS:PATH". */
	while ((line = strsep(&rest, "\n"))) {
		const char *controllers;

		strsep(&line, ":");
		controllers = strsep(&line, ":");
		if (line && !*controllers)
			v2 = line;
		else if (line && lws_has_word(controllers, ',', controller))
			v1 = line;
	}
	/* A controller that version 1 has is not in version 2. */
	if (v1 || v2)
		search_mounts(&(struct climb){ controller, v1 ?: v2, !v1, visit,
					       context },
			      mounts);
	free(mounts);
	free(text);
}

bool lws_cgroup_number(const char *directory, const char *name, const char *key,
		       uint64_t *value)
{
	char *path, *text, *rest, *line;
	bool found = false;

	if (asprintf(&path, "%s/%s", directory, name) < 0)
		return false;
	text = lws_read_text(path);
	for (rest = text; !found && (line = strsep(&rest, "\n"));) {
		if (key && strcmp(strsep(&line, " "), key) != 0)
			continue;
		found = line && isdigit((unsigned char)*line);
		if (found)
			*value = strtoull(line, NULL, 10);
	}
	free(text);
	free(path);
	return found;
}

static void visit_memory(void *context, const char *directory, bool v2)
{
	uint64_t *left = context, limit, used, active = 0, inactive = 0;

	if (!lws_cgroup_number(directory,
			       v2 ? "memory.max" : "memory.limit_in_bytes",
			       NULL, &limit) ||
	    !lws_cgroup_number(directory,
			       v2 ? "memory.current" : "memory.usage_in_bytes",
			       NULL, &used))
		return;
	/* The kernel would drop cached files to make room. */
	lws_cgroup_number(directory, "memory.stat",
			  v2 ? "active_file" : "total_active_file", &active);
	lws_cgroup_number(directory, "memory.stat",
			  v2 ? "inactive_file" : "total_inactive_file",
			  &inactive);
	used = used > active + inactive ? used - active - inactive : 0;
	limit = limit > used ? limit - used : 0;
	if (*left > limit)
		*left = limit;
}

uint64_t lws_cgroup_memory_left(void)
{
	uint64_t left = UINT64_MAX;

	lws_cgroup_climb("memory", lws_read_text, visit_memory, &left);
	return left;
}
