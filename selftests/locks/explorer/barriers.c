// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdio.h>

#include "barriers.h"

/* The linker gathers them. One in a header is there once for each file that uses it. */
extern struct barrier __start_barriers[], __stop_barriers[];

bool barrier_leave_out(const char *place)
{
	bool found = false;
	char name[256];

	for (struct barrier *at = __start_barriers; at < __stop_barriers;
	     at++) {
		snprintf(name, sizeof(name), "%s:%u", at->file, at->line);
		at->left_out = !strcmp(name, place);
		found |= at->left_out;
	}
	return found;
}

void barriers_print_reached(const char *label)
{
	for (struct barrier *at = __start_barriers; at < __stop_barriers;
	     at++) {
		printf("%s:%u %s\n", at->file, at->line,
		       at->reached ? label : "");
		at->reached = false;
	}
}
