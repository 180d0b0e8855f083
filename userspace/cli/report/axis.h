/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The ranges and tics of a plot, as commands for gnuplot. */
#ifndef LWSCALE_CLI_REPORT_AXIS_H
#define LWSCALE_CLI_REPORT_AXIS_H

#include <stdio.h>

#include "userspace/cli/base/units.h"
#include "userspace/cli/report/model.h"

/* The values of the swept setting in a panel, by rising x. */
struct x_axis {
	struct report_point *values;
	size_t count;
	enum {
		SPACING_LINEAR,
		SPACING_LOG,
		SPACING_EVEN
	} spacing;
};

/* The caller frees @axis->values. */
void axis_sweep(FILE *script, struct x_axis *axis,
		const struct section *section, const struct panel *panel);
double axis_position(const struct x_axis *axis, double x);

/* From 0 to a round number no less than @top. @name is 'x' or 'y'. */
void axis_linear(FILE *script, char name, double top,
		 struct text (*format)(double value));

/* Over the whole decades that hold @low and @high, for data given as log10. */
void axis_decades(FILE *script, char name, double low, double high,
		  struct text (*format)(double value));

#endif
