/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Every place in the locks' source that orders memory, so that each can be left out in turn. */
#ifndef LWSCALE_EXPLORER_BARRIERS_H
#define LWSCALE_EXPLORER_BARRIERS_H

#include "weak_memory.h"

struct barrier {
	const char *file;
	u32 line;
	bool left_out;
	bool reached;
};

/* Evaluates to @order, unless this place is left out. */
#define BARRIER(order)                                                        \
	({                                                                    \
		static struct barrier here_                                   \
			__attribute__((section("barriers"), aligned(16))) = { \
				.file = __FILE__, .line = __LINE__            \
			};                                                    \
		here_.reached = true;                                         \
		here_.left_out ? RELAXED : (order);                           \
	})

/* From FILE:LINE. Returns whether there is one. */
bool barrier_leave_out(const char *place);
/* Prints FILE:LINE for each, with @label if it has been reached since the last call. */
void barriers_print_reached(const char *label);

#endif
