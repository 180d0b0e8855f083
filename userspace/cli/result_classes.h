/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a point's time went, by lock class. */
#ifndef LWSCALE_CLI_RESULT_CLASSES_H
#define LWSCALE_CLI_RESULT_CLASSES_H

#include <jansson.h>

#include "userspace/cli/tally.h"

/*
 * One item of a result's "classes". @worker_ns is the measured time of all the
 * repeats in @tally, times the workers.
 */
json_t *class_json(const struct tally *tally, unsigned int lock_class,
		   const char *name, double worker_ns);

json_t *hit_ratio_json(const struct tally *tally);

#endif
