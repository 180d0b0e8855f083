/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Turning options into points, running them, and making a result of them. */
#ifndef LWSCALE_CLI_SWEEP_SWEEP_H
#define LWSCALE_CLI_SWEEP_SWEEP_H

#include <jansson.h>
#include <stdbool.h>

#include "userspace/cli/observe/observe.h"
#include "userspace/cli/result/result.h"
#include "userspace/lib/liblwscale.h"

/* backend.c: what differs from one back end to the next. */

struct sweep;
struct point;

/* What one run gives. Starts out zeroed, and owns what it points to. */
struct outcome {
	struct lwscale_result *result; /* the back end's records */
	struct lwscale_record
		*records; /* and those of the command's own scenario */
	size_t nr_records;
	struct names
		classes; /* that the records refer to, unless those are the scenario's */
	char *error; /* why it failed, unless lwscale_error() says that */
};

/* A scenario that the command runs itself. The tables end with an empty name. */
struct own_scenario {
	struct lwscale_describe scenario;
	const struct lwscale_describe *params;
	const struct lwscale_describe *classes;
	const struct lwscale_describe *counters; /* besides liblwscale's */
};

struct backend {
	const char *name;
	const struct own_scenario *own; /* NULL if it has liblwscale's */

	/* Defaults: */
	const char *lock;
	uint64_t max_warmup_ns;
	unsigned int warmup_divisor; /* of the duration */
	unsigned int repeats;
	unsigned int quick_repeats; /* the most in a quick study */

	bool uses_module;
	bool on_host; /* this machine's clock and noise bear on its runs */
	bool lock_objects; /* it takes only our own locks, and always verifies */
	bool outlasts_duration; /* by design, so its runs are not judged by their length */

	/* Acts on the options that are its own, and refuses those of others. */
	void (*plan)(struct sweep *sweep, const struct options *options);
	/* "measured", "emulated" or "simulated". */
	const char *(*timing)(void);
	/* The "environment" of a result. */
	json_t *(*environment)(const struct sweep *sweep, char *const *argv);
	/* As lwscale_check(); NULL takes whatever the plan let through. */
	int (*check)(struct lwscale *lws, const struct lwscale_spec *spec);
	/* Returns as lwscale_run(), and heeds measure_disturbed(). */
	int (*run)(struct sweep *sweep, const struct point *point,
		   const struct lwscale_spec *spec, struct outcome *outcome);
};

/* An option that some back end cannot honour, and why. A table of these ends with NULL. */
struct refusal {
	const char *key, *reason;
};

void backend_refuse(const struct sweep *sweep, const struct options *options,
		    const struct refusal *refusals);

/* The one that --backend names, or else @fallback. Exits on an unknown name. */
const struct backend *backend_choose(const struct options *options,
				     const char *fallback);

/* sweep.c: a sweep is every combination of some lists of values, each run several times. */

#define MAX_POINTS 10000

/* The axes, from the one that varies fastest. */
enum {
	AXIS_LOCK, /* 1 + an index of LWSCALE_TABLE_LOCKS, as for a class */
	AXIS_WORKERS,
	AXIS_PLACEMENT,
	AXIS_ISOLATION,
	AXIS_PARAMS, /* and onwards, the scenario's parameters and then the tunables given */
	MAX_AXES = AXIS_PARAMS + LWSCALE_MAX_SETTINGS,
};

/* A value of a parameter that names a file, or something built in. */
struct input {
	char *name;
	struct lwscale_data
		data; /* without bytes for a script of pgbench's own */
};

struct axis {
	const struct lwscale_describe *param;
	uint64_t *values;
	size_t count;
	struct input *
		inputs; /* for LWSCALE_PARAM_DATA, whose values count these from 1 */
};

/* One finished run of a point. */
struct repeat {
	uint64_t seed;
	uint64_t *worker_ops;
	struct tally tally; /* with no histogram but that of its intervals */
	struct event_total *events; /* one for each of the sweep's */
	json_t *regions; /* with --addresses */
	json_t *lines; /* from lines_collect() */
	json_t *waits; /* their percentiles */
	json_t *latency; /* likewise */
};

