// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "userspace/cli/result/result.h"

static json_t *event_cell(const json_t *event)
{
	double per_op = number_at(event, "per_op");

	if (json_is_null(event))
		return json_string("unavailable");
	if (!lookup(event, "per_op"))
		return json_null();
	return json_sprintf(per_op < 100 ? "%.3g" : "%.0f", per_op);
}

void render_observed_cells(json_t *row, const json_t *point)
{
	json_t *events = lookup(point, "events"), *event;
	struct names causes = {};
	const char *name;

	json_object_foreach(events, name, event) {
		char *column = xasprintf("%s/OP", name);

		put(row, column, event_cell(event));
		free(column);
	}
	point_add_causes(&causes, point);
	put(row, "DISTURBED", json_joined(&causes, ","));
}

/* Takes over @note. */
static void add_note(struct names *notes, char *note)
{
	names_add_once(notes, note);
	free(note);
}

static void add_event_notes(struct names *notes, const json_t *point)
{
	json_t *reasons = lookup(point, "events_unavailable");
	json_t *events = lookup(point, "events"), *value;
	const char *name;

	json_object_foreach(reasons, name, value)
		if (json_is_string(value))
			add_note(notes, xasprintf("%s is unavailable: %s", name,
						  json_string_value(value)));
	json_object_foreach(events, name, value) {
		json_t *share = lookup(value, "running_share");

		if (json_is_true(lookup(value, "user_only")))
			add_note(notes,
				 xasprintf("%s was counted in user mode only",
					   name));
		if (share && json_number_value(share) < 1)
			add_note(notes,
				 xasprintf(
					 "%s shared a counter, and is scaled up",
					 name));
	}
}

void render_observed_notes(FILE *file, const json_t *points)
{
	struct names notes = {}, causes = {};
	double redone = 0;
	json_t *point;
	size_t i;

	json_array_foreach(points, i, point) {
		redone += number_at(point, "redone");
		add_event_notes(&notes, point);
		point_add_causes(&causes, point);
	}
	for (i = 0; i < notes.count; i++)
		fprintf(file, "%s.\n", notes.words[i]);
	causes_print(file, &causes);
	if (redone)
		fprintf(file,
			"Runs that were disturbed, and so done again: %.0f.\n",
			redone);
	names_free(&notes);
	names_free(&causes);
}
