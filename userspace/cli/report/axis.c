// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/report/report.h"

/* About how many characters fit along the x axis. */
#define AXIS_CHARACTERS 60
#define TIC_WIDTH 40

static int by_x(const void *a, const void *b)
{
	const struct report_point *left = a, *right = b;

	return (left->x > right->x) - (left->x < right->x);
}

static void add_values(struct x_axis *axis, const struct panel *panel)
{
	for_each_point(point, panel) {
		axis->values = xreallocarray(axis->values, axis->count + 1,
					     sizeof(*point));
		axis->values[axis->count++] = *point;
	}
}

/* A published plot also takes those of the one beside it, so that their shapes compare. */
static void collect_values(struct x_axis *axis, const struct section *section,
			   const struct panel *panel)
{
	size_t count;

	*axis = (struct x_axis){};
	add_values(axis, panel);
	if (panel == &section->published)
		add_values(axis, section->panels);
	count = axis->count;
	qsort(axis->values, count, sizeof(*axis->values), by_x);
	axis->count = 0;
	for (size_t i = 0; i < count; i++)
		if (!i || axis->values[i].x != axis->values[i - 1].x)
			axis->values[axis->count++] = axis->values[i];
}

/* Values like 1, 2, 4, 8 would crowd at one end of a linear axis. */
static bool is_geometric(const struct x_axis *axis)
{
	const struct report_point *values = axis->values;
	size_t last = axis->count - 1;

	return last >= 2 &&
	       values[last].x - values[0].x >
		       1.5 * (double)last * (values[1].x - values[0].x);
}

double axis_position(const struct x_axis *axis, double x)
{
	struct report_point key = { .x = x };
	const struct report_point *value;

	if (axis->spacing == SPACING_LINEAR)
		return x;
	if (axis->spacing == SPACING_LOG)
		return log2(x);
	value = bsearch(&key, axis->values, axis->count, sizeof(key), by_x);
	return (double)(value - axis->values);
}

static double tic_width(const struct x_axis *axis)
{
	double width = 0;

	for (size_t i = 0; i < axis->count; i++)
		width = fmax(width, (double)strlen(axis->values[i].x_text));
	return fmin(width, TIC_WIDTH) + 1;
}

void axis_sweep(FILE *script, struct x_axis *axis,
		const struct section *section, const struct panel *panel)
{
	static const char *const notes[] = { "", " (log scale)",
					     " (not to scale)" };
	double first, last, margin, gap, next = -INFINITY;
	bool slanted;

	collect_values(axis, section, panel);
	if (!section->x_is_number || axis->count == 1)
		axis->spacing = SPACING_EVEN;
	else if (!is_geometric(axis))
		axis->spacing = SPACING_LINEAR;
	else
		axis->spacing = axis->values[0].x ? SPACING_LOG : SPACING_EVEN;

	first = axis_position(axis, axis->values[0].x);
	last = axis_position(axis, axis->values[axis->count - 1].x);
	margin = section->x_is_number && last > first ? (last - first) / 25 :
							0.5;
	gap = (last - first + 2 * margin) * tic_width(axis) / AXIS_CHARACTERS;
	slanted = !section->x_is_number && gap > 1;

	fprintf(script, "set xrange [%.17g:%.17g]\nset xlabel ", first - margin,
		last + margin);
	label_gnuplot(script, section->x_name, 40);
	fprintf(script, ".'%s'\nset xtics %s(",
		section->x_is_number && axis->count > 1 ? notes[axis->spacing] :
							  "",
		slanted ? "rotate by 35 right " : "");
	for (size_t i = 0; i < axis->count; i++) {
		double position = axis_position(axis, axis->values[i].x);

		if (position < next && !slanted)
			continue;
		next = position + gap;
		fputs(i ? ", " : "", script);
		label_gnuplot_tic(script, axis->values[i].x_text, TIC_WIDTH);
		fprintf(script, " %.17g", position);
	}
	fputs(")\n", script);
}

static void put_tic(FILE *script, bool first, struct text label,
		    double position)
{
	fputs(first ? "" : ", ", script);
	label_gnuplot_tic(script, label.s, TIC_WIDTH);
	fprintf(script, " %.9e", position);
}

void axis_linear(FILE *script, char name, double top,
		 struct text (*format)(double))
{
	double step;
	int steps;

	if (top < 1e-9)
		top = 1;
	step = pow(10, floor(log10(top)));
	if (top / step <= 1.4)
		step /= 5;
	else if (top / step <= 3.5)
		step /= 2;
	else if (top / step > 7)
		step *= 2;
	steps = (int)ceil(top / step);
	fprintf(script, "set %crange [0:%.9e]\nset %ctics (", name,
		steps * step * 1.03, name);
	for (int i = 0; i <= steps; i++)
		put_tic(script, !i, format(i * step), i * step);
	fputs(")\n", script);
}

void axis_decades(FILE *script, char name, double low, double high,
		  struct text (*format)(double))
{
	int last = (int)ceil(log10(high));
	int first = (int)fmin(floor(log10(low)), last - 1);

	fprintf(script, "set %crange [%d:%d + 0.05]\nset %ctics (", name, first,
		last, name);
	for (int i = last; i >= first; i -= 1 + (last - first) / 10)
		put_tic(script, i == last, format(pow(10, i)), i);
	/* A few decades alone are too coarse to read a value from. */
	for (int i = first; last - first <= 2 && i < last; i++) {
		put_tic(script, false, format(2 * pow(10, i)), i + log10(2));
		put_tic(script, false, format(5 * pow(10, i)), i + log10(5));
	}
	fputs(")\n", script);
}
