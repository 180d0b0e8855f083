// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The life of a run: check it, run it, stop it. */
#include <errno.h>
#include <sys/eventfd.h>

#include "userspace/lib/internal.h"

int lwscale_check(struct lwscale *lws, const struct lwscale_spec *caller_spec)
{
	struct lwscale_spec spec;
	int err = lws_spec_import(&spec, caller_spec);

	return err ? err : lws_create(lws, &spec, LWSCALE_CREATE_CHECK_ONLY);
}

int lwscale_run(struct lwscale *lws, const struct lwscale_spec *caller_spec,
		struct lwscale_result **result)
{
	struct lwscale_destroy destroy = {};
	struct lwscale_spec spec;
	int err;

	*result = NULL;
	err = lws_spec_import(&spec, caller_spec);
	if (!err)
		err = lws_create(lws, &spec, 0);
	if (err)
		return err;

	err = lws_run_workers(lws, &spec);
	if (!err)
		err = lws_collect(lws, spec.workers, result);

	if (spec.flags & LWSCALE_RUN_KEEP_TURN)
		destroy.flags = LWSCALE_DESTROY_KEEP_TURN;
	/* Cannot fail: there is a run, and its workers have been joined. */
	lws_command(lws, LWSCALE_IOC_DESTROY, &destroy);
	return err;
}

void lwscale_end_turn(struct lwscale *lws)
{
	struct lwscale_destroy destroy = {};

	/* Fails only if the handle has no turn to end. */
	lws_command(lws, LWSCALE_IOC_DESTROY, &destroy);
}

int lwscale_get_region(struct lwscale *lws, unsigned int index,
		       struct lwscale_region *region, size_t size)
{
	struct lwscale_region found = { .index = index };
	int err = lws_command(lws, LWSCALE_IOC_REGION, &found);

	if (err == -ENOENT)
		return lws_fail(err, "no run, or it has no region %u", index);
	if (err == -EPERM)
		return lws_fail(
			err,
			"kernel addresses need CAP_SYS_ADMIN and a kernel that is not locked down; run as root, or use the native back end");
	if (err)
		return lws_fail_errno(err, "list the run's regions");
	lws_export(region, size, &found, sizeof(found));
	return 0;
}

void lws_wake(struct lwscale *lws)
{
	int saved = errno;

	eventfd_write(lws->wake_fd, 1);
	errno = saved;
}

/* A back end's STOP may take locks, so leave it to lwscale_run()'s thread. */
void lwscale_stop(struct lwscale *lws)
{
	atomic_store(&lws->stop, true);
	lws_wake(lws);
}
