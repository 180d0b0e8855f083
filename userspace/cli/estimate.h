/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A median and its confidence interval, from few samples of any distribution. */
#ifndef LWSCALE_CLI_ESTIMATE_H
#define LWSCALE_CLI_ESTIMATE_H

#include <stddef.h>

/* What cannot be known from so few samples is NAN. */
struct estimate {
	double median;
	double low;
	double high;
	double confidence; /* that the true median is within @low to @high */
};

void sort_samples(double *samples, size_t count);

/* Sorts @samples. */
struct estimate estimate_median(double *samples, size_t count);

#endif
