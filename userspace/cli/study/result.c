// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"

static json_t *summary_json(const struct study *study)
{
	const struct ini_section *head = study->head;

	return json_pack("{s:s, s:s, s:s?, s:s?, s:b, s:o}", "name",
			 study->name, "title",
			 section_get(head, "title", study->name), "finding",
			 section_get(head, "finding", NULL), "source",
			 section_get(head, "source", NULL), "quick",
			 study->quick, "checks", study_checks(study, false));
}

json_t *study_result_json(const struct study *study, json_t *environment)
{
	json_t *result = NULL, *point;
	size_t j;

	for (size_t i = 0; i < study->sweep_names.count; i++) {
		json_t *part = result_json(&study->sweeps[i],
					   json_incref(environment));
		json_t *points = lookup(part, "results");

		json_array_foreach(points, j, point)
			put(point, "sweep",
			    json_string(study->sweep_names.words[i]));
		if (!result) {
			result = part;
			continue;
		}
		json_object_update(lookup(result, "param_types"),
				   lookup(part, "param_types"));
		json_array_extend(lookup(result, "results"), points);
		if (json_is_true(lookup(part, "interrupted")))
			put(result, "interrupted", json_true());
		json_decref(part);
	}
	put(result, "study", summary_json(study));
	return result;
}

static void print_paragraph(FILE *file, int indent, const json_t *text)
{
	if (text)
		print_wrapped(file, 0, indent, json_string_value(text));
}

/* Prints the sweep that starts at point @first, and returns where it ends. */
static size_t print_sweep(FILE *file, const json_t *result, size_t first)
{
	json_t *all = lookup(result, "results"), *points = json_array();
	json_t *name = lookup(json_array_get(all, first), "sweep");
	json_t *part = json_copy((json_t *)result);
	size_t end = first;

	while (json_equal(name, lookup(json_array_get(all, end), "sweep")))
		json_array_append(points, json_array_get(all, end++));
	put(part, "results", points);
	if (json_string_length(name))
		fprintf(file, "Sweep %s: ", json_string_value(name));
	render_table(file, part);
	fputc('\n', file);
	json_decref(part);
	return end;
}

void study_render_table(FILE *file, const json_t *result)
{
	json_t *study = lookup(result, "study"), *check;
	json_t *checks = lookup(study, "checks");
	json_t *machine = lookup(result, "environment.machine");
	size_t i = 0;

	while (i < json_array_size(lookup(result, "results")))
		i = print_sweep(file, result, i);

	print_paragraph(file, 0, lookup(study, "title"));
	if (lookup(study, "finding") || lookup(study, "source"))
		fputs("\nPublished:\n", file);
	print_paragraph(file, 2, lookup(study, "finding"));
	print_paragraph(file, 2, lookup(study, "source"));
	if (json_array_size(checks) && machine)
		fprintf(file, "\nThis run, simulated on %s:\n",
			json_string_value(machine));
	else if (json_array_size(checks) && result_guest(result))
		fprintf(file, "\nThis run, in the %s guest:\n",
			result_guest(result));
	else if (json_array_size(checks))
		fputs("\nThis run:\n", file);
	json_array_foreach(checks, i, check) {
		json_t *line = json_sprintf("[%s] %s",
					    text_at(check, "verdict"),
					    text_at(check, "claim"));

		print_paragraph(file, 2, line);
		print_paragraph(file, 6, lookup(check, "detail"));
		json_decref(line);
	}
}
