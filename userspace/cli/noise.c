// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <string.h>

#include "userspace/cli/cpu_usage.h"
#include "userspace/cli/environment.h"
#include "userspace/cli/json.h"
#include "userspace/cli/noise.h"
#include "userspace/cli/settling.h"

enum {
	LOAD,
	STEAL,
	INTERRUPTS,
	WINDOWS,
	OVERLAP,
	DRAIN,
	SLEEP,
	THROTTLED,
	UNSETTLED_RUN,
	NR_CAUSES
};

static const struct {
	const char *name;
	const char *text;
} causes[NR_CAUSES] = {
	[LOAD] = { "load", "other processes had over 5% of the CPUs in use" },
	[STEAL] = { "steal",
		    "over 5% of the time was stolen, by a hypervisor or a host" },
	[INTERRUPTS] = { "interrupts",
			 "devices raised over 10,000 interrupts a second for each CPU" },
	[WINDOWS] = { "windows", "over 10% of the windows were abandoned" },
	[OVERLAP] = { "overlap",
		      "all workers ran together for under 90% of the time" },
	[DRAIN] = { "drain",
		    "the run took over 1.5 times its duration to finish; raise --duration" },
	[SLEEP] = { "sleep",
		    "workers slept, and User-mode Linux wakes them too slowly for a measurement" },
	[THROTTLED] = { "throttled",
			"a cgroup's CPU quota held the workers back for over 5% of the time" },
	[UNSETTLED_RUN] = { "unsettled",
			    "the runs had not reached a steady state; raise --duration" },
};

/* A bit for each cause that applies. */
static unsigned int find_causes(const struct noise *noise)
{
	double tolerated_ns = 0.05 * noise->cpu_ns + noise->resolution_ns;
	const bool found[NR_CAUSES] = {
		[LOAD] = noise->others_ns > tolerated_ns,
		[STEAL] = noise->stolen_ns > tolerated_ns,
		[INTERRUPTS] =
			noise->device_interrupts >
			10000 * (noise->cpu_ns + noise->resolution_ns) / 1e9,
		[WINDOWS] = noise->windows_missed >
			    0.1 * (noise->windows + noise->windows_missed),
		/* Workers that share a CPU start and end in turn. */
		[OVERLAP] = !noise->oversubscribed &&
			    (noise->overlap_ns < 0.9 * noise->elapsed_ns),
		[DRAIN] = noise->elapsed_ns > 1.5 * noise->duration_ns,
		[SLEEP] = noise->slow_wakeups > 0,
		[THROTTLED] = noise->throttled_ns > 0.05 * noise->cpu_ns,
		[UNSETTLED_RUN] = noise->unsettled,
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
			append(names, json_string(causes[i].name));
	return names;
}

const char *noise_explain(const char *cause)
{
	for (size_t i = 0; i < NR_CAUSES; i++)
		if (!strcmp(cause, causes[i].name))
			return causes[i].text;
	return NULL;
}

void noise_print_marks(FILE *file, const struct names *marks)
{
	for (size_t i = 0; i < marks->count; i++)
		if (noise_explain(marks->words[i]))
			fprintf(file, "Marked %s: %s.\n", marks->words[i],
				noise_explain(marks->words[i]));
}

void noise_add_causes(struct names *names, const json_t *point)
{
	json_t *disturbed = lookup(point, "disturbed"), *cause;
	size_t i;

	json_array_foreach(disturbed, i, cause)
		if (json_is_string(cause))
			names_add_once(names, json_string_value(cause));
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
		/* A driver may go on for longer by design. */
		.duration_ns =
			sweep->driver ? NAN : (double)spec->duration_ns * count,
		.elapsed_ns = sum(repeats, count, "elapsed_ns"),
		.overlap_ns = sum(repeats, count, "overlap_ns"),
		.preemptions = sum(repeats, count, "preemptions"),
		.windows = sum(repeats, count, "windows"),
		.windows_missed = sum(repeats, count, "windows_missed"),
		.unsettled = !sweep->driver && settling_of(sweep, spec, repeats,
							   count) == UNSETTLED,
	};

	if (sweep->machine.model) {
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
	const unsigned int passing = 1U << LOAD | 1U << STEAL |
				     1U << INTERRUPTS | 1U << WINDOWS |
				     1U << OVERLAP;
	struct noise noise = gather(sweep, spec, repeat, 1);
	unsigned int found = find_causes(&noise) & ~(1U << UNSETTLED_RUN);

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
