// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/common/error.h"
#include "userspace/common/text.h"

static uint16_t find_class(struct names *classes,
			   const struct server_class *entry)
{
	char *name = must(strndup(entry->name, sizeof(entry->name) - 1)),
	     *clean = clean_text(name, CLEAN_WHOLE);
	int index;

	names_add_once(classes, clean);
	index = names_find(classes, clean);
	free(clean);
	free(name);
	return index;
}

static void add_records(struct server_run *run, uint32_t worker,
			const struct client_report *report)
{
	const struct lwscale_record *records =
		(const struct lwscale_record *)(report + 1);

	run->records = xreallocarray(run->records,
				     run->nr_records + report->nr_records,
				     sizeof(*records));
	for (uint32_t i = 0; i < report->nr_records; i++) {
		struct lwscale_record record = records[i];

		record.worker = worker;
		if (run->script_name && record.lock_class != LWSCALE_ALL)
			record.lock_class =
				find_class(&run->classes,
					   &report->classes[record.lock_class %
							    SERVER_CLASSES]);
		if (lwscale_get_entry(run->catalog, LWSCALE_TABLE_COUNTERS, 0,
				      record.counter))
			run->records[run->nr_records++] = record;
	}
	if (run->sample)
		recording_add_client(&run->recording, report,
				     (const struct recorded_step
					      *)(records + report->nr_records));
}

static bool is_whole(const struct client_report *report, size_t size)
{
	return report && size >= sizeof(*report) &&
	       size == sizeof(*report) +
			       (uint64_t)report->nr_records *
				       sizeof(struct lwscale_record) +
			       (uint64_t)report->nr_steps *
				       sizeof(struct recorded_step);
}

static unsigned int counter_index(const struct server_run *run,
				  const char *name)
{
	return lwscale_find_entry(run->catalog, LWSCALE_TABLE_COUNTERS, 0, name)
		->index;
}

void reports_add(struct server_run *run, const char *counter,
		 struct bucket bucket)
{
	run->records = xreallocarray(run->records, run->nr_records + 1,
				     sizeof(*run->records));
	run->records[run->nr_records++] = (struct lwscale_record){
		.lock_class = LWSCALE_ALL,
		.mode = LWSCALE_ALL,
		.counter = counter_index(run, counter),
		.value = bucket.count,
		.low = bucket.low,
		.high = bucket.high,
	};
}

/* An operation is one pass through the script, which may take several transactions. */
static void scale_ops(struct server_run *run, double factor)
{
	unsigned int ops = counter_index(run, "ops"),
		     intervals = counter_index(run, "ops_by_interval");

	for (size_t i = 0; i < run->nr_records; i++)
		if (run->records[i].counter == ops ||
		    run->records[i].counter == intervals)
			run->records[i].value =
				llround((double)run->records[i].value * factor);
}

static uint64_t total_of(const struct server_run *run, const char *counter)
{
	unsigned int index = counter_index(run, counter);
	uint64_t total = 0;

	for (size_t i = 0; i < run->nr_records; i++)
		if (run->records[i].counter == index)
			total += run->records[i].value;
	return total;
}

/* Each client reports the time that its own transactions took. The run's is their mean. */
static void average_elapsed(struct server_run *run)
{
	uint64_t mean = total_of(run, "elapsed_ns") / run->spec->workers;
	unsigned int elapsed = counter_index(run, "elapsed_ns");

	for (size_t i = 0; i < run->nr_records; i++)
		if (run->records[i].counter == elapsed)
			run->records[i].value = mean;
}

int reports_read(struct server_run *run, const char *control,
		 uint64_t transactions)
{
	uint64_t served = 0;

	for (uint32_t worker = 0; worker < run->spec->workers; worker++) {
		char *path = xasprintf("%s.%u", control, worker);
		size_t size = 0;
		struct client_report *report =
			(struct client_report *)lws_read_file(path, SIZE_MAX,
							      &size);
		bool whole = is_whole(report, size);

		if (whole) {
			served += report->transactions;
			add_records(run, worker, report);
		}
		unlink(path);
		free(report);
		free(path);
		if (!whole)
			return lws_fail(
				-EIO,
				"the backend of client %u left no whole report; is the disk of TMPDIR full?",
				worker);
	}
	if (!served || !transactions)
		return lws_fail(-EINVAL,
				"%s finished no transaction in the server",
				run->script_name ?: "micro");
	if (!run->script_name)
		return 0;
	scale_ops(run, (double)transactions / (double)served);
	average_elapsed(run);
	if (total_of(run, "ops") < run->spec->workers)
		return lws_fail(
			-EINVAL,
			"%s is too slow for this run: its clients made less than one pass each; lengthen --duration",
			run->script_name);
	return 0;
}
