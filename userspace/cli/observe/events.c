// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "userspace/cli/observe/observe.h"

#define SPARE_DESCRIPTORS 32
#define OUR_TRACEPOINTS "lwscale:"

/* Disabled, and for the calling thread. */
static int open_event(const struct event *event)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event->type,
		.config = event->config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		.exclude_kernel = event->user_only,
		.exclude_hv = event->user_only,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

static const char *explain(int error)
{
	switch (error) {
	case EACCES:
	case EPERM:
		return "not permitted; it needs CAP_PERFMON, or a lower kernel.perf_event_paranoid";
	case ENOENT:
	case ENODEV:
	case EINVAL:
	case EOPNOTSUPP:
		return "this machine has no counter for it";
	case ENOSYS:
		return "this kernel has no perf events";
	case EMFILE:
		return "the descriptors ran out; raise ulimit -n";
	default:
		return strerror(error);
	}
}

/* Counted in user mode alone, these would be a false 0. */
static bool happens_in_kernel(const struct event *event)
{
	return event->type == PERF_TYPE_TRACEPOINT ||
	       (event->type == PERF_TYPE_SOFTWARE &&
		(event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		 event->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

/*
 * The probe stays open: the kernel patches its own code for the first user of
 * an event and after the last, which must not happen around every run.
 */
static void probe(struct event *event, bool in_kernel)
{
	if (!in_kernel &&
	    !strncmp(event->name, OUR_TRACEPOINTS, strlen(OUR_TRACEPOINTS))) {
		free(event->unavailable);
		event->unavailable = must(strdup(
			"only the kernel back end has these tracepoints"));
	}
	if (event->unavailable)
		return;
	event->probe_fd = open_event(event);
	if (event->probe_fd < 0 && errno == EACCES && !in_kernel &&
	    !happens_in_kernel(event)) {
		event->user_only = true;
		event->probe_fd = open_event(event);
	}
	if (event->probe_fd < 0)
		event->unavailable = must(strdup(explain(errno)));
}

static void reserve_descriptors(size_t events, uint64_t workers)
{
	uint64_t needed = events * (workers + 1) + SPARE_DESCRIPTORS;
	struct rlimit limit;

	if (!events || getrlimit(RLIMIT_NOFILE, &limit))
		return;
	if (needed > limit.rlim_max)
		die(STATUS_USAGE,
		    "--events needs %" PRIu64 " descriptors for %" PRIu64
		    " workers, and the limit is %" PRIu64
		    "; raise ulimit -n, or use fewer events or workers",
		    needed, workers, (uint64_t)limit.rlim_max);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

void events_plan(struct events *events, const struct names *names,
		 bool in_kernel, uint64_t workers)
{
	events->list = xcalloc(names->count, sizeof(*events->list));
	for (size_t i = 0; i < names->count; i++)
		if (names_find(names, names->words[i]) == (int)i)
			events->list[events->count++] =
				event_named(names->words[i]);
	reserve_descriptors(events->count, workers);

	for (size_t i = 0; i < events->count; i++) {
		struct event *event = &events->list[i];

		probe(event, in_kernel);
		if (event->unavailable)
			notice("event %s is unavailable: %s", event->name,
			       event->unavailable);
		else if (event->user_only)
			notice("event %s is counted in user mode only; the rest needs root",
			       event->name);
	}
}

void events_free(struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->list[i].probe_fd >= 0)
			close(events->list[i].probe_fd);
		free(events->list[i].name);
		free(events->list[i].unavailable);
	}
	free(events->list);
	*events = (struct events){};
}

void events_start(const struct events *events, struct event_counter *counters)
{
	for (size_t i = 0; i < events->count; i++) {
		counters[i] = (struct event_counter){ .fd = -1 };
		if (events->list[i].unavailable)
			continue;
		counters[i].fd = open_event(&events->list[i]);
		if (counters[i].fd < 0)
			counters[i].error = errno;
	}
	/* Only now, so that none counts the opening of the others. */
	for (size_t i = 0; i < events->count; i++)
		if (counters[i].fd >= 0 &&
		    ioctl(counters[i].fd, PERF_EVENT_IOC_ENABLE, 0))
			counters[i].error = errno;
}

void events_stop(const struct events *events, struct event_counter *counters)
{
	for (size_t i = 0; i < events->count; i++) {
		struct event_reading *reading = &counters[i].reading;

		if (counters[i].fd >= 0 &&
		    read(counters[i].fd, reading, sizeof(*reading)) !=
			    sizeof(*reading))
			counters[i].error = EIO;
	}
	for (size_t i = 0; i < events->count; i++)
		if (counters[i].fd >= 0)
			close(counters[i].fd);
}

void event_total_merge(struct event_total *total,
		       const struct event_total *part)
{
	total->count += part->count;
	total->enabled_ns += part->enabled_ns;
	total->running_ns += part->running_ns;
	if (!total->missing)
		total->missing = part->missing;
}

void event_total_add(struct event_total *total, struct event_reading reading)
{
	struct event_total part = {
		.count = (double)reading.value,
		.enabled_ns = (double)reading.enabled_ns,
		.running_ns = (double)reading.running_ns,
	};

	if (reading.running_ns)
		part.count *= part.enabled_ns / part.running_ns;
	else
		part.missing =
			"never scheduled on some worker; count fewer events, or run longer";
	event_total_merge(total, &part);
}

struct event_total *events_total(const struct events *events,
				 const struct event_counter *counters,
				 uint32_t workers)
{
	struct event_total *totals = xcalloc(events->count, sizeof(*totals));

	for (size_t i = 0; i < events->count; i++) {
		totals[i].missing = events->list[i].unavailable;
		for (size_t w = 0; w < workers; w++) {
			const struct event_counter *counter =
				&counters[w * events->count + i];

			if (counter->error)
				totals[i].missing = explain(counter->error);
			else
				event_total_add(&totals[i], counter->reading);
		}
	}
	return totals;
}

static json_t *total_json(const struct event *event,
			  const struct event_total *total, uint64_t ops)
{
	json_t *json = json_object();

	put(json, "count", json_count((uint64_t)(total->count + 0.5)));
	put(json, "per_op", json_measure(total->count / (double)ops));
	put(json, "running_share",
	    json_measure(total->running_ns / total->enabled_ns));
	put(json, "user_only", json_boolean(event->user_only));
	return json;
}

void events_put(json_t *json, const struct events *events,
		const struct event_total *totals, uint64_t ops)
{
	json_t *counted = json_object(), *reasons = json_object();

	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->list[i];

		if (totals[i].missing) {
			put(counted, event->name, json_null());
			put(reasons, event->name,
			    json_string(totals[i].missing));
		} else {
			put(counted, event->name,
			    total_json(event, &totals[i], ops));
		}
	}
	put(json, "events", counted);
	put(json, "events_unavailable", reasons);
}