struct point {
	size_t number; /* among all combinations */
	const struct point *baseline; /* the same, but for the lock; or NULL */
	struct point *saturation; /* of which its rate is a share; or NULL */
	bool saturates; /* it is such a one, with as much load as it will take */
	bool is_needed; /* and some point still has it */
	struct repeat *repeats;
	unsigned int nr_repeats;
	unsigned int redone; /* runs that were disturbed, and thrown away */
	unsigned int doublings; /* of the duration, until it settles */
	struct tally tally; /* of all repeats */
};

struct sweep {
	struct lwscale *lws;
	bool borrows_lws;
	const struct backend *backend;
	struct machine machine;
	const struct lwscale_describe *scenario;
	const struct lwscale_describe *baseline; /* a lock, or NULL */
	struct axis named_locks; /* as opposed to those that "all" brought in */
	struct lwscale_spec common; /* what all points share */
	bool auto_duration; /* each point goes on until it has settled */
	bool auto_warmup; /* and its warm-up grows too */
	unsigned int repeats;
	struct events events;
	struct control control;
	bool addresses;
	json_t *fixed_params; /* of its own scenario: those that are not swept */
	bool violated; /* in a run of that, even one that did not finish */

	struct names files; /* that it reads, and that no output may replace */
	struct lwscale_describe *
		classes; /* that its runs have named, if the scenario has none */
	unsigned int nr_classes;
	struct lwscale_describe *
		class_params; /* for the classes of traces that were given locks */
	struct server_sweep *server; /* on postgres */
	struct axis axes[MAX_AXES];
	unsigned int nr_axes;
	struct point *points;
	size_t nr_points;
	struct point *
		saturations; /* these are measured too, but are not in the result */
	size_t nr_saturations;
};

/* A spec with the arrays that it points to. */
struct point_spec {
	struct lwscale_spec spec;
	struct lwscale_arg args[LWSCALE_MAX_SETTINGS];
	char names[LWSCALE_MAX_SETTINGS][LWSCALE_NAME_LEN];
	uint32_t *cpus; /* the caller frees it */
};

/* Makes the points from the axes, or exits if they are too many. */
void sweep_expand(struct sweep *sweep);
/* Leaves the points for which @wanted is true. */
void sweep_select(struct sweep *sweep, const bool *wanted);
void sweep_free(struct sweep *sweep);

/* The points and then the saturations, by @index; NULL past the last. */
struct point *sweep_any_point(const struct sweep *sweep, size_t index);
size_t sweep_index_of(const struct sweep *sweep, const struct point *point);

/* The point that runs at @position, from 0 to nr_points - 1, of a repeat. */
struct point *sweep_point_at(const struct sweep *sweep, unsigned int repeat,
			     size_t position);
size_t sweep_runs_left(const struct sweep *sweep);
uint64_t sweep_seed(const struct sweep *sweep, unsigned int repeat);

/* The wall-clock time of one run; 0 if only running it can tell. */
double sweep_run_seconds(const struct sweep *sweep);

/* A parameter, class or counter of the scenario, or NULL past the last. */
const struct lwscale_describe *sweep_entry(const struct sweep *sweep,
					   enum lwscale_table table,
					   unsigned int index);
/* The number of the class @name, which becomes one of the sweep's @classes. */
unsigned int sweep_add_class(struct sweep *sweep, const char *name);

bool isolation_has_windows(uint64_t isolation);

void point_spec(const struct sweep *sweep, const struct point *point,
		struct point_spec *out);
uint64_t spec_value(const struct lwscale_spec *spec, const char *name,
		    uint64_t fallback);

/* Takes over @worker_ops. @run has all the figures of that one run. */
void point_add_repeat(struct point *point, uint64_t seed, uint64_t *worker_ops,
		      const struct tally *run);

void point_drop_repeats(struct point *point);

/* The sum of the repeats' values of @counter, whatever its type. */
uint64_t point_total(const struct point *point, const char *counter);

/* The time for which all its @workers counted, in all its repeats. */
double point_worker_ns(const struct point *point, uint32_t workers);

/* axis.c: the values that a sweep takes, and which of them a point has. */

