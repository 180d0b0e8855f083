// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/internal.h"

void sweep_expand(struct sweep *sweep)
{
	double count = 1;

	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++)
		count *= (double)sweep->axes[axis].count;
	if (count > MAX_POINTS)
		die(STATUS_USAGE,
		    "the lists make %.0f points, and a sweep may have %d; shorten them, or split the sweep",
		    count, MAX_POINTS);

	sweep->nr_points = (size_t)count;
	sweep->points = xcalloc(sweep->nr_points, sizeof(*sweep->points));
	for (size_t i = 0; i < sweep->nr_points; i++)
		sweep->points[i].number = i;
}

void sweep_select(struct sweep *sweep, const bool *wanted)
{
	struct point **moved_to =
		xcalloc(sweep->nr_points, sizeof(struct point *));
	struct point *points = sweep->points;
	size_t kept = 0;

	for (size_t i = 0; i < sweep->nr_points; i++) {
		if (!wanted[i])
			continue;
		moved_to[i] = &points[kept++];
		*moved_to[i] = points[i];
	}
	for (size_t i = 0; i < sweep->nr_saturations; i++)
		sweep->saturations[i].is_needed = false;
	for (size_t i = 0; i < kept; i++) {
		if (points[i].baseline)
			points[i].baseline =
				moved_to[points[i].baseline - points];
		if (points[i].saturation)
			points[i].saturation->is_needed = true;
	}
	sweep->nr_points = kept;
	free(moved_to);
}

void point_add_repeat(struct point *point, uint64_t seed, uint64_t *worker_ops,
		      const struct tally *run)
{
	struct repeat repeat = {
		.seed = seed,
		.waits = tally_percentiles_json(run, "wait_histogram"),
		.latency = latency_json(run),
	};

	repeat.worker_ops = worker_ops;
	for (size_t i = 0; i < run->count; i++) {
		const struct figure *figure = &run->figures[i];

		tally_add_figure(&point->tally, figure);
		if (figure->counter->type != LWSCALE_COUNTER_HISTOGRAM ||
		    !strcmp(figure->counter->name, INTERVALS_COUNTER))
			tally_add_figure(&repeat.tally, figure);
	}
	point->repeats = xreallocarray(point->repeats, point->nr_repeats + 1,
				       sizeof(repeat));
	point->repeats[point->nr_repeats++] = repeat;
}

uint64_t point_total(const struct point *point, const char *counter)
{
	uint64_t sum = 0, value;

	for (unsigned int i = 0; i < point->nr_repeats; i++)
		if (tally_value(&point->repeats[i].tally, counter, LWSCALE_ALL,
				LWSCALE_ALL, &value))
			sum += value;
	return sum;
}

double point_worker_ns(const struct point *point, uint32_t workers)
{
	return workers * (double)point_total(point, "elapsed_ns") +
	       (double)point_total(point, "drain_ns");
}

void point_drop_repeats(struct point *point)
{
	for (unsigned int i = 0; i < point->nr_repeats; i++) {
		free(point->repeats[i].worker_ops);
		free(point->repeats[i].events);
		json_decref(point->repeats[i].regions);
		json_decref(point->repeats[i].lines);
		json_decref(point->repeats[i].waits);
		json_decref(point->repeats[i].latency);
		tally_free(&point->repeats[i].tally);
	}
	free(point->repeats);
	point->repeats = NULL;
	point->nr_repeats = 0;
	tally_free(&point->tally);
}

struct point *sweep_any_point(const struct sweep *sweep, size_t index)
{
	if (index < sweep->nr_points)
		return &sweep->points[index];
	index -= sweep->nr_points;
	return index < sweep->nr_saturations ? &sweep->saturations[index] :
					       NULL;
}

size_t sweep_index_of(const struct sweep *sweep, const struct point *point)
{
	if (point->saturates)
		return sweep->nr_points + (point - sweep->saturations);
	return point - sweep->points;
}

void sweep_free(struct sweep *sweep)
{
	struct point *point;

	for (size_t i = 0; (point = sweep_any_point(sweep, i)); i++)
		point_drop_repeats(point);
	free(sweep->saturations);
	free(sweep->points);
	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++) {
		inputs_free(&sweep->axes[axis]);
		free(sweep->axes[axis].values);
	}
	postgres_free(sweep);
	names_free(&sweep->files);
	free(sweep->classes);
	free(sweep->class_params);
	free(sweep->named_locks.values);
	json_decref(sweep->fixed_params);
	events_free(&sweep->events);
	control_close(&sweep->control);
	machine_free(&sweep->machine);
	if (!sweep->borrows_lws)
		lwscale_close(sweep->lws);
}

/* To and fro, so that a machine that drifts favours no point. */
struct point *sweep_point_at(const struct sweep *sweep, unsigned int repeat,
			     size_t position)
{
	return &sweep->points[repeat % 2 ? sweep->nr_points - 1 - position :
					   position];
}

size_t sweep_runs_left(const struct sweep *sweep)
{
	const struct point *point;
	size_t left = 0;

	for (size_t i = 0; (point = sweep_any_point(sweep, i)); i++)
		if (!point->saturates || point->is_needed)
			left += sweep->repeats - point->nr_repeats;
	return left;
}

