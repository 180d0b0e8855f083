// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input is a trace. One that passes the check is summed up, and replayed on the model. */
#include <string.h>

#include "harness.h"
#include "userspace/cli/trace/trace.h"

WRAP(lwscale_open);
WRAP(lwscale_run);

/* A sound trace may still ask for gigabytes, or for minutes. */
static bool is_small(const struct lwscale_trace_header *trace,
		     const json_t *summary)
{
	for (uint32_t i = 0; i < trace->nr_groups; i++)
		if (lwscale_trace_groups(trace)[i].count > 1000)
			return false;
	return number_at(summary, "work_ns") + number_at(summary, "sleep_ns") <
	       1e7;
}

static void replay(const struct lwscale_data *data)
{
	static struct lwscale *sim;
	const struct lwscale_arg arg = { "trace", (uintptr_t)data };
	const struct lwscale_spec spec = {
		.size = sizeof(spec),
		.scenario = "replay",
		.lock = "lw-cas+fifo",
		.args = &arg,
		.nr_args = 1,
		.workers = 3,
		.duration_ns = 20000,
	};
	struct lwscale_result *result;

	REQUIRE(sim || !__real_lwscale_open("sim", &sim));
	/* A class of spinlocks may be refused for using a variable. */
	if (lwscale_check(sim, &spec))
		return;
	REQUIRE(!__real_lwscale_run(sim, &spec, &result));
	lwscale_result_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct lwscale_data trace = { memcpy(xcalloc(size, 1), data, size),
				      size };
	char *error = trace_refusal(&trace);

	if (!error) {
		json_t *summary = trace_summary("fuzz", trace.bytes);

		REQUIRE(number_at(summary, "transactions") >= 1);
		if (is_small(trace.bytes, summary))
			replay(&trace);
		json_decref(summary);
	}
	free(error);
	free((void *)trace.bytes);
	return 0;
}
