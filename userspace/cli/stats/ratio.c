// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * From six samples on, order statistics give an interval for the median that
 * reaches the level whatever the distribution. Three to five are too few for
 * that, so their interval is widened to Student's, taken on the logarithms.
 *
 * Unpaired sides each get such an interval, and the two widths are added in
 * quadrature. Nothing is pooled, so one side may scatter far more than the other.
 */
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/base/base.h"
#include "userspace/cli/stats/stats.h"

/* Student's t at RATIO_LEVEL, by the number of samples. */
static const double student[] = { [3] = 4.303, [4] = 3.182, [5] = 2.776 };

static double unchanged(double value)
{
	return value;
}

static double deviation(const double *samples, size_t count,
			double (*scale)(double), double *mean)
{
	double squares = 0;

	*mean = 0;
	for (size_t i = 0; i < count; i++)
		*mean += scale(samples[i]) / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += pow(scale(samples[i]) - *mean, 2);
	return count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
}

double ratio_scatter(const double *samples, size_t count)
{
	double mean;

	return exp(deviation(samples, count, log, &mean));
}

struct estimate ratio_median(double *samples, size_t count)
{
	struct estimate median = estimate_finite(samples, count);
	double mean, half, low, high;
	bool positive;

	if (count < RATIO_MIN_REPEATS || count >= ARRAY_SIZE(student) ||
	    isnan(median.median))
		return median;
	/* A count of zero has no logarithm. */
	positive = samples[0] > 0;
	half = deviation(samples, count, positive ? log : unchanged, &mean) *
	       student[count] / sqrt((double)count);
	low = positive ? exp(mean - half) : fmax(mean - half, 0);
	high = positive ? exp(mean + half) : mean + half;
	median.low = fmin(median.low, low);
	median.high = fmax(median.high, high);
	median.confidence = RATIO_LEVEL;
	return median;
}

struct estimate ratio_paired(const double *of, const double *over, size_t count)
{
	double *ratios = xcalloc(count, sizeof(*ratios));
	struct estimate ratio;

	for (size_t i = 0; i < count; i++)
		ratios[i] = of[i] / over[i];
	ratio = ratio_median(ratios, count);
	free(ratios);
	return ratio;
}

static struct estimate side(const double *samples, size_t count)
{
	double *copy = xcalloc(count, sizeof(*copy));
	struct estimate median;

	memcpy(copy, samples, count * sizeof(*copy));
	median = ratio_median(copy, count);
	free(copy);
	return median;
}

struct estimate ratio_unpaired(const double *of, size_t nr_of,
			       const double *over, size_t nr_over)
{
	struct estimate a = side(of, nr_of), b = side(over, nr_over);
	double ratio = a.median / b.median;
	double down = hypot(log(a.median / a.low), log(b.high / b.median));
	double up = hypot(log(a.high / a.median), log(b.median / b.low));

	if (isnan(a.confidence) || isnan(b.confidence))
		return (struct estimate){ ratio, NAN, NAN, NAN };
	return (struct estimate){ ratio, ratio / exp(down), ratio * exp(up),
				  fmin(fmin(a.confidence, b.confidence),
				       RATIO_LEVEL) };
}
