// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is a study file. It is planned as by --dry-run, and by --quick. */
#include "harness.h"
#include "userspace/cli/study/study.h"

static void plan(void *context)
{
	static const struct option_spec no_specs[] = { {} };
	static struct options command;
	struct study *study = context;

	if (!command.values)
		options_parse(&command, no_specs, 1, (char *[]){ "study" });
	study_plan(study, &command);
	json_decref(study_checks(study, true));
}

static void try_study(const struct ini_file *file, bool quick)
{
	struct study study = {
		.name = "fuzz",
		.file = *file,
		.head = lws_ini_section(file, "study", ""),
		.quick = quick,
	};

	REQUIRE(study.head);
	survive(plan, &study);
	/* One of them may be half made, and the rest are zeroed. */
	for (size_t i = 0; study.sweeps && i < file->nr_sections; i++)
		sweep_free(&study.sweeps[i]);
	free(study.sweeps);
	json_decref(study.origins);
	names_free(&study.sweep_names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ini_file file;
	int error = study_file_parse(&file, "fuzz", (const char *)data, size);

	/* Planning is the slow part, so each input gets only one of the two. */
	if (!error)
		try_study(&file, size % 2);
	lws_ini_free(&file);
	return 0;
}
