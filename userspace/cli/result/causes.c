// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/result/result.h"

static const struct {
	const char *name;
	const char *text;
} causes[NR_CAUSES] = {
	[CAUSE_LOAD] = { "load",
			 "other processes had over 5% of the CPUs in use" },
	[CAUSE_STEAL] = { "steal",
			  "over 5% of the time was stolen, by a hypervisor or a host" },
	[CAUSE_INTERRUPTS] = { "interrupts",
			       "devices raised over 10,000 interrupts a second for each CPU" },
	[CAUSE_WINDOWS] = { "windows",
			    "over 10% of the windows were abandoned" },
	[CAUSE_OVERLAP] = { "overlap",
			    "all workers ran together for under 90% of the time" },
	[CAUSE_DRAIN] = { "drain",
			  "the run took over 1.5 times its duration to finish; raise --duration" },
	[CAUSE_SLEEP] = { "sleep",
			  "workers slept, and User-mode Linux wakes them "
			  "too slowly for a measurement" },
	[CAUSE_THROTTLED] = { "throttled",
			      "a cgroup's CPU quota held the workers back "
			      "for over 5% of the time" },
	[CAUSE_UNSETTLED] = { "unsettled",
			      "the runs had not reached a steady state; raise --duration" },
};

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

const char *cause_explain(const char *name)
{
	for (size_t i = 0; i < NR_CAUSES; i++)
		if (!strcmp(name, causes[i].name))
			return causes[i].text;
	return NULL;
}

void causes_print(FILE *file, const struct names *marks)
{
	for (size_t i = 0; i < marks->count; i++)
		if (cause_explain(marks->words[i]))
			fprintf(file, "Marked %s: %s.\n", marks->words[i],
				cause_explain(marks->words[i]));
}

void point_add_causes(struct names *names, const json_t *point)
{
	json_t *disturbed = lookup(point, "disturbed"), *cause;
	size_t i;

	json_array_foreach(disturbed, i, cause)
		if (json_is_string(cause))
			names_add_once(names, json_string_value(cause));
}
