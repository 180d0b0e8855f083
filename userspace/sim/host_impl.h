/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* host.h on the stepper: as much of it as the locks need. */
#ifndef LWSCALE_SIM_HOST_IMPL_H
#define LWSCALE_SIM_HOST_IMPL_H

#include "atomic.h"
#include "no_trace.h"

/* The stepper knows which thread is running. */
struct host_thread {
};

/* These are the engine's, which does not run here. */
struct host_mutex;
struct host_pages;

struct host_event {
	int count;
};

static inline u64 host_clock(void)
{
	return stepper_now;
}

static inline u64 host_stamp(void)
{
	return stepper_now;
}

static inline u64 host_ns_since(u64 stamp)
{
	return stepper_now - stamp;
}

static inline u32 host_poll(const atomic_t *word, int bits, u32 limit)
{
	return stepper_poll(&word->counter, bits) ? 0 : limit;
}

/* Every step is an offer. */
static inline void host_offer(struct host_thread *thread, bool holding)
{
}

static inline int host_ticket(struct host_event *event)
{
	return READ_ONCE(event->count);
}

#endif
