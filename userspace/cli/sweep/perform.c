// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>

#include "userspace/cli/sweep/internal.h"

bool report_verification(const struct sweep *sweep)
{
	const char *check = sweep->backend->lock_objects ?
				    "the check of mutual exclusion" :
				    "--verify";
	bool broken = false, alone = false, read_only = false;

	for (size_t i = 0; i < sweep->nr_points; i++) {
		const struct point *point = &sweep->points[i];
		uint64_t violations, writes;
		char *label;

		if (!tally_value(&point->tally, "violations", LWSCALE_ALL,
				 LWSCALE_ALL, &violations))
			continue;
		tally_value(&point->tally, "acquired", LWSCALE_ALL,
			    LWSCALE_EXCLUSIVE, &writes);
		alone |= point_value(sweep, point, AXIS_WORKERS) == 1;
		read_only |= !writes;
		/* The command's own scenario has told of them already. */
		if (!violations || sweep->backend->own)
			continue;

		label = point_label(sweep, point);
		notice("mutual exclusion was broken: %" PRIu64
		       " violations (at %s)",
		       violations, label);
		free(label);
		broken = true;
	}
	if (alone)
		notice("%s cannot catch anything with one worker; raise --workers",
		       check);
	if (read_only)
		notice("%s cannot catch anything where no worker writes; raise --writes",
		       check);
	return broken || sweep->violated;
}

enum status perform_sweep(const struct options *options,
			  const struct backend *backend, char **argv)
{
	enum format format = choose_format(options);
	json_t *environment, *result;
	struct output output;
	enum status status;
	struct sweep sweep;

	plan_sweep(&sweep, options, backend, NULL);
	validate_sweep(&sweep, NULL);
	observe_plan(&sweep, options);
	postgres_plan_recording(&sweep, options);
	output_open(&output, options_get(options, "output", NULL),
		    result_content(format), &sweep.files);
	environment = backend->environment(&sweep, argv);

	status = measure_sweep(&sweep) && postgres_save_recording(&sweep) ?
			 STATUS_DONE :
			 STATUS_FAILED;

	/* An empty result is not worth the file that it would replace. */
	result = result_json(&sweep, environment);
	if (json_array_size(lookup(result, "results")) &&
	    !write_result(&output, format, result, render_table, render_csv))
		status = STATUS_FAILED;
	if (report_verification(&sweep))
		status = STATUS_VIOLATION;

	json_decref(result);
	sweep_free(&sweep);
	return status;
}
