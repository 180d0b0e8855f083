// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding the most contended cache lines, and saying what is in them. */
#include "backend.h"
#include "locks/all.h"

/* For an @array with an element for each thread. */
static bool name_in_array(const char *array_name, const void *array,
			  size_t size, u64 address, char *name)
{
	u64 offset = address - (uintptr_t)array;

	if (offset >= size * model.nr_tasks)
		return false;
	sprintf(name, "%s[%llu]", array_name, offset / size);
	return true;
}

static bool name_in_region(struct session *session, u64 address, char *name)
{
	struct lwscale_region region = {};
	u64 offset;
	int length;

	for (;; region.index++) {
		if (session_command(session, LWSCALE_IOC_REGION,
				    (uintptr_t)&region))
			return false;
		offset = address - region.address;
		if (offset < region.bytes)
			break;
	}
	length = sprintf(name, "%s", region.name);
	if (region.stride) {
		length += sprintf(name + length, "[%llu]",
				  offset / region.stride);
		offset %= region.stride;
	}
	if (offset)
		snprintf(name + length, LWSCALE_LABEL_LEN - length, "+%llu",
			 offset);
	return true;
}

static void name_line(struct session *session, u64 address, char *name)
{
	const struct lock_domain *domain =
		((struct lock_ctx *)model.tasks->thread)->domain;

	static_assert(!offsetof(struct lock_ctx, thread));
	if (name_in_region(session, address, name) ||
	    name_in_array("waiter", domain->waiters, sizeof(struct waiter),
			  address, name))
		return;
	for (u32 id = 0; id < NR_OUR_LOCKS; id++) {
		const struct kind_memory *shared = &lock_kinds[id]->shared;

		if (name_in_array(shared->row_name, domain->kind_rows[id],
				  shared->row_size, address, name))
			return;
	}
	sprintf(name, "engine");
}

u32 find_hot_lines(struct session *session, struct lwscale_line *hot)
{
	const struct line *top[HOT_LINES + 1], *line;
	u32 count = 0, place;

	for (u32 i = 0; (line = line_at(i)); i++) {
		/* Stopping the run moves its state's line to everyone, once. */
		if (line->transfers <= 2ULL * model.nr_tasks)
			continue;
		for (place = count;
		     place && top[place - 1]->waited < line->waited; place--)
			top[place] = top[place - 1];
		top[place] = line;
		count += count < HOT_LINES;
	}
	for (place = 0; place < count; place++) {
		hot[place] = (struct lwscale_line){
			.transfers = top[place]->transfers,
			.wait_ns = top[place]->waited >> TICK_SHIFT,
		};
		name_line(session, top[place]->number * host_line_bytes(),
			  hot[place].name);
	}
	return count;
}
