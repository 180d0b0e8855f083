// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "stepper.h"

u64 stepper_now;

static scheduler_fn *choose;
static struct stepped *running;
static struct coroutine outside;

static void reschedule(enum step step)
{
	struct stepped *me = running;

	me->step = step;
	running = choose(me);
	if (running != me)
		coroutine_switch(&me->coroutine,
				 running ? &running->coroutine : &outside);
}

static void start(void)
{
	running->body(running);
	reschedule(STEP_DONE);
}

void stepper_prepare(struct stepped *thread, void (*body)(struct stepped *))
{
	thread->step = STEP_READ;
	thread->signalled = false;
	thread->body = body;
	coroutine_prepare(&thread->coroutine, start, thread->stack,
			  sizeof(thread->stack));
}

void stepper_run(scheduler_fn *scheduler)
{
	choose = scheduler;
	running = choose(NULL);
	if (running)
		coroutine_switch(&outside, &running->coroutine);
}

bool stepper_is_ready(const struct stepped *thread)
{
	const int *word = thread->address;

	switch (thread->step) {
	case STEP_POLL:
		return thread->for_change ? *word != thread->operand :
					    !(*word & thread->operand);
	case STEP_PAUSE:
	case STEP_SLEEP:
		return *word != thread->operand;
	case STEP_AWAIT:
		return thread->condition();
	default:
		return thread->step != STEP_DONE;
	}
}

void stepper_access(enum step step, const void *address)
{
	if (!running)
		return;
	running->address = address;
	reschedule(step);
}

void stepper_local(enum step step, int operand)
{
	if (!running)
		return;
	running->operand = operand;
	reschedule(step);
}

void stepper_wake(int *count, bool by_lock)
{
	if (running)
		running->operand = by_lock;
	stepper_access(STEP_WAKE, count);
	++*count;
}

/* Returns whether the wait ended because it was over. */
static bool wait_on(enum step step, const int *word, int operand)
{
	running->address = word;
	running->operand = operand;
	reschedule(step);
	return stepper_is_ready(running);
}

static u32 poll(const int *word, int operand, u32 limit)
{
	running->spins = limit;
	return wait_on(STEP_POLL, word, operand) ? limit - running->spins :
						   limit;
}

u32 stepper_poll(const int *word, int bits, u32 limit, bool brief)
{
	running->for_change = false;
	running->brief = brief;
	return poll(word, bits, limit);
}

u32 stepper_poll_while(const int *word, int value, u32 limit)
{
	running->for_change = true;
	running->brief = false;
	return poll(word, value, limit);
}

/* A pause follows a failed attempt on a word. Until that changes, so will all. */
void stepper_pause(void)
{
	const int *word = running->address;

	wait_on(STEP_PAUSE, word, *word);
}

int stepper_sleep(const int *count, int ticket, u64 deadline,
		  bool interruptible)
{
	running->deadline = deadline;
	running->interruptible = interruptible;
	if (wait_on(STEP_SLEEP, count, ticket))
		return 0;
	if (interruptible && running->signalled)
		return -EINTR;
	stepper_now = max_t(u64, stepper_now, deadline);
	return -ETIMEDOUT;
}

void stepper_await(bool (*condition)(void))
{
	running->condition = condition;
	reschedule(STEP_AWAIT);
}
