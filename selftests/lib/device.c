// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#include "command.h"
#include "device.h"
#include "runs.h"

int device_open(struct device *device)
{
	device->backend = command_on_kernel() ? &lwscale_kernel_backend :
						&lwscale_native_backend;
	return device->backend->open(&device->file);
}

void device_close(struct device *device)
{
	device->backend->close(device->file);
}

int device_command(struct device *device, unsigned int cmd, void *arg)
{
	return device->backend->command(device->file, cmd, arg);
}

struct lwscale_create plain_run(unsigned int workers, uint64_t duration_ns)
{
	return (struct lwscale_create){
		.scenario = "micro",
		.lock = "lw-cas",
		.workers = workers,
		.setting_size = sizeof(struct lwscale_setting),
		.duration_ns = duration_ns,
	};
}

int device_work(struct device *device, unsigned int worker,
		enum lwscale_phase phase)
{
	struct lwscale_work work = { .worker = worker, .phase = phase };

	return device_command(device, LWSCALE_IOC_WORK, &work);
}

int device_stop(struct device *device)
{
	return device_command(device, LWSCALE_IOC_STOP,
			      &(struct lwscale_stop){});
}

int device_destroy(struct device *device, uint32_t flags)
{
	return device_command(device, LWSCALE_IOC_DESTROY,
			      &(struct lwscale_destroy){ .flags = flags });
}

/* A phase that does not exist is EINVAL, unless the seat is taken. */
void device_await_worker(struct device *device, unsigned int worker)
{
	while (device_work(device, worker, 99) == -EINVAL)
		sched_yield();
}

static void *work(void *arg)
{
	struct thread *thread = arg;

	if (thread->cpu != LWSCALE_CPU_ANY && !pin_to(thread->cpu))
		abort();
	thread->result =
		device_command(thread->device, LWSCALE_IOC_WORK, &thread->work);
	return NULL;
}

void thread_start(struct thread *thread, struct device *device,
		  unsigned int worker, uint32_t cpu)
{
	*thread = (struct thread){
		.device = device,
		.work = { .worker = worker, .phase = LWSCALE_PHASE_MEASURE },
		.cpu = cpu,
	};
	if (pthread_create(&thread->id, NULL, work, thread))
		abort();
}

int thread_finish(struct thread *thread)
{
	pthread_join(thread->id, NULL);
	return thread->result;
}
