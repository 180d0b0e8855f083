// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale stress: a sweep whose runs are processes that share a lock object. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/stress/stress.h"
#include "userspace/cli/sweep/sweep.h"

#define MAX_KILLS 1000000000

static const struct option_spec specs[] = {
	{ "lock", "LOCK,...",
	  "lwscale's own locks from 'lwscale list', or all of them (default lw-cas)",
	  0 },
	{ "baseline", "LOCK", "add each lock's ratio to this one", 0 },
	{ "workers", "N,...",
	  "processes; 2x is twice the CPUs (default one for each CPU)", 0 },
	{ "duration", "TIME", "of each run (default 1s)", 0 },
	{ "repeat", "N", "runs of each point (default 5)", 0 },
	{ "seed", "N", "of every random choice (default 1)", 0 },
	{ "kill", "[N]",
	  "kill clients at random and replace them; a run goes on until at least N have died (default 1)",
	  0 },
	{ "mix", NULL,
	  "also try, wait with deadlines, acquire-or-wait, and use the variable",
	  0 },
	{ "backend", "NAME", "only kernel has lock objects", 0 },
	SWEEP_PLACE_OPTIONS("the inherited CPU mask"),
	COLUMNS_OPTION,
	OUTPUT_OPTIONS,
	{}
};

enum {
	PARAM_WRITES,
	PARAM_HOLD,
	PARAM_THINK,
};

static const struct lwscale_describe params[] = {
	[PARAM_WRITES] = {
		.name = "writes",
		.help = "percent of each client's acquisitions that are exclusive",
		.type = LWSCALE_PARAM_PERCENT,
		.max = 1000000,
		.initial = 100000,
	},
	[PARAM_HOLD] = {
		.name = "hold",
		.help = "busy time with the lock held",
		.type = LWSCALE_PARAM_NS,
		.max = NS_PER_SEC,
	},
	[PARAM_THINK] = {
		.name = "think",
		.help = "busy time after each operation, with no lock held",
		.type = LWSCALE_PARAM_NS,
		.max = NS_PER_SEC,
	},
	{}
};

static const struct lwscale_describe classes[] = { { .name = "lock" }, {} };

static const struct lwscale_describe counters[] = {
	{ .name = "kills", .type = LWSCALE_COUNTER_SUM },
	{ .name = "owner_deaths", .type = LWSCALE_COUNTER_SUM },
	{}
};

static struct lwscale_record *add_record(const struct sweep *sweep,
					 struct outcome *outcome,
					 uint32_t worker, const char *name,
					 uint64_t value)
{
	struct lwscale_record record = {
		.worker = worker,
		.lock_class = LWSCALE_ALL,
		.mode = LWSCALE_ALL,
		.value = value,
	};
	const struct lwscale_describe *counter;

	while ((counter = sweep_entry(sweep, LWSCALE_TABLE_COUNTERS,
				      record.counter)) &&
	       strcmp(counter->name, name) != 0)
		record.counter++;
	if (!counter)
		die(STATUS_FAILED, "the module has no counter '%s'", name);
	outcome->records = xreallocarray(outcome->records,
					 outcome->nr_records + 1,
					 sizeof(record));
	outcome->records[outcome->nr_records] = record;
	return &outcome->records[outcome->nr_records++];
}

static void add_intervals(const struct sweep *sweep, struct outcome *outcome,
			  const struct clients_report *report)
{
	for (unsigned int i = 0; i < STRESS_INTERVALS; i++) {
		struct lwscale_record *record =
			add_record(sweep, outcome, 0, "ops_by_interval",
				   report->ops_by_interval[i]);

		record->low = i * report->interval_ns;
		record->high = record->low + report->interval_ns - 1;
	}
}

/* With all clients gone, this process must get the lock without waiting. */
static int inspect(const struct workload *workload)
{
	struct attempt attempt = { .exclusive = true };
	struct checker *checker = workload->checker;
	struct lwscale_lock_state state;
	int holder, err;

	checker_audit(checker);
	err = lwscale_lock_state(workload->lock, &state, sizeof(state));
	if (err)
		return err;
	if (state.attached || state.shared || state.exclusive ||
	    state.sleeping) {
		checker->violations[VIOLATION_LEFT_HELD]++;
		return 0;
	}
	holder = lwscale_lock_attach(workload->lock);
	if (holder < 0)
		return holder;
	err = lwscale_lock_try(holder, LWSCALE_EXCLUSIVE);
	if (err == -EBUSY) {
		checker->violations[VIOLATION_LEFT_HELD]++;
		err = 0;
	} else if (!err || err == -EOWNERDEAD) {
		checker_enter(checker, &attempt, err);
		checker_leave(checker, &attempt);
		err = lwscale_lock_release(holder);
	}
	close(holder);
	return err;
}

