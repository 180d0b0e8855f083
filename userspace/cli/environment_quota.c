// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tightest CPU quota of this process's cgroup and of its ancestors. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/environment_facts.h"
#include "userspace/cli/environment_files.h"
#include "userspace/cli/json.h"
#include "userspace/cli/names.h"
#include "userspace/cli/util.h"

struct quota {
	double cpus; /* INFINITY for no limit */
	char *directory; /* of the cgroup that sets it */
	bool seen; /* some cgroup's limit, or lack of one, was read */
	bool garbled;
};

/* These give CPUs, INFINITY for no limit, or NAN if they cannot tell. */
static double ratio(const char *quota, const char *period, const char *none)
{
	long long used, whole;

	if (quota && !strcmp(quota, none))
		return INFINITY;
	if (!parse_integer(quota, &used) || !parse_integer(period, &whole) ||
	    used <= 0 || whole <= 0)
		return NAN;
	return (double)used / (double)whole;
}

static char *read_in(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	char *text = system_text(path);

	free(path);
	return text;
}

static double limit_v1(const char *directory)
{
	char *quota = read_in(directory, "cpu.cfs_quota_us");
	char *period = read_in(directory, "cpu.cfs_period_us");
	double cpus = ratio(quota, period, "-1");

	free(period);
	free(quota);
	return cpus;
}

static double limit_v2(const char *directory)
{
	char *text = read_in(directory, "cpu.max"), *period = text;
	const char *quota = strsep(&period, " ");
	double cpus = ratio(quota, period, "max");

	free(text);
	return cpus;
}

static void visit(struct quota *quota, const char *directory, bool v2)
{
	char *file = xasprintf("%s/%s", directory,
			       v2 ? "cpu.max" : "cpu.cfs_quota_us");
	double cpus = INFINITY;

	/* A cgroup without the controller, such as the root, has no file. */
	if (system_has(file))
		cpus = v2 ? limit_v2(directory) : limit_v1(directory);
	free(file);
	quota->seen |= system_has(directory);
	quota->garbled |= isnan(cpus) != 0;
	if (cpus < quota->cpus) {
		quota->cpus = cpus;
		free(quota->directory);
		quota->directory = must(strdup(directory));
	}
}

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
static void climb(struct quota *quota, const char *cgroup, const char *top,
		  const char *point, bool v2)
{
	size_t skip = strcmp(top, "/") ? strlen(top) : 0;
	char *directory, *below, *slash;

	if (strncmp(cgroup, top, skip) != 0 ||
	    (cgroup[skip] && cgroup[skip] != '/') ||
	    has_word(cgroup + skip, '/', ".."))
		return;
	directory = xasprintf("%s%s", point,
			      strcmp(cgroup, "/") ? cgroup + skip : "");
	below = directory + strlen(point);
	do {
		visit(quota, directory, v2);
		slash = strrchr(below, '/');
		if (slash)
			*slash = '\0';
	} while (slash);
	free(directory);
}

static void search_mounts(struct quota *quota, const char *cgroup, bool v2)
{
	char *text = system_text("/proc/self/mountinfo"), *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		struct names fields;

		if (!strstr(line, v2 ? " - cgroup2 " : " - cgroup "))
			continue;
		fields = names_split(line, ' ');
		if (fields.count >= 10 &&
		    (v2 ||
		     has_word(fields.words[fields.count - 1], ',', "cpu")))
			climb(quota, cgroup, unescape(fields.words[3]),
			      unescape(fields.words[4]), v2);
		names_free(&fields);
	}
	free(text);
}

void gather_quota(json_t *facts)
{
	char *text = system_text("/proc/self/cgroup"), *rest = text, *line;
	struct quota quota = { .cpus = INFINITY };
	const char *v1 = NULL, *v2 = NULL;
	json_t *limited = json_null();

	/* Each line is "ID:CONTROLLERS:PATH". */
	while ((line = strsep(&rest, "\n"))) {
		const char *controllers;

		strsep(&line, ":");
		controllers = strsep(&line, ":");
		if (line && !*controllers)
			v2 = line;
		else if (line && has_word(controllers, ',', "cpu"))
			v1 = line;
	}
	/* A controller that version 1 has is not in version 2. */
	if (v1 || v2)
		search_mounts(&quota, v1 ? v1 : v2, !v1);

	if (quota.directory || (quota.seen && !quota.garbled))
		limited = json_boolean(quota.directory);
	put(facts, "cpu_limited", limited);
	put(facts, "cpu_quota", json_measure(quota.cpus));
	put(facts, "cpu_quota_cgroup",
	    json_pack("o?", json_string(quota.directory)));
	free(quota.directory);
	free(text);
}
