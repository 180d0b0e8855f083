/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a point's time went, by lock class. */
#ifndef LWSCALE_CLI_SWEEP_CLASSES_H
#define LWSCALE_CLI_SWEEP_CLASSES_H

#include <jansson.h>

#include "userspace/cli/base/names.h"
#include "userspace/cli/catalog/tally.h"

/*
 * A result's "classes", for those of these @names. @worker_ns is the time for
 * which all workers counted, in all the repeats of @tally.
 */
json_t *classes_json(const struct tally *tally, const struct names *names,
		     double worker_ns);

json_t *hit_ratio_json(const struct tally *tally);

#endif