/* Leaves out a value that is there already. */
void axis_add(struct axis *axis, uint64_t value);
/* The place of @value in the list, or -1. */
int axis_find(const struct axis *axis, uint64_t value);
uint64_t axis_greatest(const struct axis *axis);
/* Finds the @axis of the setting @name. */
char *axis_choose(const struct sweep *sweep, const char *name, uint64_t *axis);
/* From the text of one value. */
char *axis_parse(const struct sweep *sweep, unsigned int axis, const char *text,
		 uint64_t *value);
/* The same, but an amount may also be "min" or "max". */
char *axis_pick(const struct sweep *sweep, unsigned int axis, const char *text,
		uint64_t *value);
/* Adds the values of one item of a list, which for workers may be a range. */
char *axis_add_item(struct sweep *sweep, unsigned int axis, const char *text);

uint64_t point_value(const struct sweep *sweep, const struct point *point,
		     unsigned int axis);
/* The number of the point that has @value on @axis, and is otherwise like @point. */
size_t point_number_with(const struct sweep *sweep, const struct point *point,
			 unsigned int axis, uint64_t value);
const struct lwscale_describe *point_lock(const struct sweep *sweep,
					  const struct point *point);
/* The tunable @name of a lock of @point, be that the run's or one class's; or NULL. */
const struct lwscale_describe *point_tunable(const struct sweep *sweep,
					     const struct point *point,
					     const char *name);
/* False for a tunable that none of its locks has, and for a class that its trace lacks. */
bool point_uses(const struct sweep *sweep, const struct point *point,
		unsigned int axis);
/* The options that tell this point from the others. The caller frees. */
char *point_label(const struct sweep *sweep, const struct point *point);

/* rate.c: offered load, and the saturation of which it may be a share. */

/* Gives a saturation to each point that needs one. Those of @wanted have their baselines. */
void rate_plan_saturations(struct sweep *sweep, const bool *wanted);
/* What the back end is given as the rate on @axis. */
uint64_t rate_resolve(const struct sweep *sweep, const struct point *point,
		      unsigned int axis);
/* The "offered" of a point's result, for a run of @spec. */
json_t *rate_json(const struct sweep *sweep, const struct point *point,
		  const struct lwscale_spec *spec);

/* inputs.c: the parameters that name files, and the classes of a trace. */

/* Reads what @name stands for, and makes it a value of @axis. */
char *input_add(struct sweep *sweep, struct axis *axis, const char *name);
void inputs_free(struct axis *axis);
/* What the parameter @name stands for at @point, or NULL. */
const struct input *point_input(const struct sweep *sweep,
				const struct point *point, const char *name);
/* Adds to @keys the option lock-for-CLASS for each class of the comma list @traces. */
char *trace_add_class_keys(const char *traces, struct names *keys);
/* The number of the class of @point's trace whose option is @key, or -1. */
int point_trace_class(const struct sweep *sweep, const struct point *point,
		      const char *key);
/* Of the contents of @point's files, by parameter. */
json_t *point_checksums_json(const struct sweep *sweep,
			     const struct point *point);
/* The names of the classes of @point's trace, if it has one. */
struct names point_trace_classes(const struct sweep *sweep,
				 const struct point *point);

/* plan.c: from options to a sweep. These die on anything that would not run. */

#define DEFAULT_SCENARIO "micro"

/* Makes the points. Opens @backend, unless it can borrow another sweep's @lws. */
void plan_sweep(struct sweep *sweep, const struct options *options,
		const struct backend *backend, struct lwscale *lws);

/* The option that sets the lock of the class @name, spelt as keys of a study are. */
struct text class_key(const char *name);
/* Turns --lock-for CLASS=LOCK into the option of that class among @params. */
void plan_lock_for(const struct options *options, const struct names *params);

/* Puts every point to the back end; drops those that "--lock all" may skip. */
void validate_sweep(struct sweep *sweep, const char *origin);

/* simulation.c: what is different about a sweep on a modelled machine. */

#define SIM_FIRST_DURATION_NS NS_PER_MS
#define SIM_MAX_DOUBLINGS 13

/* An entry of a table of struct option_spec. */
/* clang-format off */
#define MACHINE_OPTION(value, fallback) \
	{ "machine", value, \
	  "what sim models: one from 'lwscale list', a machine file, " \
	  "the output of core-to-core-latency, or hwloc's XML (default " fallback ")", \
	  0 }
