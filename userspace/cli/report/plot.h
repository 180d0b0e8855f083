/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The plots of a panel. */
#ifndef LWSCALE_CLI_REPORT_PLOT_H
#define LWSCALE_CLI_REPORT_PLOT_H

#include "userspace/cli/report/model.h"

enum plot_kind {
	PLOT_THROUGHPUT,
	PLOT_FAIRNESS,
	PLOT_WAIT, /* these three as in report_distributions[] */
	PLOT_HOLD,
	PLOT_ACQUIRE,
	PLOT_CLASSES,
	NR_PLOT_KINDS
};

enum plot_format {
	PLOT_SVG,
	PLOT_PNG
};

extern const char *const plot_names[NR_PLOT_KINDS];

/* An image for the caller to free; NULL if the panel has nothing to show. */
char *plot_draw(const struct section *section, const struct panel *panel,
		enum plot_kind kind, enum plot_format format, size_t *size);

#endif
