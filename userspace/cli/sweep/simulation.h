/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is different about a sweep on a modelled machine. */
#ifndef LWSCALE_CLI_SWEEP_SIMULATION_H
#define LWSCALE_CLI_SWEEP_SIMULATION_H

#include "userspace/cli/base/options.h"
#include "userspace/cli/base/units.h"
#include "userspace/cli/sweep/sweep.h"

#define SIM_REPEATS 3
#define SIM_WARMUP_DIVISOR 2
#define SIM_FIRST_DURATION_NS NS_PER_MS
#define SIM_MAX_DOUBLINGS 13

/* An entry of a table of struct option_spec. */
/* clang-format off */
#define MACHINE_OPTION(fallback) \
	{ "machine", "NAME|FILE", \
	  "what sim models: one from 'lwscale list', a machine file, " \
	  "or the .csv of core-to-core-latency (default " fallback ")", \
	  0 }
/* clang-format on */

/*
 * Acts on --machine, before machine_survey(). @lws may be NULL unless it is sim.
 * Dies on a bad machine, and on options that do not go with @backend.
 */
void simulation_choose(struct machine *machine, struct lwscale *lws,
		       const char *backend, const struct options *options);

/*
 * If @point has not settled and the budget allows, doubles its duration once or
 * more, and drops its repeats. Returns how many it dropped.
 */
unsigned int simulation_lengthen(const struct sweep *sweep,
				 struct point *point);

/* As environment_json(), with nothing of the host. */
json_t *simulation_environment(const struct machine *machine,
			       char *const *argv);

/* The shipped machines, for lwscale list. */
json_t *simulation_machines_json(void);

#endif
