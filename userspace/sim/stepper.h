/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Threads as coroutines, of which one runs at a time.
 *
 * Before every shared access, poll, sleep and wake-up, the running thread asks
 * a scheduler who goes next. The stepper has no policy: it only says whether a
 * thread's wait is over. A thread that is resumed before then sees its poll run
 * out, or its sleep end with a signal or at its deadline.
 */
#ifndef LWSCALE_SIM_STEPPER_H
#define LWSCALE_SIM_STEPPER_H

#include "coroutine.h"
#include "kernel.h"

enum step {
	/* These concern no other thread, but may take time, or the CPU: */
	STEP_BURN, /* @operand loops */
	STEP_REST, /* @operand pauses */
	STEP_CLOCK, /* @operand halves of a reading: a stamp is one */
	STEP_PREEMPT_POINT, /* @operand says whether it holds a lock */
	/* These touch @address: */
	STEP_READ,
	STEP_WRITE,
	STEP_UPDATE, /* an atomic read-modify-write */
	STEP_WAKE, /* @operand is 0 if the engine does it, and not a lock */
	/* These wait: */
	STEP_POLL, /* until *address has none of @operand's bits, or for @spins */
	STEP_PAUSE, /* until *address is not @operand */
	STEP_SLEEP, /* likewise, or until @deadline */
	STEP_AWAIT, /* until @condition() */
	STEP_DONE,
};

struct stepped {
	/* What it will do when it is next chosen: */
	enum step step;
	const void *address;
	int operand;
	u32 spins; /* a timing model counts them down */
	bool for_change; /* the poll is until *address is not @operand */
	bool brief; /* if the poll runs out, it will do something else */
	u64 deadline;
	bool interruptible;
	bool (*condition)(void);

	bool signalled; /* a sleep that is cut short ends with a signal */
	void (*body)(struct stepped *thread);
	struct coroutine coroutine;
	char stack[64 << 10];
};

/* Returns who goes next, or NULL to stop. @running is NULL at the start. */
typedef struct stepped *scheduler_fn(struct stepped *running);

extern u64 stepper_now;

void stepper_prepare(struct stepped *thread, void (*body)(struct stepped *));
/* Returns when @scheduler stops. Unfinished threads are simply dropped. */
void stepper_run(scheduler_fn *scheduler);
bool stepper_is_ready(const struct stepped *thread);

static inline bool step_is_local(enum step step)
{
	return step < STEP_READ;
}

/* For the threads. Outside stepper_run(), an access is no step. */
void stepper_access(enum step step, const void *address);
void stepper_local(enum step step, int operand);
/* Returns how often it paused. */
u32 stepper_poll(const int *word, int bits, u32 limit, bool brief);
u32 stepper_poll_while(const int *word, int value, u32 limit);
void stepper_wake(int *count, bool by_lock);
void stepper_pause(void);
int stepper_sleep(const int *count, int ticket, u64 deadline,
		  bool interruptible);
void stepper_await(bool (*condition)(void));

#endif
