// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A Zipf distribution as a staircase. The first ranks get a band each, and the
 * rest share bands that span 1/64 of their rank, so within a band the true
 * weights differ by a factor of at most (65/64)^s.
 */
#include <math.h>

#include "userspace/lib/internal.h"

#define SINGLE_RANKS 128
#define LAST_RANK (1U << 31)
#define HEAVIEST 0x1p50

static uint32_t band_width(uint32_t first)
{
	uint32_t width = first <= SINGLE_RANKS ? 1 : first / 64;
	uint32_t left = LAST_RANK - first + 1;

	return width < left ? width : left;
}

/* The sum of k^-s over @width ranks from @first. */
static double band_sum(double s, uint32_t first, uint32_t width)
{
	double from = first - 0.5, span, sum = 0;

	if (width <= 16) {
		for (uint32_t i = 0; i < width; i++)
			sum += pow(first + i, -s);
		return sum;
	}

	/* This far out the integral serves; expm1() keeps it good near s = 1. */
	span = log1p(width / from);
	if (s == 1)
		return span;
	return pow(from, 1 - s) * expm1((1 - s) * span) / (1 - s);
}

unsigned int lws_zipf_bands(double exponent, struct lwscale_band *bands)
{
	double sums[LWSCALE_MAX_BANDS], heaviest = 0;
	unsigned int count = 0;

	for (uint32_t rank = 1; rank <= LAST_RANK; count++) {
		uint32_t width = band_width(rank);

		bands[count] = (struct lwscale_band){ .ranks = width };
		sums[count] = band_sum(exponent, rank, width);
		heaviest = fmax(heaviest, sums[count]);
		rank += width;
	}
	for (unsigned int i = 0; i < count; i++)
		bands[i].weight = llround(sums[i] / heaviest * HEAVIEST);
	return count;
}
