// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Find every refusal now, not an hour into the sweep. */
#include <errno.h>
#include <stdlib.h>

#include "userspace/cli/sweep/sweep.h"

static int check(const struct sweep *sweep, const struct point *point)
{
	struct point_spec run;
	int err;

	/* A driver takes whatever the plan let through. */
	if (sweep->driver)
		return 0;
	point_spec(sweep, point, &run);
	if (isolation_has_windows(run.spec.isolation) &&
	    run.spec.workers > sweep->machine.nr_cpus)
		die(STATUS_USAGE,
		    "isolation '%s' needs a CPU for each worker, but there are %u workers and %u CPUs; use fewer workers, more --cpus, or --isolation cooperative",
		    isolation_names[run.spec.isolation], run.spec.workers,
		    sweep->machine.nr_cpus);
	err = lwscale_check(sweep->lws, &run.spec);
	free(run.cpus);
	return err;
}

static _Noreturn void refuse(const struct sweep *sweep,
			     const struct point *point, int err)
{
	if (err == -EPERM || err == -EACCES)
		die(STATUS_FAILED, "%s", lwscale_error());
	if (sweep->nr_points == 1)
		die(STATUS_USAGE, "%s", lwscale_error());
	die(STATUS_USAGE, "%s (at %s)", lwscale_error(),
	    point_label(sweep, point));
}

static bool may_skip(const struct sweep *sweep, const struct point *point,
		     int err)
{
	return (err == -EINVAL || err == -EOPNOTSUPP) &&
	       !axis_has(&sweep->named_locks, point_lock(sweep, point)->index);
}

/*
 * Checks the points that differ from @group only in their lock, and moves those
 * accepted to @kept, which is not after @group. Returns how many.
 */
static size_t validate_group(const struct sweep *sweep,
			     const struct point *group, struct point *kept,
			     struct names *skips)
{
	size_t nr_locks = sweep->axes[AXIS_LOCK].count, count = 0;
	const struct point *baseline = NULL;

	for (size_t i = 0; i < nr_locks; i++) {
		const struct point *point = &group[i];
		const struct lwscale_describe *lock = point_lock(sweep, point);
		int err = check(sweep, point);
		char *skip;

		if (!err) {
			if (lock == sweep->baseline)
				baseline = &kept[count];
			kept[count++] = *point;
			continue;
		}
		/* If no lock will do, the fault is not the lock's. */
		if (!may_skip(sweep, point, err) ||
		    (!count && i == nr_locks - 1))
			refuse(sweep, point, err);
		skip = xasprintf("skipping %s where it is refused: %s",
				 lock->name, lwscale_error());
		names_add_once(skips, skip);
		free(skip);
	}
	for (size_t i = 0; i < count; i++)
		kept[i].baseline = baseline;
	return count;
}

void validate_sweep(struct sweep *sweep)
{
	size_t nr_locks = sweep->axes[AXIS_LOCK].count, kept = 0;
	struct names skips = {};

	for (size_t i = 0; i < sweep->nr_points; i += nr_locks)
		kept += validate_group(sweep, &sweep->points[i],
				       &sweep->points[kept], &skips);
	sweep->nr_points = kept;

	for (size_t i = 0; i < skips.count; i++)
		notice("%s", skips.words[i]);
	names_free(&skips);
}
