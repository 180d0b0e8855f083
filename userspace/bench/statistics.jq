# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# The median and its interval, by the method of docs/results.md.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

# The chance of exactly $k heads in $n tosses.
def binomial($n; $k): reduce range($k) as $i (pow(0.5; $n); . * ($n - $i) / ($i + 1));

# The narrowest pair of order statistics that reaches 95%, or else the extremes. One sample has none.
def estimate:
	sort | . as $sorted | length as $n |
	[foreach range($n / 2 | floor) as $k (1; . - 2 * binomial($n; $k);
		{low: $sorted[$k], high: $sorted[$n - 1 - $k], confidence: .})] |
	{median: ($sorted | median)} + ((map(select(.confidence >= 0.95)) | last) // first);