double sweep_run_seconds(const struct sweep *sweep)
{
	if (!sweep->backend->on_host)
		return 0;
	return (double)(sweep->common.warmup_ns + sweep->common.duration_ns) /
	       1e9;
}

/* Cut to the 53 bits that any reader of JSON keeps exactly. */
uint64_t sweep_seed(const struct sweep *sweep, unsigned int repeat)
{
	uint64_t state = sweep->common.seed + repeat * RANDOM_STEP;

	return random_next(&state) >> 11;
}

static const struct lwscale_describe *nth(const struct lwscale_describe *table,
					  unsigned int index)
{
	for (; table->name[0]; table++)
		if (!index--)
			return table;
	return NULL;
}

/* The counters of the command's own scenario are numbered on from liblwscale's. */
static const struct lwscale_describe *nth_counter(const struct sweep *sweep,
						  unsigned int index)
{
	const struct lwscale_describe *counter;
	unsigned int known = 0;

	if (noise_counter(index))
		return noise_counter(index);
	counter =
		lwscale_get_entry(sweep->lws, LWSCALE_TABLE_COUNTERS, 0, index);
	if (counter || !sweep->backend->own)
		return counter;
	while (lwscale_get_entry(sweep->lws, LWSCALE_TABLE_COUNTERS, 0, known))
		known++;
	return nth(sweep->backend->own->counters, index - known);
}

const struct lwscale_describe *sweep_entry(const struct sweep *sweep,
					   enum lwscale_table table,
					   unsigned int index)
{
	const struct own_scenario *own = sweep->backend->own;

	if (table == LWSCALE_TABLE_COUNTERS)
		return nth_counter(sweep, index);
	if (table == LWSCALE_TABLE_CLASSES && sweep->nr_classes)
		return index < sweep->nr_classes ? &sweep->classes[index] :
						   NULL;
	if (!own)
		return lwscale_get_entry(sweep->lws, table,
					 sweep->scenario->index, index);
	return nth(table == LWSCALE_TABLE_PARAMS ? own->params : own->classes,
		   index);
}

unsigned int sweep_add_class(struct sweep *sweep, const char *name)
{
	struct lwscale_describe entry = { .index = sweep->nr_classes };

	snprintf(entry.name, sizeof(entry.name), "%s", name);
	for (unsigned int i = 0; i < sweep->nr_classes; i++)
		if (!strcmp(sweep->classes[i].name, entry.name))
			return i;
	sweep->classes = xreallocarray(sweep->classes, sweep->nr_classes + 1,
				       sizeof(entry));
	sweep->classes[sweep->nr_classes] = entry;
	return sweep->nr_classes++;
}

bool isolation_has_windows(uint64_t isolation)
{
	return isolation == LWSCALE_ISOLATION_PREEMPT ||
	       isolation == LWSCALE_ISOLATION_IRQ;
}

static void add_arg(const struct sweep *sweep, const struct point *point,
		    unsigned int index, struct point_spec *out)
{
	const struct axis *axis = &sweep->axes[index];
	struct lwscale_arg arg = { axis->param->name,
				   point_value(sweep, point, index) };
	char *name = out->names[out->spec.nr_args];

	if (axis->param->type == LWSCALE_PARAM_RATE)
		arg.value = rate_resolve(sweep, point, index);
	if (axis->inputs)
		arg.value = (uintptr_t)&axis->inputs[arg.value - 1].data;
	if (axis->param->table == LWSCALE_TABLE_CLASSES) {
		snprintf(name, LWSCALE_NAME_LEN, "lock-for-%d",
			 point_trace_class(sweep, point, arg.name));
		arg.name = name;
	}
	out->args[out->spec.nr_args++] = arg;
}

void point_spec(const struct sweep *sweep, const struct point *point,
		struct point_spec *out)
{
	enum placement placement = point_value(sweep, point, AXIS_PLACEMENT);
	struct lwscale_spec *spec = &out->spec;

	*spec = sweep->common;
	spec->size = sizeof(*spec);
	spec->duration_ns <<= point->doublings;
	spec->warmup_ns <<= sweep->auto_warmup ? point->doublings : 0;
	spec->scenario = sweep->scenario->name;
	spec->lock = point_lock(sweep, point)->name;
	spec->workers = point_value(sweep, point, AXIS_WORKERS);
	spec->isolation = point_value(sweep, point, AXIS_ISOLATION);
	if (!isolation_has_windows(spec->isolation))
		spec->window_ns = 0;

	out->cpus = machine_place(&sweep->machine, placement, spec->workers);
	spec->cpus = out->cpus;

	spec->args = out->args;
	for (unsigned int axis = AXIS_PARAMS; axis < sweep->nr_axes; axis++)
		if (point_uses(sweep, point, axis))
			add_arg(sweep, point, axis, out);
}

uint64_t spec_value(const struct lwscale_spec *spec, const char *name,
		    uint64_t fallback)
{
	for (uint32_t i = 0; i < spec->nr_args; i++)
		if (!strcmp(spec->args[i].name, name))
			return spec->args[i].value;
	return fallback;
}
