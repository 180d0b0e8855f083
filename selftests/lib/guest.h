/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What only a throw-away guest allows, and workers that are processes. */
#ifndef LWSCALE_SELFTESTS_GUEST_H
#define LWSCALE_SELFTESTS_GUEST_H

#include <sys/types.h>

#include "device.h"

#define NEEDS_GUEST "needs root in a guest of selftests/vm/run"

/* If so, the kernel is also the back end under test from now on. */
bool in_guest(void);
unsigned int online_cpus(void);

/* These return 0 or a negative errno. */
int write_text(const char *path, const char *text);
int module_load(void);
int module_unload(void);

/* Does a short verified run work on @device, which must have none? */
bool device_runs(struct device *device);

/*
 * Creates a run of an hour, with a worker on each of @cpus, in which each only
 * writes and holds for 2 ms.
 */
int create_contention(struct device *device, const char *lock,
		      enum lwscale_isolation isolation, const uint32_t *cpus,
		      unsigned int workers);

/* A child that measures as @worker, and catches SIGINT. It dies with us. */
pid_t worker_start(struct device *device, unsigned int worker, uint32_t cpu);
/* Returns what its WORK did, or the signal that killed it. */
int worker_finish(pid_t pid);
/* Returns once @lock's exclusive acquisitions in /sys are above @before. */
void await_progress(const char *lock, long long before);

#endif
