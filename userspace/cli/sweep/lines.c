// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/internal.h"

#define LINES_KEPT 8

struct line {
	const char *name;
	uint64_t transfers;
	uint64_t wait_ns;
};

struct lines {
	struct line *all;
	size_t count;
};

json_t *lines_collect(struct lwscale *lws)
{
	struct lwscale_line line;
	json_t *lines;

	if (!lwscale_get_machine(lws))
		return NULL;
	lines = must(json_array());
	for (unsigned int i = 0; !lwscale_get_line(lws, i, &line, sizeof(line));
	     i++)
		append(lines,
		       json_pack("[soo]", line.name, json_count(line.transfers),
				 json_count(line.wait_ns)));
	return lines;
}

static struct line *find_line(struct lines *lines, const char *name)
{
	for (size_t i = 0; i < lines->count; i++)
		if (!strcmp(lines->all[i].name, name))
			return &lines->all[i];
	lines->all = xreallocarray(lines->all, lines->count + 1,
				   sizeof(*lines->all));
	lines->all[lines->count] = (struct line){ .name = name };
	return &lines->all[lines->count++];
}

/* A study's state file may have put anything in @run. */
static void merge(struct lines *lines, const json_t *run)
{
	json_t *item;
	size_t i;

	json_array_foreach(run, i, item) {
		json_int_t transfers, wait_ns;
		struct line *line;
		const char *name;

		if (json_unpack(item, "[sII]", &name, &transfers, &wait_ns))
			continue;
		line = find_line(lines, name);
		line->transfers += transfers;
		line->wait_ns += wait_ns;
	}
}

static int worst_first(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	if (a->wait_ns != b->wait_ns)
		return a->wait_ns > b->wait_ns ? -1 : 1;
	return strcmp(a->name, b->name);
}

static json_t *line_json(const struct line *line, double ops, double worker_ns)
{
	json_t *json = json_object();

	put(json, "name", json_string(line->name));
	put(json, "transfers", json_count(line->transfers));
	put(json, "wait_ns", json_count(line->wait_ns));
	put(json, "transfers_per_op",
	    json_measure((double)line->transfers / ops));
	/* A worker goes on while its stores wait, so it can have several waits at once. */
	put(json, "wait_share",
	    json_measure(fmin((double)line->wait_ns / worker_ns, 1)));
	return json;
}

json_t *lines_json(const struct point *point, uint32_t workers)
{
	double worker_ns = point_worker_ns(point, workers);
	double ops = (double)point_total(point, "ops");
	struct lines lines = {};
	json_t *json;

	if (!point->repeats[0].lines)
		return json_null();
	for (unsigned int i = 0; i < point->nr_repeats; i++)
		merge(&lines, point->repeats[i].lines);
	if (lines.count)
		qsort(lines.all, lines.count, sizeof(*lines.all), worst_first);
	json = json_array();
	for (size_t i = 0; i < lines.count && i < LINES_KEPT; i++)
		append(json, line_json(&lines.all[i], ops, worker_ns));
	free(lines.all);
	return json;
}
