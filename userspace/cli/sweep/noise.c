// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>

#include "userspace/cli/sweep/internal.h"

/* A bit for each cause that applies. */
static unsigned int find_causes(const struct noise *noise)
{
	double tolerated_ns = 0.05 * noise->cpu_ns + noise->resolution_ns;
	const bool found[NR_CAUSES] = {
		[CAUSE_LOAD] = noise->others_ns > tolerated_ns,
		[CAUSE_STEAL] = noise->stolen_ns > tolerated_ns,
		[CAUSE_INTERRUPTS] =
			noise->device_interrupts >
			10000 * (noise->cpu_ns + noise->resolution_ns) / 1e9,
		[CAUSE_WINDOWS] =
			noise->windows_missed >
			0.1 * (noise->windows + noise->windows_missed),
		/* Workers that share a CPU start and end in turn. */
		[CAUSE_OVERLAP] = !noise->oversubscribed &&
				  (noise->overlap_ns < 0.9 * noise->elapsed_ns),
		[CAUSE_DRAIN] = noise->elapsed_ns > 1.5 * noise->duration_ns,
		[CAUSE_SLEEP] = noise->slow_wakeups > 0,
		[CAUSE_THROTTLED] = noise->throttled_ns > 0.05 * noise->cpu_ns,
		[CAUSE_UNSETTLED] = noise->unsettled,
	};
	unsigned int bits = 0;

	for (size_t i = 0; i < NR_CAUSES; i++)
		bits |= (unsigned int)found[i] << i;
	return bits;
}

json_t *noise_causes(const struct noise *noise)
{
	unsigned int found = find_causes(noise);
	json_t *names = json_array();

	for (size_t i = 0; i < NR_CAUSES; i++)
		if (found & 1U << i)
			append(names, json_string(cause_name(i)));
	return names;
}

static double sum(const struct repeat *repeats, unsigned int count,
		  const char *counter)
{
	uint64_t total = 0, value;

	for (unsigned int i = 0; i < count; i++) {
		if (!tally_value(&repeats[i].tally, counter, LWSCALE_ALL,
				 LWSCALE_ALL, &value))
			return NAN;
		total += value;
	}
	return (double)total;
}

static struct noise gather(const struct sweep *sweep,
			   const struct lwscale_spec *spec,
			   const struct repeat *repeats, unsigned int count)
{
	double cpus = fmin(spec->workers, sweep->machine.nr_cpus);
	struct noise noise = {
		.oversubscribed = spec->workers > cpus,
		.throttled_ns = NAN,
		.duration_ns = sweep->backend->outlasts_duration ?
				       NAN :
				       (double)spec->duration_ns * count,
		.elapsed_ns = sum(repeats, count, "elapsed_ns"),
		.overlap_ns = sum(repeats, count, "overlap_ns"),
		.preemptions = sum(repeats, count, "preemptions"),
		.windows = sum(repeats, count, "windows"),
		.windows_missed = sum(repeats, count, "windows_missed"),
		.unsettled = !sweep->backend->outlasts_duration &&
			     settling_of(sweep, spec, repeats, count) ==
				     UNSETTLED,
	};

	if (!sweep->backend->on_host) {
		noise.cpu_ns = NAN;
		noise.others_ns = NAN;
		noise.stolen_ns = NAN;
		noise.interrupts = NAN;
		noise.device_interrupts = NAN;
		return noise;
	}
	/* /proc would tell of the gaps between windows, which do no harm. */
	if (isolation_has_windows(spec->isolation)) {
		noise.cpu_ns = cpus * noise.elapsed_ns;
		noise.others_ns = NAN;
		noise.stolen_ns = sum(repeats, count, "stolen_ns");
		noise.interrupts = sum(repeats, count, "interrupts");
		noise.device_interrupts = NAN;
		return noise;
	}
	noise.cpu_ns = sum(repeats, count, "proc_cpu_ns");
	noise.throttled_ns = sum(repeats, count, "proc_throttled_ns");
	noise.others_ns = sum(repeats, count, "proc_others_ns");
	noise.stolen_ns = sum(repeats, count, "proc_stolen_ns");
	noise.resolution_ns = cpus * count * (double)cpu_tick_ns();
	noise.interrupts = sum(repeats, count, "proc_interrupts");
	noise.device_interrupts = sum(repeats, count, "proc_device_interrupts");
	if (!environment_guest())
		return noise;
	/*
	 * A guest's /proc knows nothing of its host. But each worker tells what
	 * its CPU lost, unless it slept.
	 */
	noise.slow_wakeups = sum(repeats, count, "voluntary_switches");
	noise.interrupts = NAN;
	noise.device_interrupts = NAN;
	noise.stolen_ns =
		noise.slow_wakeups > 0 ?
			NAN :
			sum(repeats, count, "stolen_ns") * cpus / spec->workers;
	return noise;
}

bool noise_may_pass(const struct sweep *sweep, const struct lwscale_spec *spec,
		    const struct repeat *repeat)
{
	const unsigned int passing = 1U << CAUSE_LOAD | 1U << CAUSE_STEAL |
				     1U << CAUSE_INTERRUPTS |
				     1U << CAUSE_WINDOWS | 1U << CAUSE_OVERLAP;
	struct noise noise = gather(sweep, spec, repeat, 1);
	unsigned int found = find_causes(&noise) & ~(1U << CAUSE_UNSETTLED);

	return found && !(found & ~passing);
}

static json_t *count_json(double count)
{
	return isnan(count) ? json_null() : json_count((uint64_t)count);
}

/* Ticks can make a part come out greater than its whole. */
static json_t *share_json(double part, double whole)
{
	return json_measure(part > whole ? 1 : part / whole);
}

void noise_put(json_t *json, const struct sweep *sweep,
	       const struct lwscale_spec *spec, const struct repeat *repeats,
	       unsigned int count)
{
	struct noise noise = gather(sweep, spec, repeats, count);
	json_t *figures = json_object();

	put(figures, "preemptions", count_json(noise.preemptions));
	put(figures, "interrupts", count_json(noise.interrupts));
	put(figures, "device_interrupts", count_json(noise.device_interrupts));
	put(figures, "stolen_ns", count_json(noise.stolen_ns));
	put(figures, "stolen_share", share_json(noise.stolen_ns, noise.cpu_ns));
	put(figures, "load_ns", count_json(noise.others_ns));
	put(figures, "load_share", share_json(noise.others_ns, noise.cpu_ns));
	put(figures, "throttled_ns", count_json(noise.throttled_ns));
	put(figures, "windows_missed", count_json(noise.windows_missed));
	put(figures, "overlap_share",
	    share_json(noise.overlap_ns, noise.elapsed_ns));
	put(json, "noise", figures);
	put(json, "disturbed", noise_causes(&noise));
}
