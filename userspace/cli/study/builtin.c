// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/study/study.h"

json_t *shipped_studies_json(void)
{
	const struct embedded_file *study;
	json_t *list = json_array();

	for (study = shipped_studies; study->name; study++) {
		const struct section *head;
		struct study_file file;
		char *error;

		error = study_file_parse(&file, study->name, study->text,
					 strlen(study->text));
		if (error)
			die(STATUS_FAILED, "%s", error);
		head = study_section(&file, SECTION_STUDY, "");
		append(list, json_pack("{ss ss}", "name", study->name, "help",
				       section_get(head, "title", "")));
		study_file_free(&file);
	}
	return list;
}