/* clang-format on */

/* Whether --machine names several. Each then has a sweep of its own. */
bool simulation_is_list(const struct options *options);

/* For struct backend. */
void simulation_plan(struct sweep *sweep, const struct options *options);
json_t *simulation_environment(const struct sweep *sweep, char *const *argv);

/*
 * If @point has not settled and the budget allows, doubles its duration once or
 * more, and drops its repeats. Returns how many it dropped.
 */
unsigned int simulation_lengthen(const struct sweep *sweep,
				 struct point *point);

/* The shipped machines, for lwscale list. */
json_t *simulation_machines_json(void);

/* postgres.c: what is different about a sweep in a real server. */

/* Entries of a table of struct option_spec. */
/* clang-format off */
#define POSTGRES_OPTIONS \
	{ "postgres", "DIR", "the server for the postgres back end " \
	  "(default the last that 'lwscale build-postgres' made)", 0 }, \
	{ "set", "NAME=VALUE", "a setting of that server; give it once for each", 0 }
#define BACKEND_OPTION \
	{ "backend", "NAME", \
	  "kernel (default); native, which needs no module; sim, a modelled machine; " \
	  "or postgres, a real server", 0 }
/* clang-format on */

/* For struct backend. */
void postgres_plan(struct sweep *sweep, const struct options *options);
json_t *postgres_environment(const struct sweep *sweep, char *const *argv);
int postgres_run(struct sweep *sweep, const struct point *point,
		 const struct lwscale_spec *spec, struct outcome *outcome);
/* Exits if it was given one that only this back end has. */
void postgres_refuse_options(const struct options *options);
/* Acts on --record, once the points are known. May die. */
void postgres_plan_recording(struct sweep *sweep,
			     const struct options *options);
/* Writes the last run's trace, if one was asked for. Returns false, having said why, on failure. */
bool postgres_save_recording(struct sweep *sweep);
void postgres_free(struct sweep *sweep);

/* measure.c: running a sweep. */

/* What several sweeps that run one after another have in common. */
struct campaign {
	struct progress progress;
	uint64_t deadline_ns; /* monotonic; no run starts after it, unless 0 */
	/* If not NULL, is told of each repeat once @point has it. */
	void (*finished)(void *context, const struct sweep *sweep,
			 const struct point *point, const struct tally *run);
	void *context;
};

/*
 * Adds repeats to the points until they have all. Returns false, having said
 * why, if a signal or a failure came first. From here on SIGINT and its like no
 * longer kill, so that the caller gets to save what there is.
 */
bool measure_sweeps(struct sweep *sweeps, size_t count);

/*
 * The same for one sweep, as part of @campaign. Points may have repeats already. The caller
 * ends the turn after the last sweep.
 */
bool measure_rest(struct sweep *sweep, struct campaign *campaign);

/* Has a signal or a suspension made the run in progress pointless? */
bool measure_disturbed(void);

/* result.c: the JSON result, from which every other format is made. See docs/results.md. */

/* Of the points that have a repeat. Takes over @environment. */
json_t *result_json(const struct sweep *sweep, json_t *environment);

/* The median of its repeats. */
struct estimate point_rate(const struct point *point);

/* One of its points, which has repeats, without the ratio to the baseline. */
json_t *point_json(const struct sweep *sweep, const struct point *point);

/* perform.c: a sweep from start to finish: plan it, measure it, write the result. */

/* Entries of a table of struct option_spec. */
/* clang-format off */
#define SWEEP_PLACE_OPTIONS(default_cpus) \
	{ "cpus", "LIST", "such as 0-3,8 (default " default_cpus ")", 0 }, \
	{ "placement", "NAME,...", \
	  "cores (default; siblings last), compact (siblings first) or spread (by socket)", \
	  0 }
/* clang-format on */

/* Exits on bad input. */
enum status perform_sweep(const struct options *options,
			  const struct backend *backend, char **argv);

/* Exits if --columns names one that the table of @sweep could not have. */
void sweep_check_columns(const struct sweep *sweep,
			 const struct options *options);

/*
 * Says what the checks found, and where they could not have found anything.
 * Returns true if a lock broke.
 */
bool report_verification(const struct sweep *sweep);

#endif
