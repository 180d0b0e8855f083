// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * What one pgbench client's backend counts. As in the engine, the transactions
 * that count are those that begin in measured time, and each counts whole. Its
 * elapsed time is theirs, so that even a few long ones give the true rate.
 */
#include "userspace/postgres/layer.h"

#include "engine/records.h"

static struct lock_stats (*stats)[NR_MODES];
static u64 warmup_ns, duration_ns, drain_ns;
static u64 warmup_ops;
static u64 first_began, last_ended;
static u64 ops_by_interval[NR_INTERVALS];
/* That of the transaction in progress; NULL unless it counts. */
static u64 *interval;
static struct host_thread switches;

void tally_init(const struct lwscale_create *request)
{
	warmup_ns = request->warmup_ns;
	duration_ns = request->duration_ns;
	/* Most of it is never touched. */
	stats = calloc(LWLOCK_CLASSES, sizeof(*stats));
	if (!stats)
		elog(FATAL, "lwscale: out of memory");
	clock_cost();
}

static void start_counting(void)
{
	layer.stats = stats;
	layer.last_class = LWLOCK_CLASSES - 1;
	host_enter(&switches);
	if (warmup_ns)
		recorder_expect((u64)((double)warmup_ops * (double)duration_ns /
				      (double)warmup_ns));
}

static void stop_counting(void)
{
	recorder_stop();
	layer_stop_counting();
	host_leave(&switches);
	interval = NULL;
}

void tally_transaction(u64 from)
{
	u64 now = host_clock();

	if (interval) {
		recorder_end_transaction();
		++*interval;
		last_ended = now;
	}
	if (from && now - from < duration_ns) {
		if (!interval) {
			first_began = now;
			start_counting();
		}
		interval = &ops_by_interval[(now - from) /
					    interval_ns(duration_ns)];
		observer_start(true, recorder_begin_transaction());
	} else if (interval) {
		drain_ns = now - from - duration_ns;
		stop_counting();
	} else if (from) {
		warmup_ops++;
	}
}

static bool was_used(const struct lock_stats *by_mode)
{
	for (int mode = 0; mode < NR_MODES; mode++)
		if (by_mode[mode].count[COUNT_ACQUIRED] ||
		    by_mode[mode].count[COUNT_CONTENDED])
			return true;
	return false;
}

void tally_results(struct lwscale_results *results)
{
	u64 width = interval_ns(duration_ns), ops = 0;
	struct recorder out;

	if (interval)
		stop_counting();
	recorder_start(&out, results, SERVER_MAX_CLIENTS);
	for (u32 i = 0; i < NR_INTERVALS; i++) {
		record_bucket(&out, COUNT_OPS_BY_INTERVAL, ops_by_interval[i],
			      i * width, (i + 1) * width - 1);
		ops += ops_by_interval[i];
	}
	record_value(&out, COUNT_OPS, ops);
	record_value(&out, COUNT_ELAPSED_NS,
		     ops ? last_ended - first_began : duration_ns);
	record_value(&out, COUNT_DRAIN_NS, drain_ns);
	record_value(&out, COUNT_PREEMPTIONS, switches.preemptions);
	record_value(&out, COUNT_VOLUNTARY_SWITCHES,
		     switches.voluntary_switches);
	record_value(&out, COUNT_CPU_NS, switches.cpu_ns);
	for (u32 i = 0; i < LWLOCK_CLASSES; i++)
		if (was_used(stats[i]))
			record_class(&out, i, &server_kind, stats[i]);
}
