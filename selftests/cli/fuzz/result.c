// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is a result file. What parses goes to all that consumes results. */
#include <string.h>

#include "harness.h"
#include "userspace/cli/report/report.h"
#include "userspace/cli/result/result.h"

WRAP(result_file_read);
WRAP(gnuplot_run);

/* The files "a" and "b". */
static json_t *results[2];

json_t *__wrap_result_file_read(const char *path)
{
	return json_deep_copy(results[*path == 'b']);
}

char *__wrap_gnuplot_run(const char *script, size_t *size)
{
	*size = strlen(script);
	return must(strdup(script));
}

static void run(void *context)
{
	char **argv = context;
	int argc = 1;

	while (argv[argc])
		argc++;
	if (!strcmp(argv[0], "compare"))
		subcommand_main(&compare_subcommand, argc, argv);
	else
		subcommand_main(&report_subcommand, argc, argv);
}

#define LWSCALE(...) survive(run, (char *[]){ __VA_ARGS__, NULL })

/* As if from another machine, and with a point fewer if there are several. */
static json_t *variant_of(const json_t *result)
{
	json_t *copy = json_deep_copy(result);
	json_t *points = lookup(copy, "results");

	put(lookup(copy, "environment"), "kernel", json_string("another"));
	if (json_array_size(points) > 1)
		json_array_remove(points, 0);
	return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *error;

	results[0] = result_parse((const char *)data, size, &error);
	REQUIRE(!results[0] != !error);
	free(error);
	if (!results[0])
		return 0;
	results[1] = variant_of(results[0]);

	LWSCALE("report", "a", "--format=table", "--width=40");
	LWSCALE("report", "a", "b", "--format=csv");
	LWSCALE("compare", "a", "b", "--fail-on-regression");
	LWSCALE("compare", "a", "b", "--format=csv", "--ignore=workers");
	LWSCALE("compare", "a", "--format=json", "--lock=lw-cas=lw-tas-spin");
	LWSCALE("report", "a");
	LWSCALE("report", "a", "--x=writes", "--series=workers");
	LWSCALE("report", "a", "b", "--output=-");

	json_decref(results[0]);
	json_decref(results[1]);
	return 0;
}
