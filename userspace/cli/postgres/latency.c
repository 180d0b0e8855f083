// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/error.h"

#define LOG_PREFIX "latency"
/* Beyond so many lines, which are about 100 MB, pgbench logs a random sample. */
#define MOST_LINES 2e6
#define MOST_PER_THREAD_SECOND 1e5
/* Of its own scripts without a rate, so that logging does not slow them. */
#define SAMPLE_WITHOUT_RATE 0.1
#define BACKLOG_STEPS 256

/* The fields of a line. */
enum {
	CLIENT,
	TRANSACTION,
	LATENCY_US,
	SCRIPT,
	ENDED_S,
	ENDED_US,
	LAG_US,
	NR_FIELDS
};

/* Times are in nanoseconds of the wall clock, which pgbench logs. */
struct reading {
	int64_t from, end;
	double logged_per_ns; /* by one thread, if it keeps up */
	struct histogram latencies;
	uint64_t backlog;
};

static double logged_share(const struct server_run *run, uint32_t threads)
{
	double seconds =
		(double)(run->spec->warmup_ns + run->spec->duration_ns) / 1e9;
	double rate = MOST_PER_THREAD_SECOND * threads;

	if (run->rate)
		rate = fmin(rate, (double)run->rate);
	return fmin(MOST_LINES / (rate * seconds),
		    run->rate || run->script ? 1 : SAMPLE_WITHOUT_RATE);
}

void latency_add_options(struct names *words, const struct cluster *cluster,
			 const struct server_run *run, uint32_t threads)
{
	if (run->rate)
		names_addf(words, "--rate=%.0f", (double)run->rate);
	names_add(words, "--log");
	names_addf(words, "--log-prefix=%s/" LOG_PREFIX, cluster->directory);
	names_addf(words, "--sampling-rate=%.9f", logged_share(run, threads));
}

/* False for a pass that failed, which has a word where its latency would be. */
static bool parse_line(const char *line, int64_t fields[NR_FIELDS])
{
	char *end;

	for (int i = 0; i < NR_FIELDS; i++, line = end) {
		fields[i] = strtoll(line, &end, 10);
		if (end == line && i < LAG_US)
			return false;
	}
	return fields[LATENCY_US] >= 0;
}

/* What fell due after @last_due was never begun. It has waited at least until the end. */
static void add_backlog(struct reading *reading, int64_t last_due)
{
	int64_t span = reading->end - last_due;
	uint64_t left = (uint64_t)((double)span * reading->logged_per_ns);

	reading->backlog += left;
	for (int64_t steps = (int64_t)fmin((double)left, BACKLOG_STEPS); steps;
	     steps--) {
		span -= span / (steps + 1);
		histogram_add_time(&reading->latencies, span, left / steps);
		left -= left / steps;
	}
}

/* Each thread of pgbench has a log, and a schedule that its clients share. */
static void read_log(struct reading *reading, FILE *file)
{
	int64_t fields[NR_FIELDS], last_due = 0, last_lag = 0, last_ended = 0;
	char line[256];

	while (fgets(line, sizeof(line), file)) {
		int64_t ended, due, began;

		if (!parse_line(line, fields))
			continue;
		ended = (fields[ENDED_S] * 1000000 + fields[ENDED_US]) * 1000;
		due = ended - fields[LATENCY_US] * 1000;
		began = due + fields[LAG_US] * 1000;
		last_ended = ended;
		if (due > last_due) {
			last_due = due;
			last_lag = began - due;
		}
		if (began < reading->from || due >= reading->end)
			continue;
		histogram_add_time(&reading->latencies, ended - due, 1);
		reading->backlog += began >= reading->end;
	}
	/* Unless the thread was idle at the end. A sample may show that only by its lag. */
	if (last_due && last_due < reading->end &&
	    last_ended + last_lag >= reading->end)
		add_backlog(reading, last_due);
}

static int64_t on_wall_clock(uint64_t monotonic)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (int64_t)(now.tv_sec * NS_PER_SEC + now.tv_nsec -
			 (monotonic_ns() - monotonic));
}

static int read_and_remove(struct reading *reading, DIR *directory,
			   const char *name)
{
	int fd = openat(dirfd(directory), name, O_RDONLY | O_CLOEXEC);
	FILE *file;

	if (fd < 0)
		return lws_fail_errno(-errno, "read pgbench's log");
	unlinkat(dirfd(directory), name, 0);
	file = must(fdopen(fd, "r"));
	read_log(reading, file);
	fclose(file);
	return 0;
}

int latency_read_logs(const struct cluster *cluster, struct server_run *run,
		      uint32_t threads, uint64_t from, int err)
{
	double share = logged_share(run, threads);
	struct reading reading = {
		.from = on_wall_clock(from),
		.logged_per_ns = (double)run->rate * share / threads / 1e9,
	};
	DIR *directory = opendir(cluster->directory);
	struct bucket backlog = {};
	const struct dirent *entry;

	if (!directory)
		return err ?: lws_fail_errno(-errno, "find pgbench's log");
	reading.end = reading.from + (int64_t)run->spec->duration_ns;
	while ((entry = readdir(directory))) {
		if (strncmp(entry->d_name, LOG_PREFIX, strlen(LOG_PREFIX)) != 0)
			continue;
		if (err)
			unlinkat(dirfd(directory), entry->d_name, 0);
		else
			err = read_and_remove(&reading, directory,
					      entry->d_name);
	}
	closedir(directory);
	for (size_t i = 0; i < reading.latencies.nr_buckets; i++)
		reports_add(run, "latency_histogram",
			    reading.latencies.buckets[i]);
	backlog.count = llround((double)reading.backlog / share);
	if (run->rate)
		reports_add(run, "backlog", backlog);
	histogram_free(&reading.latencies);
	return err;
}
