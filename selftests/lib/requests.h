/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Seeded random requests for every command: valid, or nearly so. */
#ifndef LWSCALE_SELFTESTS_REQUESTS_H
#define LWSCALE_SELFTESTS_REQUESTS_H

#include <stdbool.h>
#include <stdint.h>

#include "userspace/lib/liblwscale.h"

/* One thread's source of requests, and the memory that they point to. */
struct source {
	struct lwscale *lws; /* only for its tables */
	unsigned short random[3];
	uint32_t cpu; /* the one that the thread is pinned to */
	uint32_t cpus[2];
	struct lwscale_setting settings[LWSCALE_MAX_SETTINGS];
	struct lwscale_band bands[4];
	/* Both end at a page without access, which stops any size. */
	void *arg;
	void *records;
};

/* @cpus are the two that workers may be pinned to. */
void source_init(struct source *source, struct lwscale *lws, uint64_t seed,
		 const uint32_t cpus[2], uint32_t cpu);
uint32_t source_below(struct source *source, uint32_t limit);
bool source_one_in(struct source *source, uint32_t count);

/* Fills in @source->arg for @cmd. */
void request_make(struct source *source, unsigned int cmd);
/* Spoils the request, and returns the number to send it under. */
unsigned int request_mutate(struct source *source, unsigned int cmd);

#endif
