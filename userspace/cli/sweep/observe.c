// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "userspace/cli/sweep/internal.h"

void observe_plan(struct sweep *sweep, const struct options *options)
{
	struct names events = options_list(options, "events", NULL);
	const char *control = options_get(options, "control", NULL);

	sweep->addresses = options_has(options, "addresses");
	events_plan(&sweep->events, &events, sweep->backend->uses_module,
		    axis_greatest(&sweep->axes[AXIS_WORKERS]));
	names_free(&events);
	if (!control)
		return;
	if (sweep->nr_saturations)
		die(STATUS_USAGE,
		    "--control would also show perf the runs that find the saturation; give --rate in operations a second");
	control_open(&sweep->control, control);
	if (axis_find(&sweep->axes[AXIS_ISOLATION], LWSCALE_ISOLATION_IRQ) >= 0)
		notice("under irq, sampling needs an NMI-driven event, such as cycles");
}

/* An address is a string, since few readers of JSON keep 64 bits. */
static json_t *region_json(const struct lwscale_region *region)
{
	json_t *json = json_object();

	put(json, "name", json_string(region->name));
	put(json, "address",
	    json_sprintf("0x%" PRIx64, (uint64_t)region->address));
	put(json, "bytes", json_count(region->bytes));
	put(json, "stride",
	    region->stride ? json_count(region->stride) : json_null());
	return json;
}

static int list_regions(struct observer *observer)
{
	struct lwscale_region region;
	unsigned int index = 0;
	int err;

	json_decref(observer->regions);
	observer->regions = must(json_array());
	while (!(err = lwscale_get_region(observer->sweep->lws, index++,
					  &region, sizeof(region))))
		append(observer->regions, region_json(&region));
	if (err == -ENOENT)
		return 0;
	observer->error = xasprintf("--addresses: %s", lwscale_error());
	return err;
}

static int tell_perf(struct observer *observer, const char *command)
{
	observer->error = control_send(&observer->sweep->control, command);
	return observer->error ? -EIO : 0;
}

static int measure_begin(void *context)
{
	struct observer *observer = context;
	int err;

	/* From a run that is being redone. */
	free(observer->error);
	observer->error = NULL;

	err = observer->sweep->addresses ? list_regions(observer) : 0;
	if (err)
		return err;
	noise_sample_before(&observer->before, observer->cpus);
	return tell_perf(observer, "enable");
}

static int measure_end(void *context)
{
	struct observer *observer = context;
	int err = tell_perf(observer, "disable");

	noise_sample_after(&observer->after, observer->cpus);
	return err;
}

static int worker_begin(void *context, uint32_t worker)
{
	struct observer *observer = context;
	const struct events *events = &observer->sweep->events;

	events_start(events, &observer->counters[worker * events->count]);
	return 0;
}

static int worker_end(void *context, uint32_t worker)
{
	struct observer *observer = context;
	const struct events *events = &observer->sweep->events;

	events_stop(events, &observer->counters[worker * events->count]);
	return 0;
}

static void tick(void *context)
{
	struct observer *observer = context;

	progress_draw(observer->progress);
}

void observer_init(struct observer *observer, struct sweep *sweep,
		   struct lwscale_spec *spec, struct progress *progress)
{
	*observer = (struct observer){
		.sweep = sweep,
		.progress = progress,
		.workers = spec->workers,
		.cpus = must(hwloc_bitmap_alloc()),
		.counters = xcalloc(spec->workers * sweep->events.count,
				    sizeof(struct event_counter)),
	};
	for (uint32_t i = 0; i < spec->workers; i++)
		hwloc_bitmap_set(observer->cpus, spec->cpus[i]);

	spec->context = observer;
	spec->tick = progress->visible ? tick : NULL;
	/* What the host does meanwhile is nothing to a model. */
	if (!sweep->backend->on_host)
		return;
	/* perf can be switched on only while the workers are outside the back end. */
	if (!sweep->events.count && !sweep->control.open)
		spec->flags |= LWSCALE_RUN_CONTINUOUS;
	spec->measure_begin = measure_begin;
	spec->measure_end = measure_end;
	spec->worker_begin = worker_begin;
	spec->worker_end = worker_end;
}

void observer_free(struct observer *observer)
{
	hwloc_bitmap_free(observer->cpus);
	free(observer->counters);
	json_decref(observer->regions);
	free(observer->error);
}

void observer_tally(const struct observer *observer, struct tally *run)
{
	if (!observer->sweep->backend->on_host)
		return;
	noise_tally(run, &observer->before, &observer->after,
		    hwloc_bitmap_weight(observer->cpus));
}

static void print_region(const json_t *region)
{
	json_int_t stride = json_integer_value(lookup(region, "stride"));

	notice("  %s %s, %lld bytes%s", text_at(region, "address"),
	       text_at(region, "name"),
	       json_integer_value(lookup(region, "bytes")),
	       stride ? text_printf(", a lock every %lld", stride).s : "");
}

void observer_report(const struct observer *observer, struct repeat *repeat,
		     const char *label)
{
	json_t *region;
	size_t i;

	repeat->events = events_total(&observer->sweep->events,
				      observer->counters, observer->workers);
	repeat->regions = json_incref(observer->regions);
	if (repeat->regions)
		notice("addresses in run %zu (at %s):",
		       observer->progress->done + 1, label);
	json_array_foreach(repeat->regions, i, region)
		print_region(region);
}
