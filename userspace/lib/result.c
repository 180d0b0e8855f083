// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The records of a finished run, or of a lock object. */
#include <errno.h>
#include <stdlib.h>

#include "userspace/lib/internal.h"

struct lwscale_result {
	struct lwscale_record *records;
	size_t count;
	size_t capacity;
};

static int reserve(struct lwscale_result *result, size_t more)
{
	size_t capacity = 2 * (result->count + more);
	struct lwscale_record *records;

	if (result->count + more <= result->capacity)
		return 0;
	records = reallocarray(result->records, capacity, sizeof(*records));
	if (!records)
		return -ENOMEM;
	result->records = records;
	result->capacity = capacity;
	return 0;
}

/* From the run of @lws, or if that is NULL from the descriptor @lock. */
static int collect_worker(struct lwscale *lws, int lock, uint32_t worker,
			  struct lwscale_result *result)
{
	uint32_t room = 1024;

	for (;;) {
		struct lwscale_results args = {
			.worker = worker,
			.record_size = sizeof(struct lwscale_record),
			.capacity = room,
		};
		int err = reserve(result, room);

		if (err)
			return err;
		args.records = (uintptr_t)(result->records + result->count);
		err = lws ? lws_command(lws, LWSCALE_IOC_RESULTS, &args) :
			    lws_lock_command(lock, LWSCALE_IOC_RESULTS, &args);
		if (err)
			return err;
		if (args.count <= room) {
			result->count += args.count;
			return 0;
		}
		room = args.count;
	}
}

static int collect(struct lwscale *lws, int lock, uint32_t workers,
		   struct lwscale_result **collected)
{
	struct lwscale_result *result = calloc(1, sizeof(*result));
	int err = result ? 0 : -ENOMEM;

	for (uint32_t worker = 0; !err && worker < workers; worker++)
		err = collect_worker(lws, lock, worker, result);
	/* Holders get the lowest free number, so the rest are unused too. */
	if (!lws && err == -ENODATA)
		err = 0;
	if (err) {
		lwscale_result_free(result);
		return lws_fail_errno(err, "read the results");
	}
	*collected = result;
	return 0;
}

int lws_collect(struct lwscale *lws, uint32_t workers,
		struct lwscale_result **collected)
{
	return collect(lws, -1, workers, collected);
}

int lwscale_lock_results(int lock, struct lwscale_result **result)
{
	struct lwscale_lock_state state;
	int err = lwscale_lock_state(lock, &state, sizeof(state));

	*result = NULL;
	return err ? err : collect(NULL, lock, state.max_holders, result);
}

const struct lwscale_record *
lwscale_result_record(const struct lwscale_result *result, size_t index)
{
	return index < result->count ? &result->records[index] : NULL;
}

void lwscale_result_free(struct lwscale_result *result)
{
	if (result)
		free(result->records);
	free(result);
}
