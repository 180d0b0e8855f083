// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "userspace/cli/observe/observe.h"
#include "userspace/common/text.h"
#include "userspace/lib/cgroup.h"

#define FIRST_INDEX 0x10000

enum {
	CPU_NS,
	OTHERS_NS,
	STOLEN_NS,
	INTERRUPTS,
	DEVICE_INTERRUPTS,
	THROTTLED_NS
};

static const struct lwscale_describe counters[] = {
	[CPU_NS] = { .index = FIRST_INDEX + CPU_NS, .name = "proc_cpu_ns" },
	[OTHERS_NS] = { .index = FIRST_INDEX + OTHERS_NS,
			.name = "proc_others_ns" },
	[STOLEN_NS] = { .index = FIRST_INDEX + STOLEN_NS,
			.name = "proc_stolen_ns" },
	[INTERRUPTS] = { .index = FIRST_INDEX + INTERRUPTS,
			 .name = "proc_interrupts" },
	[DEVICE_INTERRUPTS] = { .index = FIRST_INDEX + DEVICE_INTERRUPTS,
				.name = "proc_device_interrupts" },
	[THROTTLED_NS] = { .index = FIRST_INDEX + THROTTLED_NS,
			   .name = "proc_throttled_ns" },
};

const struct lwscale_describe *noise_counter(unsigned int index)
{
	if (index < FIRST_INDEX || index - FIRST_INDEX >= ARRAY_SIZE(counters))
		return NULL;
	return &counters[index - FIRST_INDEX];
}

static void sample_interrupts(struct noise_sample *sample,
			      hwloc_const_bitmap_t cpus)
{
	char *text = lws_read_text("/proc/interrupts");

	sample->interrupts = cpu_interrupts_parse(text, cpus);
	free(text);
}

static void sample_times(struct noise_sample *sample, hwloc_const_bitmap_t cpus)
{
	char *text = lws_read_text("/proc/stat");
	struct rusage children;
	struct timespec own;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
	getrusage(RUSAGE_CHILDREN, &children);
	sample->own_ns =
		(own.tv_sec + children.ru_utime.tv_sec +
		 children.ru_stime.tv_sec) *
			NS_PER_SEC +
		own.tv_nsec +
		(children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1000;
	sample->wall_ns = monotonic_ns();
	sample->times = cpu_times_parse(text, cpus);
	free(text);
}

/* Each cgroup counts what its own quota has done. */
static void add_throttling(void *context, const char *directory, bool v2)
{
	struct noise_sample *sample = context;
	uint64_t time;

	if (!lws_cgroup_number(directory, "cpu.stat",
			       v2 ? "throttled_usec" : "throttled_time", &time))
		return;
	sample->throttled_ns += v2 ? time * 1000 : time;
	sample->has_throttling = true;
}

static void sample_throttling(struct noise_sample *sample)
{
	sample->throttled_ns = 0;
	lws_cgroup_climb("cpu", lws_read_text, add_throttling, sample);
}

void noise_sample_before(struct noise_sample *sample, hwloc_const_bitmap_t cpus)
{
	sample_throttling(sample);
	sample_interrupts(sample, cpus);
	sample_times(sample, cpus);
}

void noise_sample_after(struct noise_sample *sample, hwloc_const_bitmap_t cpus)
{
	sample_times(sample, cpus);
	sample_interrupts(sample, cpus);
	sample_throttling(sample);
}

static uint64_t excess(uint64_t value, uint64_t over)
{
	return value > over ? value - over : 0;
}

static void add(struct tally *run, unsigned int counter, uint64_t value)
{
	struct lwscale_record record = {
		.lock_class = LWSCALE_ALL,
		.mode = LWSCALE_ALL,
		.value = value,
	};

	tally_add(run, &counters[counter], &record);
}

static void tally_times(struct tally *run, const struct noise_sample *before,
			const struct noise_sample *after, unsigned int cpus)
{
	uint64_t all = cpus * (after->wall_ns - before->wall_ns);
	uint64_t idle = excess(after->times.idle_ns, before->times.idle_ns);
	uint64_t busy = excess(after->times.busy_ns, before->times.busy_ns);
	uint64_t stolen =
		excess(after->times.stolen_ns, before->times.stolen_ns);

	/* Busy time is sampled at ticks, so believe it only if it fits. */
	if (busy > excess(all, idle + stolen))
		busy = excess(all, idle + stolen);
	add(run, CPU_NS, all);
	add(run, STOLEN_NS, stolen);
	add(run, OTHERS_NS, excess(busy, after->own_ns - before->own_ns));
}

void noise_tally(struct tally *run, const struct noise_sample *before,
		 const struct noise_sample *after, unsigned int cpus)
{
	const struct cpu_interrupts *from = &before->interrupts;
	const struct cpu_interrupts *to = &after->interrupts;

	if (before->times.known && after->times.known)
		tally_times(run, before, after, cpus);
	if (after->has_throttling)
		add(run, THROTTLED_NS,
		    excess(after->throttled_ns, before->throttled_ns));
	if (from->known && to->known) {
		add(run, INTERRUPTS, excess(to->all, from->all));
		add(run, DEVICE_INTERRUPTS, excess(to->device, from->device));
	}
}
