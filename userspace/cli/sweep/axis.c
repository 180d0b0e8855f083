// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/sweep/sweep.h"

#define MILLION 1000000ULL

int axis_find(const struct axis *axis, uint64_t value)
{
	for (size_t i = 0; i < axis->count; i++)
		if (axis->values[i] == value)
			return (int)i;
	return -1;
}

void axis_add(struct axis *axis, uint64_t value)
{
	if (axis_find(axis, value) >= 0)
		return;
	axis->values =
		xreallocarray(axis->values, axis->count + 1, sizeof(value));
	axis->values[axis->count++] = value;
}

uint64_t axis_greatest(const struct axis *axis)
{
	uint64_t most = 0;

	for (size_t i = 0; i < axis->count; i++)
		if (axis->values[i] > most)
			most = axis->values[i];
	return most;
}

char *axis_choose(const struct sweep *sweep, const char *name, uint64_t *axis)
{
	struct names names = {};
	char *error;

	for (unsigned int i = 0; i < sweep->nr_axes; i++)
		names_add(&names, sweep->axes[i].param->name);
	error = names_choose(&names, "setting", name, axis);
	names_free(&names);
	return error;
}

/* One that the axis lacks gets a value that it lacks too. */
static uint64_t find_input(const struct axis *axis, const char *name)
{
	for (size_t i = 0; axis->inputs && i < axis->count; i++)
		if (!strcmp(axis->inputs[i].name, name))
			return i + 1;
	return UINT64_MAX;
}

/* From "8", or from "0.5x" for so many times the CPUs, rounded up. */
static char *parse_workers(const struct sweep *sweep, const char *text,
			   uint64_t *count)
{
	uint32_t most = lwscale_get_info(sweep->lws)->max_workers;
	size_t length = strlen(text);
	uint64_t factor = 0;

	if (length > 2 && strchr(text + 1, '-'))
		return xasprintf(
			"--workers '%s': write a range with two dots, as in 1..96",
			text);
	if (!length || tolower((unsigned char)text[length - 1]) != 'x')
		return parse_in_range("workers", text, QUANTITY_COUNT, 1, most,
				      count);
	if (lws_quantity_parse(QUANTITY_DECIMAL,
			       text_printf("%.*s", (int)length - 1, text).s,
			       &factor) ||
	    !factor || factor > most * MILLION)
		return xasprintf(
			"--workers '%s': expected a count, or a multiple of the CPUs such as 0.5x or 2x",
			text);
	*count = (factor * sweep->machine.nr_cpus + MILLION - 1) / MILLION;
	*count = *count < most ? *count : most;
	return NULL;
}

char *axis_parse(const struct sweep *sweep, unsigned int axis, const char *text,
		 uint64_t *value)
{
	const struct lwscale_describe *param = sweep->axes[axis].param, *lock;
	char *error;

	if (axis == AXIS_WORKERS)
		return parse_workers(sweep, text, value);
	if (axis == AXIS_PLACEMENT || axis == AXIS_ISOLATION)
		return choose(param->choices, param->name, text, value);
	if (param->type == LWSCALE_PARAM_DATA) {
		*value = find_input(&sweep->axes[axis], text);
		return NULL;
	}
	if (axis != AXIS_LOCK)
		return param_parse(sweep->lws, param, text, value);
	if (sweep->backend->lock_objects)
		error = catalog_our_lock(sweep->lws, text, &lock);
	else
		error = catalog_lock(sweep->lws, sweep->backend->name, text,
				     &lock);
	*value = error ? 0 : 1 + lock->index;
	return error;
}

char *axis_pick(const struct sweep *sweep, unsigned int axis, const char *text,
		uint64_t *value)
{
	const struct axis *values = &sweep->axes[axis];
	bool least = !strcasecmp(text, "min");

	if ((axis != AXIS_WORKERS && axis < AXIS_PARAMS) ||
	    (!least && strcasecmp(text, "max") != 0))
		return axis_parse(sweep, axis, text, value);
	*value = axis_greatest(values);
	for (size_t i = 0; least && i < values->count; i++)
		if (values->values[i] < *value)
			*value = values->values[i];
	return NULL;
}

