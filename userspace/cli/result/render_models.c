// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The lines of a heading that say what a modelled machine is like. */
#include "userspace/cli/result/result.h"

static const struct {
	const char *unit, *count, *cost, *where;
} levels[] = {
	{ "socket", "sockets", "transfer_ns.remote", "between sockets" },
	{ "cluster", "clusters", "transfer_ns.socket", "between clusters" },
	{ "core", "cores", "transfer_ns.cluster", "between cores" },
	{ "thread", "threads", "transfer_ns.sibling", "between threads" },
};

static void print_shape(FILE *file, const json_t *model)
{
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		double count = number_at(model, levels[i].count);

		fprintf(file, "%s%.0f %s%s", i ? " x " : "  ", count,
			levels[i].unit, count == 1 ? "" : "s");
	}
	if (number_at(model, "offline"))
		fprintf(file, ", less %.0f offline",
			number_at(model, "offline"));
	fputc('\n', file);
}

static void print_costs(FILE *file, const json_t *model)
{
	bool any = false;

	for (size_t i = ARRAY_SIZE(levels); i--;) {
		if (!lookup(model, levels[i].cost))
			continue;
		fprintf(file, "%s %s %s", any ? "," : "  a line moves in",
			round_time(number_at(model, levels[i].cost)).s,
			levels[i].where);
		any = true;
	}
	if (any)
		fputc('\n', file);
}

void render_models(FILE *file, const json_t *models)
{
	json_t *model;
	size_t i;

	json_array_foreach(models, i, model) {
		fprintf(file, "machine %s: %s\n", string_at(model, "name"),
			string_at(model, "title"));
		print_shape(file, model);
		print_costs(file, model);
		if (text_at(model, "caveat"))
			fprintf(file, "  %s\n", text_at(model, "caveat"));
	}
}
