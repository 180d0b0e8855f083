// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Find every refusal now, not an hour into the sweep. */
#include <errno.h>
#include <stdlib.h>

#include "userspace/cli/sweep/sweep.h"

/* A lock without a tunable is run once, at the place of that tunable's first value. */
static size_t number_to_run(const struct sweep *sweep, size_t number)
{
	struct point point = { .number = number };

	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++)
		if (!point_uses(sweep, &point, axis))
			point.number =
				point_number_with(sweep, &point, axis,
						  sweep->axes[axis].values[0]);
	return point.number;
}

static void find_baseline(struct sweep *sweep, struct point *point,
			  const char *origin)
{
	size_t number = point_number_with(sweep, point, AXIS_LOCK,
					  1 + sweep->baseline->index);

	point->baseline = &sweep->points[number_to_run(sweep, number)];
	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++)
		if (sweep->axes[axis].count > 1 &&
		    point_uses(sweep, point->baseline, axis) &&
		    !point_uses(sweep, point, axis))
			die_at(origin, STATUS_USAGE,
			       "with several values of --%s, %s is not one baseline for %s; give one value, or exchange the two locks",
			       sweep->axes[axis].param->name,
			       sweep->baseline->name,
			       point_lock(sweep, point)->name);
}

static int check(const struct sweep *sweep, const struct point *point,
		 const char *origin)
{
	struct point_spec run;
	int err;

	if (!sweep->backend->check)
		return 0;
	point_spec(sweep, point, &run);
	if (isolation_has_windows(run.spec.isolation) &&
	    run.spec.workers > sweep->machine.nr_cpus)
		die_at(origin, STATUS_USAGE,
		       "isolation '%s' needs a CPU for each worker, but there are %u workers and %u CPUs; use fewer workers, more --cpus, or --isolation cooperative",
		       isolation_names[run.spec.isolation], run.spec.workers,
		       sweep->machine.nr_cpus);
	err = sweep->backend->check(sweep->lws, &run.spec);
	free(run.cpus);
	return err;
}

static _Noreturn void refuse(const struct sweep *sweep,
			     const struct point *point, int err,
			     const char *origin)
{
	if (err == -EPERM || err == -EACCES)
		die_at(origin, STATUS_FAILED, "%s", lwscale_error());
	if (sweep->nr_points == 1)
		die_at(origin, STATUS_USAGE, "%s", lwscale_error());
	die_at(origin, STATUS_USAGE, "%s (at %s)", lwscale_error(),
	       point_label(sweep, point));
}

static bool may_skip(const struct sweep *sweep, const struct point *point,
		     int err)
{
	return (err == -EINVAL || err == -EOPNOTSUPP) &&
	       axis_find(&sweep->named_locks,
			 point_value(sweep, point, AXIS_LOCK)) < 0;
}

void validate_sweep(struct sweep *sweep, const char *origin)
{
	size_t nr_locks = sweep->axes[AXIS_LOCK].count, accepted = 0;
	bool *wanted = xcalloc(sweep->nr_points, sizeof(*wanted));
	struct names skips = {};

	for (size_t i = 0; i < sweep->nr_points; i++) {
		struct point *point = &sweep->points[i];
		bool is_run = number_to_run(sweep, i) == i;
		int err = is_run ? check(sweep, point, origin) : 0;
		char *skip;

		wanted[i] = is_run && !err;
		if (wanted[i] && sweep->baseline)
			find_baseline(sweep, point, origin);
		/* Of the points that differ only in their lock. */
		accepted = (i % nr_locks ? accepted : 0) + !err;
		if (!err)
			continue;
		/* If no lock will do, the fault is not the lock's. */
		if (!may_skip(sweep, point, err) ||
		    (!accepted && i % nr_locks == nr_locks - 1))
			refuse(sweep, point, err, origin);
		skip = xasprintf("skipping %s where it is refused: %s",
				 point_lock(sweep, point)->name,
				 lwscale_error());
		names_add_once(&skips, skip);
		free(skip);
	}
	rate_plan_saturations(sweep, wanted);
	sweep_select(sweep, wanted);
	for (size_t i = 0; i < skips.count; i++)
		notice_at(origin, "%s", skips.words[i]);
	names_free(&skips);
	free(wanted);
}
