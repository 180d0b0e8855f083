/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A sweep: every combination of some lists of values, each run several times. */
#ifndef LWSCALE_CLI_SWEEP_SWEEP_H
#define LWSCALE_CLI_SWEEP_SWEEP_H

#include "userspace/cli/catalog/tally.h"
#include "userspace/cli/observe/control.h"
#include "userspace/cli/observe/events.h"
#include "userspace/cli/result/shape.h"
#include "userspace/cli/sweep/driver.h"
#include "userspace/cli/system/machine.h"

#define MAX_POINTS 10000

/* The axes, from the one that varies fastest. */
enum {
	AXIS_LOCK, /* indexes of LWSCALE_TABLE_LOCKS */
	AXIS_WORKERS,
	AXIS_PLACEMENT,
	AXIS_ISOLATION,
	AXIS_PARAMS, /* and onwards, one for each of the scenario's */
	MAX_AXES = AXIS_PARAMS + LWSCALE_MAX_SETTINGS,
};

struct axis {
	uint64_t *values;
	size_t count;
};

/* One finished run of a point. */
struct repeat {
	uint64_t seed;
	uint64_t *worker_ops;
	struct tally tally; /* with no histogram but that of its intervals */
	struct event_total *events; /* one for each of the sweep's */
	json_t *regions; /* with --addresses */
	json_t *lines; /* from lines_collect() */
};

struct point {
	size_t number; /* among all combinations */
	const struct point *baseline; /* the same, but for the lock; or NULL */
	struct repeat *repeats;
	unsigned int nr_repeats;
	unsigned int redone; /* runs that were disturbed, and thrown away */
	unsigned int doublings; /* of the duration, until it settles */
	struct tally tally; /* of all repeats */
};

struct sweep {
	struct lwscale *lws;
	bool borrows_lws;
	const char *backend;
	struct machine machine;
	struct driver *driver; /* NULL if the back end runs the scenario */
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

	struct axis axes[MAX_AXES];
	unsigned int nr_axes;
	struct point *points;
	size_t nr_points;
};

/* A spec with the arrays that it points to. */
struct point_spec {
	struct lwscale_spec spec;
	struct lwscale_arg args[LWSCALE_MAX_SETTINGS];
	uint32_t *cpus; /* the caller frees it */
};

/* Leaves out a value that is there already. */
void axis_add(struct axis *axis, uint64_t value);
bool axis_has(const struct axis *axis, uint64_t value);

/* Makes the points from the axes, or dies if they are too many. */
void sweep_expand(struct sweep *sweep);
/* Leaves the points for which @wanted is true. */
void sweep_select(struct sweep *sweep, const bool *wanted);
void sweep_free(struct sweep *sweep);

/* The point that runs at @position, from 0 to nr_points - 1, of a repeat. */
struct point *sweep_point_at(const struct sweep *sweep, unsigned int repeat,
			     size_t position);
size_t sweep_runs_left(const struct sweep *sweep);
uint64_t sweep_seed(const struct sweep *sweep, unsigned int repeat);

/* The wall-clock time of one run; 0 if only running it can tell. */
double sweep_run_seconds(const struct sweep *sweep);

/* "measured", "emulated" or "simulated". */
const char *sweep_timing(const struct sweep *sweep);

/* A parameter, class or counter of the scenario, or NULL past the last. */
const struct lwscale_describe *sweep_entry(const struct sweep *sweep,
					   enum lwscale_table table,
					   unsigned int index);
const struct lwscale_describe *sweep_param(const struct sweep *sweep,
					   unsigned int axis);
bool isolation_has_windows(uint64_t isolation);

uint64_t point_value(const struct sweep *sweep, const struct point *point,
		     unsigned int axis);
const struct lwscale_describe *point_lock(const struct sweep *sweep,
					  const struct point *point);
void point_spec(const struct sweep *sweep, const struct point *point,
		struct point_spec *out);

/* Takes over @worker_ops. @run has all the figures of that one run. */
void point_add_repeat(struct point *point, uint64_t seed, uint64_t *worker_ops,
		      const struct tally *run);

void point_drop_repeats(struct point *point);

/* The sum of the repeats' values of @counter, whatever its type. */
uint64_t point_total(const struct point *point, const char *counter);

/* The time for which all its @workers counted, in all its repeats. */
double point_worker_ns(const struct point *point, uint32_t workers);

/* The options that tell this point from the others. The caller frees. */
char *point_label(const struct sweep *sweep, const struct point *point);

#endif
