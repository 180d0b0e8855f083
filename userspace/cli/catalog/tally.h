/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Records combined over workers and repeats, each by its counter's type. */
#ifndef LWSCALE_CLI_CATALOG_TALLY_H
#define LWSCALE_CLI_CATALOG_TALLY_H

#include <stdbool.h>

#include "userspace/cli/stats/histogram.h"
#include "userspace/lib/liblwscale.h"

/* One counter of one lock class and mode, either of which may be LWSCALE_ALL. */
struct figure {
	const struct lwscale_describe *counter;
	unsigned int lock_class;
	unsigned int mode;
	uint64_t value;
	struct histogram histogram;
};

/* Starts out zeroed. */
struct tally {
	struct figure *figures;
	size_t count;
};

void tally_add(struct tally *tally, const struct lwscale_describe *counter,
	       const struct lwscale_record *record);
void tally_add_figure(struct tally *tally, const struct figure *from);
void tally_free(struct tally *tally);

/*
 * These combine the figures of @counter for @lock_class and @mode, where
 * LWSCALE_ALL matches any. tally_value() is false if there are none, and the
 * caller frees tally_histogram()'s result.
 */
bool tally_value(const struct tally *tally, const char *counter,
		 unsigned int lock_class, unsigned int mode, uint64_t *value);
struct histogram tally_histogram(const struct tally *tally, const char *counter,
				 unsigned int lock_class, unsigned int mode);

/* As tally_value(), but NAN if there are none, which carries through to a null. */
double tally_number(const struct tally *tally, const char *counter,
		    unsigned int lock_class, unsigned int mode);

#endif
