// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "userspace/cli/sweep/sweep.h"

static void refuse_machine(struct sweep *sweep, const struct options *options)
{
	if (options_get(options, "machine", NULL))
		options_refuse(
			options, "machine",
			"--machine needs --backend sim; the %s back end runs on this machine",
			sweep->backend->name);
}

static json_t *host_environment(const struct sweep *sweep, char *const *argv)
{
	bool has_module = sweep->backend->uses_module && sweep->lws;

	return environment_json(sweep->machine.topology,
				has_module ?
					lwscale_get_info(sweep->lws)->version :
					NULL,
				argv);
}

static const char *simulated(void)
{
	return "simulated";
}

static int run_scenario(struct sweep *sweep, const struct point *point,
			const struct lwscale_spec *spec,
			struct outcome *outcome)
{
	return lwscale_run(sweep->lws, spec, &outcome->result);
}

/* clang-format off */
#define ON_HOST \
	.on_host = true, \
	.repeats = 5, \
	.quick_repeats = 5, \
	.warmup_divisor = 10, \
	.max_warmup_ns = 100 * NS_PER_MS, \
	.plan = refuse_machine, \
	.timing = environment_timing, \
	.environment = host_environment, \
	.check = lwscale_check, \
	.run = run_scenario
/* clang-format on */

static const struct backend backends[] = {
	{ .name = "kernel", .uses_module = true, ON_HOST },
	{ .name = "native", ON_HOST },
	{
		.name = "sim",
		.repeats = 3,
		.quick_repeats = 3,
		.warmup_divisor = 2,
		.max_warmup_ns = UINT64_MAX,
		.plan = simulation_plan,
		.timing = simulated,
		.environment = simulation_environment,
		.check = lwscale_check,
		.run = run_scenario,
	},
};

const struct backend *backend_choose(const struct options *options,
				     const char *fallback)
{
	struct names names = {};
	uint64_t index;

	for (size_t i = 0; i < ARRAY_SIZE(backends); i++)
		names_add(&names, backends[i].name);
	die_if(options_origin(options, "backend"),
	       names_choose(&names, "back end",
			    options_get(options, "backend", fallback), &index));
	names_free(&names);
	return &backends[index];
}
