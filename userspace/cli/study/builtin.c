// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/study/study.h"

json_t *shipped_studies_json(void)
{
	const struct embedded_file *study;
	json_t *list = json_array();

	for (study = shipped_studies; study->name; study++) {
		const struct ini_section *head;
		struct ini_file file;

		if (study_file_parse(&file, study->name, study->text,
				     strlen(study->text)))
			die(STATUS_FAILED, "%s", lwscale_error());
		head = lws_ini_section(&file, "study", "");
		append(list, json_pack("{ss ss}", "name", study->name, "help",
				       section_get(head, "title", "")));
		lws_ini_free(&file);
	}
	return list;
}
