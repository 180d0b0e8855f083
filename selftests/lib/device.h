/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The bare commands of the back end under test, without liblwscale. */
#ifndef LWSCALE_SELFTESTS_DEVICE_H
#define LWSCALE_SELFTESTS_DEVICE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "uapi/lwscale.h"
#include "userspace/common/backend.h"

/* @cmd, as a caller whose struct has @size bytes would number it. */
#define SIZED(cmd, size) _IOC(_IOC_DIR(cmd), _IOC_TYPE(cmd), _IOC_NR(cmd), size)

struct device {
	const struct lwscale_backend *backend;
	void *file;
};

/* A thread that makes one WORK call. */
struct thread {
	pthread_t id;
	struct device *device;
	struct lwscale_work work;
	uint32_t cpu;
	int result;
};

int device_open(struct device *device);
void device_close(struct device *device);
/* Returns 0 or a negative errno. */
int device_command(struct device *device, unsigned int cmd, void *arg);

/* micro on lw-cas, with unpinned workers and no warm-up. */
struct lwscale_create plain_run(unsigned int workers, uint64_t duration_ns);
int device_work(struct device *device, unsigned int worker,
		enum lwscale_phase phase);
int device_stop(struct device *device);
int device_destroy(struct device *device, uint32_t flags);
/* Returns once @worker's thread is inside WORK. */
void device_await_worker(struct device *device, unsigned int worker);

/* To measure as @worker, on @cpu or LWSCALE_CPU_ANY. */
void thread_start(struct thread *thread, struct device *device,
		  unsigned int worker, uint32_t cpu);
int thread_finish(struct thread *thread);

#endif
