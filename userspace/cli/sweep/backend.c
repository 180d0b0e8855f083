// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "userspace/cli/sweep/sweep.h"
#include "userspace/postgres/control.h"

void backend_refuse(const struct sweep *sweep, const struct options *options,
		    const struct refusal *refusals)
{
	for (; refusals->key; refusals++)
		if (options_has(options, refusals->key))
			options_refuse(
				options, refusals->key,
				"--%s does not go with --backend %s: %s; leave it out, or use another back end",
				refusals->key, sweep->backend->name,
				refusals->reason);
}

static void plan_on_host(struct sweep *sweep, const struct options *options)
{
	postgres_refuse_options(options);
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
	outcome->classes = point_trace_classes(sweep, point);
	return lwscale_run(sweep->lws, spec, &outcome->result);
}

/* clang-format off */
#define ON_HOST \
	.on_host = true, \
	.repeats = 5, \
	.quick_repeats = 5, \
	.warmup_divisor = 10, \
	.max_warmup_ns = 100 * NS_PER_MS, \
	.timing = environment_timing, \
	.check = lwscale_check
#define IN_LIBRARY \
	.lock = "lw-cas", \
	.plan = plan_on_host, \
	.environment = host_environment, \
	.run = run_scenario
/* clang-format on */

static const struct backend backends[] = {
	{ .name = "kernel", .uses_module = true, ON_HOST, IN_LIBRARY },
	{ .name = "native", ON_HOST, IN_LIBRARY },
	{
		.name = "sim",
		.lock = "lw-cas",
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
	{
		.name = POSTGRES_BACKEND,
		ON_HOST,
		.lock = STOCK_LOCK,
		.plan = postgres_plan,
		.environment = postgres_environment,
		.run = postgres_run,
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
