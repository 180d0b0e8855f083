// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/catalog/catalog.h"

static struct figure *figure_for(struct tally *tally,
				 const struct lwscale_describe *counter,
				 unsigned int lock_class, unsigned int mode)
{
	struct figure *figure;

	for (size_t i = 0; i < tally->count; i++) {
		figure = &tally->figures[i];
		if (figure->counter == counter && figure->mode == mode &&
		    figure->lock_class == lock_class)
			return figure;
	}
	tally->figures = xreallocarray(tally->figures, tally->count + 1,
				       sizeof(*figure));
	figure = &tally->figures[tally->count++];
	*figure = (struct figure){
		.counter = counter,
		.lock_class = lock_class,
		.mode = mode,
	};
	return figure;
}

static uint64_t combine(const struct lwscale_describe *counter, uint64_t a,
			uint64_t b)
{
	if (counter->type == LWSCALE_COUNTER_MAX)
		return a > b ? a : b;
	return a + b;
}

void tally_add(struct tally *tally, const struct lwscale_describe *counter,
	       const struct lwscale_record *record)
{
	struct bucket bucket = { record->low, record->high, record->value };
	struct figure *figure;

	/* A newer module's: adding it up could be wrong. */
	if (counter->type > LWSCALE_COUNTER_HISTOGRAM)
		return;
	figure = figure_for(tally, counter, record->lock_class, record->mode);
	figure->value = combine(counter, figure->value, record->value);
	if (counter->type == LWSCALE_COUNTER_HISTOGRAM)
		histogram_add(&figure->histogram, bucket);
}

void tally_add_figure(struct tally *tally, const struct figure *from)
{
	struct figure *figure =
		figure_for(tally, from->counter, from->lock_class, from->mode);

	figure->value = combine(from->counter, figure->value, from->value);
	histogram_merge(&figure->histogram, &from->histogram);
}

void tally_free(struct tally *tally)
{
	for (size_t i = 0; i < tally->count; i++)
		histogram_free(&tally->figures[i].histogram);
	free(tally->figures);
	*tally = (struct tally){};
}

static bool matches(const struct figure *figure, const char *counter,
		    unsigned int lock_class, unsigned int mode)
{
	return (lock_class == LWSCALE_ALL ||
		lock_class == figure->lock_class) &&
	       (mode == LWSCALE_ALL || mode == figure->mode) &&
	       !strcmp(figure->counter->name, counter);
}

bool tally_value(const struct tally *tally, const char *counter,
		 unsigned int lock_class, unsigned int mode, uint64_t *value)
{
	bool found = false;

	*value = 0;
	for (size_t i = 0; i < tally->count; i++) {
		const struct figure *figure = &tally->figures[i];

		if (matches(figure, counter, lock_class, mode)) {
			*value =
				combine(figure->counter, *value, figure->value);
			found = true;
		}
	}
	return found;
}

double tally_number(const struct tally *tally, const char *counter,
		    unsigned int lock_class, unsigned int mode)
{
	uint64_t value;

	if (!tally_value(tally, counter, lock_class, mode, &value))
		return NAN;
	return (double)value;
}

struct histogram tally_histogram(const struct tally *tally, const char *counter,
				 unsigned int lock_class, unsigned int mode)
{
	struct histogram histogram = {};

	for (size_t i = 0; i < tally->count; i++)
		if (matches(&tally->figures[i], counter, lock_class, mode))
			histogram_merge(&histogram,
					&tally->figures[i].histogram);
	return histogram;
}

json_t *tally_percentiles_json(const struct tally *tally, const char *counter)
{
	json_t *modes = json_object();

	for (unsigned int mode = 0; mode < ARRAY_SIZE(mode_names); mode++) {
		struct histogram histogram =
			tally_histogram(tally, counter, LWSCALE_ALL, mode);

		put(modes, mode_names[mode],
		    histogram_percentiles_json(&histogram, 0));
		histogram_free(&histogram);
	}
	return modes;
}
