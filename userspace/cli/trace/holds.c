// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <string.h>

#include "userspace/cli/trace/trace.h"

bool holds_add(struct holds *holds, uint64_t lock, uint8_t mode, uint64_t since)
{
	if (holds->depth == ARRAY_SIZE(holds->held))
		return false;
	holds->held[holds->depth].lock = lock;
	holds->held[holds->depth].mode = mode;
	holds->held[holds->depth++].since = since;
	return true;
}

int holds_find(const struct holds *holds, uint64_t lock)
{
	int place = (int)holds->depth - 1;

	while (place >= 0 && holds->held[place].lock != lock)
		place--;
	return place;
}

void holds_remove(struct holds *holds, int place)
{
	holds->depth--;
	memmove(&holds->held[place], &holds->held[place + 1],
		(holds->depth - place) * sizeof(*holds->held));
}
