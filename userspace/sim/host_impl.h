/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* host.h on the stepper: the types, and the parts that are inline. */
#ifndef LWSCALE_SIM_HOST_IMPL_H
#define LWSCALE_SIM_HOST_IMPL_H

/* The explorer has its own. */
#include <atomic.h>

#include "no_trace.h"

/* No modelled machine has longer lines. */
#define PAD_BYTES 128

/* Of the machine whose file has a command in hand. */
extern u32 machine_line_bytes;

static inline u32 host_line_bytes(void)
{
	return machine_line_bytes;
}

/* model.c */
u64 model_steps(void);
void model_forget_transfers(void);

static inline u64 host_model_steps(void)
{
	return model_steps();
}

static inline void host_model_start_measuring(void)
{
	model_forget_transfers();
}

struct host_thread {
	u64 preemptions;
	u64 holder_preemptions;
	u64 voluntary_switches;
	u64 cpu_ns;
	/* The model has neither: */
	u64 interrupts;
	u64 stolen_ns;

	bool preemptible;
	bool reschedules;
};

struct host_event {
	int count;
};

/* A thread keeps running until its next step, and holds no mutex over one. */
struct host_mutex {
};

/* The model knows no pages, and large ones are quicker to set up. */
#define HOST_PAGE_ADVICE MADV_HUGEPAGE

struct host_pages {
	void *base;
	size_t bytes;
};

static inline u64 host_clock(void)
{
	stepper_local(STEP_CLOCK, 2);
	return stepper_now;
}

static inline u64 host_sample_clock(void)
{
	return host_clock();
}

static inline u64 host_stamp(void)
{
	stepper_local(STEP_CLOCK, 1);
	return stepper_now;
}

static inline u64 host_ns_since(u64 stamp)
{
	return host_stamp() - stamp;
}

static inline void host_pause(u32 times)
{
	stepper_local(STEP_REST, (int)times);
}

static inline void host_spin_delay(void)
{
	stepper_pause();
}

static inline u32 host_poll(const atomic_t *word, int bits, u32 limit)
{
	return stepper_poll(&word->counter, bits, limit, true);
}

static inline u32 host_spin_on(const atomic_t *word, int bits, u32 limit)
{
	return stepper_poll(&word->counter, bits, limit, false);
}

static inline u32 host_spin_while(const atomic_t *word, int value, u32 limit)
{
	return stepper_poll_while(&word->counter, value, limit);
}

static inline void host_preempt_point(struct host_thread *thread, bool holding)
{
	if (thread->preemptible)
		stepper_local(STEP_PREEMPT_POINT, holding);
}

static inline int host_ticket(struct host_event *event)
{
	/* Pairs with host_unpark(). */
	return smp_load_acquire(&event->count);
}

static inline void host_mutex_init(struct host_mutex *mutex)
{
}

static inline void host_mutex_lock(struct host_mutex *mutex)
{
}

static inline void host_mutex_unlock(struct host_mutex *mutex)
{
}

#endif
