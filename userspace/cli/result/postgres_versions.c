// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <limits.h>
#include <string.h>

#include "userspace/cli/result/result.h"

/* A point whose @path has this @value is like these major versions, times ten. */
static const struct {
	const char *path, *value;
	int first, last;
} features[] = {
	/* PGXACT came with 9.2, and 14 replaced it. */
	{ "scenario", "snapshot", 92, 130 },
	/* The log's insertion locks came with 9.4. */
	{ "scenario", "pgbench", 94, 130 },
	{ "scenario", "buffers", 82, 180 },
	{ "params.pin", "spinlock", 0, 95 },
	{ "params.pin", "atomic", 96, INT_MAX },
	{ "params.content_lock", "separate", 0, 95 },
	{ "params.content_lock", "descriptor", 96, 180 },
	{ "params.clock_hand", "spinlock", 0, 94 },
	{ "params.clock_hand", "atomic", 95, INT_MAX },
};

static struct text version_text(int version)
{
	return text_printf("%g", version / 10.0);
}

json_t *postgres_versions(const json_t *point)
{
	int first = 0, last = INT_MAX;

	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		if (strcmp(string_at(point, features[i].path),
			   features[i].value) != 0)
			continue;
		if (first < features[i].first)
			first = features[i].first;
		if (last > features[i].last)
			last = features[i].last;
	}
	if (!first)
		return json_null();
	if (first > last)
		return json_string("mixed");
	if (first == last)
		return json_string(version_text(first).s);
	return json_sprintf("%s to %s", version_text(first).s,
			    version_text(last).s);
}
