/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* See priority.c. Not public: for the library and the lwscale command alone. */
#ifndef LWSCALE_LIB_PRIORITY_H
#define LWSCALE_LIB_PRIORITY_H

#include <stdbool.h>
#include <stdint.h>

struct lws_priority {
	bool raised;
	int nice;
	uint64_t flags;
	uint64_t slice_ns;
};

void lws_priority_raise(struct lws_priority *saved);
void lws_priority_restore(const struct lws_priority *saved);

#endif
