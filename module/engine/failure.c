// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Ending a run early, and saying why. */
#include "engine/run.h"

#define CULPRIT_SHIFT 12

void run_fail(struct run *run, int err, u32 culprit)
{
	/* Before the state advances, so that whoever sees that finds the cause. */
	if (atomic_cmpxchg(&run->failure, 0, culprit << CULPRIT_SHIFT | -err))
		return;
	domain_advance(&run->domain, RUN_ABORTED);
	domain_wake_all(&run->domain);
	host_unpark(NULL, &run->rendezvous.event);
}

static const char *cause_and_remedy(int err)
{
	switch (err) {
	case -ECANCELED:
		return "the run was stopped";
	case -EINTR:
		return "a signal interrupted the run";
	case -ETIMEDOUT:
		return "the workers did not meet for 5 s; each needs a thread, and time on its CPU";
	case -EDEADLK:
		return "a lock is stuck; either its holder could not run, or the lock has a bug";
	case -EOPNOTSUPP:
		return "the clock is too coarse to time waits; choose a finer clock source";
	default:
		return "the run failed";
	}
}

int run_failure(const struct run *run, char *error)
{
	int failure = atomic_read(&run->failure);
	int err = -(failure & ((1 << CULPRIT_SHIFT) - 1));
	u32 culprit = failure >> CULPRIT_SHIFT;

	if (!err || !error)
		return err;
	if (err == -ENXIO)
		snprintf(error, LWSCALE_ERROR_LEN,
			 "worker %u is not on CPU %u; keep that CPU online, and the thread pinned to it",
			 culprit, run->cpus[culprit]);
	else
		snprintf(error, LWSCALE_ERROR_LEN, "%s", cause_and_remedy(err));
	return err;
}
