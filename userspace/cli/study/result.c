// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/study/study.h"

static json_t *summary_json(const struct study *study)
{
	const struct ini_section *head = study->head;

	return json_pack("{s:s, s:s, s:s?, s:s?, s:b, s:o, s:o, s:o}", "name",
			 study->name, "title",
			 section_get(head, "title", study->name), "finding",
			 section_get(head, "finding", NULL), "source",
			 section_get(head, "source", NULL), "quick",
			 study->quick, "checks", study_checks(study, false),
			 "plot", study_plot_json(study), "published",
			 study_published_json(study));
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
