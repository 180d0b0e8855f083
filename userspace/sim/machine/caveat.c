// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a heading must say about a machine: its guesses, and the costs that are not its own. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "userspace/sim/machine/input.h"

void lws_machine_note(struct machine_model *model, const char *format, ...)
{
	size_t used = strlen(model->caveat);
	va_list args;

	if (used)
		model->caveat[used++] = ' ';
	va_start(args, format);
	vsnprintf(model->caveat + used, sizeof(model->caveat) - used, format,
		  args);
	va_end(args);
}

static bool has_distance(const struct machine_model *model, enum distance d)
{
	return machine_count(&model->shape, d) > 1;
}

static bool is_borrowed(const struct machine_model *model, enum distance d)
{
	/* A file may say that a matrix's groups are sockets and not clusters, or the reverse. */
	for (int other = 0; other < NR_DISTANCES; other++)
		if (model->is_own[other] && !has_distance(model, other) &&
		    model->transfer[other] == model->transfer[d])
			return false;
	return has_distance(model, d) && !model->is_own[d];
}

void lws_machine_note_costs(struct machine_model *model)
{
	static const char *const names[] = { "threads", "cores", "clusters",
					     "sockets" };
	char list[64] = "";

	if (*model->misfits)
		lws_machine_note(model, "%s", model->misfits);
	for (int d = 0; d < NR_DISTANCES; d++)
		if (is_borrowed(model, d))
			lws_list_append(list, sizeof(list), names[d]);
	if (*list)
		lws_machine_note(
			model,
			"Not measured or set for this machine, and so taken from %s: the cost between %s.",
			model->lender, list);
}
