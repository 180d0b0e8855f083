// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tightest CPU quota of this process's cgroup and of its ancestors. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/system/facts.h"
#include "userspace/cli/system/system.h"
#include "userspace/lib/cgroup.h"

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

static void visit(void *context, const char *directory, bool v2)
{
	struct quota *quota = context;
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

void gather_quota(json_t *facts)
{
	struct quota quota = { .cpus = INFINITY };
	json_t *limited = json_null();

	lws_cgroup_climb("cpu", system_text, visit, &quota);
	if (quota.directory || (quota.seen && !quota.garbled))
		limited = json_boolean(quota.directory);
	put(facts, "cpu_limited", limited);
	put(facts, "cpu_quota", json_measure(quota.cpus));
	put(facts, "cpu_quota_cgroup",
	    json_pack("o?", json_string(quota.directory)));
	free(quota.directory);
}