/* At once, since a run that hangs or is interrupted leaves no result. */
static uint64_t report_violations(struct sweep *sweep,
				  const struct point *point,
				  const struct checker *checker)
{
	char *label = point_label(sweep, point);
	uint64_t total = 0;

	for (unsigned int kind = 0; kind < NR_VIOLATIONS; kind++) {
		uint64_t count = checker->violations[kind];

		if (count)
			notice("%s: %" PRIu64 " violations (at %s)",
			       violation_texts[kind], count, label);
		total += count;
	}
	free(label);
	sweep->violated |= total > 0;
	return total;
}

static int run_once(struct sweep *sweep, const struct point *point,
		    const struct lwscale_spec *spec, struct outcome *outcome)
{
	const json_t *fixed = sweep->fixed_params;
	uint64_t min_kills = json_integer_value(lookup(fixed, "kill"));
	struct workload workload = {
		.lock_flags = point_lock(sweep, point)->flags,
		.writes_ppm = spec->args[PARAM_WRITES].value,
		.hold_ns = spec->args[PARAM_HOLD].value,
		.think_ns = spec->args[PARAM_THINK].value,
		.mix = json_is_true(lookup(fixed, "mix")),
	};
	struct clients_report report;
	struct checker *checker;
	int err;

	/* No spare place, so one that a dead client kept is an error. */
	workload.lock =
		lwscale_lock_create(sweep->lws, spec->lock, spec->workers);
	if (workload.lock < 0)
		return workload.lock;
	checker = checker_create(spec->workers);
	workload.checker = checker;

	err = clients_run(&workload, spec, min_kills, &report);
	outcome->error = report.error;
	/* First, so that the inspection is not counted. */
	if (!err)
		err = lwscale_lock_results(workload.lock, &outcome->result);
	if (!err)
		err = inspect(&workload);

	if (!report.tampered)
		add_record(sweep, outcome, 0, "violations",
			   report_violations(sweep, point, checker));
	add_record(sweep, outcome, 0, "elapsed_ns", report.elapsed_ns);
	add_record(sweep, outcome, 0, "cpu_ns", report.cpu_ns);
	add_intervals(sweep, outcome, &report);
	add_record(sweep, outcome, 0, "kills", report.kills);
	add_record(sweep, outcome, 0, "owner_deaths", checker->owner_deaths);
	for (uint32_t slot = 0; slot < spec->workers; slot++)
		add_record(sweep, outcome, slot, "ops",
			   checker->slots[slot].ops);
	checker_free(checker);
	close(workload.lock);
	return err;
}

static void print_help(const struct options *options)
{
	puts("Usage: lwscale stress [OPTION]...\n\n"
	     "Processes contend for one lock of /dev/lwscale, and check that it keeps its\n"
	     "promises. A comma list sweeps, and several lists give every combination:\n"
	     "  lwscale stress --lock all --workers 8 --mix --kill=100 --repeat 1\n");
	options_print_help(specs);
	puts("\nParameters, each of which may be a list:");
	for (const struct lwscale_describe *param = params; param->name[0];
	     param++)
		param_print_help(NULL, param);
	puts("\nA TIME needs a unit: ns, us, ms, s, min or h.\n"
	     "Exit status: 0 done, 1 failed or hung, 2 bad input, 3 a check failed.");
}

static void plan_clients(struct sweep *sweep, const struct options *options)
{
	uint64_t min_kills = options_number(options, "kill", QUANTITY_COUNT, 0,
					    MAX_KILLS,
					    options_has(options, "kill"));

	sweep->fixed_params = json_pack("{so sb}", "kill",
					json_count(min_kills), "mix",
					options_has(options, "mix"));
}

/* These runs time system calls, which User-mode Linux emulates. */
static const char *timing(void)
{
	return environment_guest() ? "emulated" : environment_timing();
}

static enum status stress(const struct options *options, char **argv)
{
	static const struct own_scenario scenario = {
		{ .name = "stress" }, params, classes, counters
	};
	struct backend backend = *backend_choose(options, "kernel");

	if (!backend.uses_module)
		die(STATUS_USAGE,
		    "only the kernel back end has locks that processes can share; to check locks on threads, use 'lwscale run --backend %s --verify'",
		    backend.name);
	backend.own = &scenario;
	backend.lock_objects = true;
	backend.outlasts_duration = true;
	backend.max_warmup_ns = 0;
	backend.plan = plan_clients;
	backend.timing = timing;
	backend.check = NULL;
	backend.run = run_once;
	return perform_sweep(options, &backend, argv);
}

const struct subcommand stress_subcommand = {
	.specs = specs,
	.print_help = print_help,
	.run = stress,
};
