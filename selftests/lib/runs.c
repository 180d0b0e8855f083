// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "command.h"
#include "runs.h"

#define MAX_TRIES 300

bool two_cpus(uint32_t cpus[2])
{
	unsigned int found = 0;
	cpu_set_t set;

	if (sched_getaffinity(0, sizeof(set), &set))
		return false;
	for (uint32_t cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
		if (CPU_ISSET(cpu, &set))
			cpus[found++] = cpu;
	return found == 2;
}

bool pin_to(uint32_t cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(0, sizeof(set), &set);
}

bool kernel_is_rt(void)
{
	struct utsname name;

	return !uname(&name) && strstr(name.version, " PREEMPT_RT ");
}

bool kernel_is_uml(void)
{
	struct utsname name;

	return !uname(&name) && strstr(name.release, "-uml");
}

bool lock_is_distorted(const struct lwscale_describe *lock)
{
	return kernel_is_uml() && !strcmp(lock->name, "k-percpu-rwsem");
}

bool have_device(void)
{
	return !access("/dev/lwscale", R_OK | W_OK);
}

long long read_number(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[32] = "";
	ssize_t size;

	if (fd < 0)
		return ABSENT;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	return size > 0 ? strtoll(text, NULL, 10) : ABSENT;
}

long long sysfs_total(const char *lock, const char *file)
{
	char path[256];

	snprintf(path, sizeof(path), "/sys/kernel/lwscale/locks/%s/%s", lock,
		 file);
	return read_number(path);
}

int backend_open(struct lwscale **lws)
{
	return lwscale_open(command_on_kernel() ? "kernel" : "native", lws);
}

struct lwscale_spec micro_spec(unsigned int workers, uint64_t duration_ns)
{
	return (struct lwscale_spec){
		.size = sizeof(struct lwscale_spec),
		.scenario = "micro",
		.lock = "lw-cas",
		.workers = workers,
		.duration_ns = duration_ns,
	};
}

int trial_open(struct trial *trial)
{
	*trial = (struct trial){ .spec = micro_spec(2, 10 * MS) };
	trial->spec.args = trial->args;
	trial->spec.cpus = two_cpus(trial->cpus) ? trial->cpus : NULL;
	return backend_open(&trial->lws);
}

void trial_close(struct trial *trial)
{
	lwscale_result_free(trial->result);
	lwscale_close(trial->lws);
}

void trial_set(struct trial *trial, const char *name, uint64_t value)
{
	unsigned int i = 0;

	while (i < trial->spec.nr_args &&
	       strcmp(trial->args[i].name, name) != 0)
		i++;
	trial->args[i] = (struct lwscale_arg){ name, value };
	trial->spec.nr_args += i == trial->spec.nr_args;
}

void trial_unpin(struct trial *trial, unsigned int workers)
{
	trial->spec.cpus = NULL;
	trial->spec.workers = workers;
}

int trial_run(struct trial *trial)
{
	int err;

	lwscale_result_free(trial->result);
	trial->spec.seed++;
	err = lwscale_run(trial->lws, &trial->spec, &trial->result);
	if (err)
		printf("# %s: %s\n", trial->spec.lock, lwscale_error());
	return err;
}

bool trial_run_until(struct trial *trial, const char *counter)
{
	for (int i = 0; i < MAX_TRIES && !trial_run(trial); i++)
		if (trial_total(trial, counter) > 0)
			return true;
	return false;
}

const struct lwscale_describe *trial_lock(const struct trial *trial,
					  unsigned int index)
{
	return lwscale_get_entry(trial->lws, LWSCALE_TABLE_LOCKS, 0, index);
}

static unsigned int index_of(const struct trial *trial,
			     enum lwscale_table table, unsigned int scenario,
			     const char *name)
{
	const struct lwscale_describe *entry =
		lwscale_find_entry(trial->lws, table, scenario, name);

	if (!entry) {
		printf("# the back end knows no '%s'\n", name);
		abort();
	}
	return entry->index;
}

static bool matches(unsigned int wanted, unsigned int found)
{
	return wanted == LWSCALE_ALL || wanted == found;
}

long long trial_sum(const struct trial *trial, const char *counter,
		    struct filter filter)
{
	unsigned int index =
		index_of(trial, LWSCALE_TABLE_COUNTERS, 0, counter);
	unsigned int lock_class = LWSCALE_ALL;
	const struct lwscale_record *record;
	long long sum = ABSENT;

	if (filter.lock_class)
		lock_class = index_of(trial, LWSCALE_TABLE_CLASSES,
				      index_of(trial, LWSCALE_TABLE_SCENARIOS,
					       0, trial->spec.scenario),
				      filter.lock_class);
	for (size_t i = 0; (record = lwscale_result_record(trial->result, i));
	     i++)
		if (record->counter == index &&
		    matches(filter.worker, record->worker) &&
		    matches(lock_class, record->lock_class) &&
		    matches(filter.mode, record->mode))
			sum = (sum == ABSENT ? 0 : sum) +
			      (long long)record->value;
	return sum;
}

long long trial_mode_total(const struct trial *trial, const char *counter,
			   unsigned int mode)
{
	return trial_sum(trial, counter,
			 (struct filter){ LWSCALE_ALL, NULL, mode });
}

long long trial_total(const struct trial *trial, const char *counter)
{
	return trial_mode_total(trial, counter, LWSCALE_ALL);
}