/* From "3..20" to 3, 6, 12 and 20. */
static char *add_worker_range(struct sweep *sweep, const char *text,
			      const char *dots)
{
	char *low = must(strndup(text, dots - text));
	uint64_t count = 0, last = 0;
	char *error = parse_workers(sweep, low, &count) ?:
			      parse_workers(sweep, dots + 2, &last);

	free(low);
	if (error || count > last || dots[2] == '.') {
		free(error);
		return xasprintf(
			"--workers '%s': expected a rising range within 1..%u, such as 1..96 or 1..2x",
			text, lwscale_get_info(sweep->lws)->max_workers);
	}
	for (; count && count < last; count *= 2)
		axis_add(&sweep->axes[AXIS_WORKERS], count);
	axis_add(&sweep->axes[AXIS_WORKERS], last);
	return NULL;
}

char *axis_add_item(struct sweep *sweep, unsigned int axis, const char *text)
{
	const char *dots = strstr(text, "..");
	uint64_t value = 0;
	char *error;

	if (sweep->axes[axis].param->type == LWSCALE_PARAM_DATA)
		return input_add(sweep, &sweep->axes[axis], text);
	if (axis == AXIS_WORKERS && dots)
		return add_worker_range(sweep, text, dots);
	error = axis_parse(sweep, axis, text, &value);
	if (!error)
		axis_add(&sweep->axes[axis], value);
	return error;
}

/* By how much the numbers of two points differ that are neighbours on @axis. */
static size_t stride_of(const struct sweep *sweep, unsigned int axis)
{
	size_t stride = 1;

	while (axis--)
		stride *= sweep->axes[axis].count;
	return stride;
}

uint64_t point_value(const struct sweep *sweep, const struct point *point,
		     unsigned int axis)
{
	return sweep->axes[axis].values[point->number / stride_of(sweep, axis) %
					sweep->axes[axis].count];
}

size_t point_number_with(const struct sweep *sweep, const struct point *point,
			 unsigned int axis, uint64_t value)
{
	const struct axis *values = &sweep->axes[axis];

	return point->number +
	       stride_of(sweep, axis) *
		       (axis_find(values, value) -
			axis_find(values, point_value(sweep, point, axis)));
}

const struct lwscale_describe *point_lock(const struct sweep *sweep,
					  const struct point *point)
{
	return lwscale_get_entry(sweep->lws, LWSCALE_TABLE_LOCKS, 0,
				 point_value(sweep, point, AXIS_LOCK) - 1);
}

const struct lwscale_describe *point_tunable(const struct sweep *sweep,
					     const struct point *point,
					     const char *name)
{
	const struct lwscale_describe *found = NULL;

	for (unsigned int axis = 0; !found && axis < sweep->nr_axes; axis++)
		if (sweep->axes[axis].param->type == LWSCALE_PARAM_LOCK &&
		    point_uses(sweep, point, axis))
			found = lwscale_find_entry(sweep->lws,
						   LWSCALE_TABLE_TUNABLES,
						   point_value(sweep, point,
							       axis) -
							   1,
						   name);
	return found;
}

bool point_uses(const struct sweep *sweep, const struct point *point,
		unsigned int axis)
{
	const struct lwscale_describe *param = sweep->axes[axis].param;

	if (param->table == LWSCALE_TABLE_CLASSES)
		return point_trace_class(sweep, point, param->name) >= 0;
	return param->table != LWSCALE_TABLE_TUNABLES ||
	       point_tunable(sweep, point, param->name);
}

char *point_label(const struct sweep *sweep, const struct point *point)
{
	struct names words = {};
	char *label;

	for (unsigned int axis = 0; axis < sweep->nr_axes; axis++) {
		const struct lwscale_describe *param = sweep->axes[axis].param;
		uint64_t value = point_value(sweep, point, axis);

		if (axis != AXIS_LOCK && (sweep->axes[axis].count == 1 ||
					  !point_uses(sweep, point, axis)))
			continue;
		if (point->saturates && param->type == LWSCALE_PARAM_RATE)
			continue;
		if (sweep->axes[axis].inputs)
			names_addf(&words, "--%s %s", param->name,
				   sweep->axes[axis].inputs[value - 1].name);
		else
			names_addf(&words, "--%s %s", param->name,
				   param_format(sweep->lws, param, value).s);
	}
	if (point->saturates)
		names_add(&words, "at saturation");
	label = names_join(&words, " ");
	names_free(&words);
	return label;
}
