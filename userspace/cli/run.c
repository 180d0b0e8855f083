// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale run: a sweep of one of the back end's scenarios. */
#include <stdio.h>
#include <string.h>

#include "userspace/cli/sweep/sweep.h"

static const struct option_spec specs[] = {
	{ "lock", "LOCK,...",
	  "locks from 'lwscale list', or all (default lw-cas; on postgres stock); with --help, shows their tunables",
	  0 },
	{ "lock-for", "CLASS=LOCK,...",
	  "another lock for one class of the scenario's, such as mapping=lw-cas",
	  0 },
	{ "baseline", "LOCK", "add each lock's ratio to this one", 0 },
	{ "workers", "N,...",
	  "threads; 2x is twice the CPUs, and 1..96 doubles up to 96 (default one for each CPU)",
	  0 },
	{ "duration", "TIME",
	  "measured time of each run (default 1s; on sim auto, which is until it has settled)",
	  0 },
	{ "warmup", "TIME",
	  "unmeasured time before each run (default a tenth of the duration, at most 100ms; on sim half)",
	  0 },
	{ "repeat", "N", "runs of each point (default 5; on sim 3)", 0 },
	{ "seed", "N", "of every random choice (default 1)", 0 },
	{ "verify", NULL, "check mutual exclusion, and exit with 3 if it broke",
	  0 },
	BACKEND_OPTION,
	MACHINE_OPTION("NAME|FILE,...", "xeon-4s-64"),
	POSTGRES_OPTIONS,
	{ "record", "FILE",
	  "with sql, also write a trace of the last run's lock traffic", 0 },
	{ "sample", "N",
	  "how many transactions that trace keeps (default 2000, or fewer if that would slow the server)",
	  0 },
	{ "isolation", "NAME,...",
	  "from the scheduler: none, cooperative (default on kernel), preempt (default in the uml guest) or irq",
	  0 },
	{ "window", "TIME",
	  "how long workers stay unpreempted at a stretch (default 10ms under preempt, 1ms under irq)",
	  0 },
	SWEEP_PLACE_OPTIONS("the inherited CPU mask; on sim, all"),
	{ "mem-node", "NODE", "a NUMA node's number, or interleave", 0 },
	{ "events", "EVENT,...",
	  "perf events to count for each operation, such as cycles or lwscale:sleep",
	  0 },
	{ "control", "fifo:CTL[,ACK]",
	  "enable an outside perf for the measured time only; also fd:CTL[,ACK]",
	  0 },
	{ "addresses", NULL,
	  "list where each run's locks and arrays are, for perf c2c", 0 },
	COLUMNS_OPTION,
	OUTPUT_OPTIONS,
	{}
};

static void print_tunables(const struct lwscale *lws,
			   const struct options *options)
{
	struct names named = options_list(options, "lock", NULL);

	for_each_entry(lock, lws, LWSCALE_TABLE_LOCKS, 0) {
		if (names_find(&named, lock->name) < 0 &&
		    names_find(&named, "all") < 0)
			continue;
		for_each_entry(tunable, lws, LWSCALE_TABLE_TUNABLES,
			       lock->index) {
			if (!tunable->index)
				printf("\nTunables of %s, each of which may be a list:\n",
				       lock->name);
			param_print_help(lws, tunable);
		}
	}
	names_free(&named);
}

static void print_help(const struct options *options)
{
	const struct names *operands = &options->operands;
	bool is_sql = operands->count && !strcmp(operands->words[0], "sql");
	struct lwscale *lws =
		catalog_open(options_get(options, "backend",
					 is_sql ? POSTGRES_BACKEND : "kernel"));
	const struct lwscale_describe *scenario;

	die_if(NULL, catalog_scenario(lws,
				      operands->count ? operands->words[0] :
							DEFAULT_SCENARIO,
				      &scenario));
	puts("Usage: lwscale run [SCENARIO] [OPTION]...\n\n"
	     "A comma list sweeps, and several lists give every combination:\n"
	     "  lwscale run --lock lw-tas-spin,lw-cas --workers 1,2,4 --writes 0,1\n");
	options_print_help(specs);

	printf("\nParameters of %s, each of which may be a list:\n",
	       scenario->name);
	for_each_entry(param, lws, LWSCALE_TABLE_PARAMS, scenario->index)
		param_print_help(lws, param);
	print_tunables(lws, options);
	puts("\nA TIME needs a unit: ns, us, ms, s, min or h. A SIZE may have one: kB, MB, GB.\n"
	     "Exit status: 0 done, 1 failed, 2 bad input, 3 a lock broke mutual exclusion.");
	lwscale_close(lws);
}

static enum status run(const struct options *options, char **argv)
{
	return perform_sweep(options, backend_choose(options, "kernel"), argv);
}

const struct subcommand run_subcommand = {
	.specs = specs,
	.print_help = print_help,
	.run = run,
};
