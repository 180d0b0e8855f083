// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"
#include "objects.h"
#include "runs.h"

bool in_guest(void)
{
	return getenv("LWSCALE_MODULE") && !geteuid() &&
	       !setenv("LWSCALE_TEST_BACKEND", "kernel", 1);
}

unsigned int online_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

int module_load(void)
{
	const char *path = getenv("LWSCALE_MODULE");
	int fd, err;

	if (!path)
		return -ENOENT;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = syscall(SYS_finit_module, fd, "", 0) ? -errno : 0;
	close(fd);
	return err;
}

int module_unload(void)
{
	return syscall(SYS_delete_module, "lwscale", O_NONBLOCK) ? -errno : 0;
}

bool device_runs(struct device *device)
{
	struct lwscale_create request = plain_run(1, MS);

	request.flags = LWSCALE_CREATE_VERIFY;
	return !device_command(device, LWSCALE_IOC_CREATE, &request) &&
	       !device_work(device, 0, LWSCALE_PHASE_MEASURE) &&
	       !device_destroy(device, 0);
}

int create_contention(struct device *device, const char *lock,
		      enum lwscale_isolation isolation, const uint32_t *cpus,
		      unsigned int workers)
{
	struct lwscale_setting settings[] = { { "writes", 100 * PERCENT },
					      { "hold", 2 * MS } };
	struct lwscale_create request = plain_run(workers, HOUR);

	snprintf(request.lock, sizeof(request.lock), "%s", lock);
	request.isolation = isolation;
	request.cpus = (uintptr_t)cpus;
	request.settings = (uintptr_t)settings;
	request.nr_settings = 2;
	/* Several holds long, so that workers meet at the lock in each. */
	request.window_ns = 5 * MS;
	return device_command(device, LWSCALE_IOC_CREATE, &request);
}

pid_t worker_start(struct device *device, unsigned int worker, uint32_t cpu)
{
	pid_t pid = fork();

	if (pid < 0)
		abort();
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	catch_signal(SIGINT);
	if (cpu != LWSCALE_CPU_ANY && !pin_to(cpu))
		abort();
	_exit(-device_work(device, worker, LWSCALE_PHASE_MEASURE));
}

int worker_finish(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid)
		abort();
	return WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
}

void await_progress(const char *lock, long long before)
{
	while (sysfs_total(lock, "acquired_exclusive") <= before)
		usleep(1000);
}
