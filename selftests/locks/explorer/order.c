// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The order that each fair lock promises, judged from outside it. */
#include "execution.h"

static enum lock_order promise(const struct execution *execution)
{
	return lock_kinds[execution->program->lock]->order;
}

static bool is_queued(const struct execution *execution, u32 who)
{
	const struct waiter *waiter = execution->threads[who].ctx.waiter;

	return waiter->queued && !waiter->watch;
}

/* Whether it waits in the way that earns the promise. A first waiter watches. */
static bool is_owed(const struct execution *execution, u32 who)
{
	const struct program *program = execution->program;
	const struct test_thread *thread = &execution->threads[who];
	const struct waiter *waiter = thread->ctx.waiter;

	if (promise(execution) != ORDER_CLAIM)
		return is_queued(execution, who);
	return waiter->queued && waiter->watch &&
	       !program->tunables.values[program->lock][HANDOFF_AFTER] &&
	       (thread->state.op->action == ACQUIRE ||
		thread->state.op->action == UPDATE_VARIABLE);
}

/*
 * +fair sets FAIR once the run's first reader has left, and that is one of
 * those under way now. Any other writer, and any reader that has queued, may
 * clear it again, so then nothing is claimed.
 */
static void watch_fair_bit(struct execution *execution, u32 writer,
			   bool just_slept)
{
	struct op_state *state = &execution->threads[writer].state;
	bool read_held = false;

	for (u32 i = 0; i < execution->program->threads; i++) {
		const struct op_state *other = &execution->threads[i].state;

		if (i == writer || !other->op)
			continue;
		if (other->op->mode == LWSCALE_EXCLUSIVE || other->joined_at)
			state->fair_unknown = true;
		if (just_slept)
			state->early_readers |= BIT(i);
		read_held |= other->holding;
	}
	if ((just_slept && !read_held) ||
	    (state->slept_at && !is_queued(execution, writer)))
		state->fair_unknown = true;
}

void order_observe(struct execution *execution)
{
	if (promise(execution) == ORDER_NONE)
		return;
	for (u32 i = 0; i < execution->program->threads; i++) {
		const struct stepped *stepped = &execution->threads[i].stepped;
		struct op_state *state = &execution->threads[i].state;
		bool just_slept;

		if (!state->op)
			continue;
		if (!state->spun_at && spins_in_queue(stepped))
			state->spun_at = execution->now;
		if (!state->joined_at &&
		    execution->threads[i].ctx.waiter->queued)
			state->joined_at = execution->now;
		just_slept = !state->slept_at && is_owed(execution, i) &&
			     stepped->step == STEP_SLEEP &&
			     stepped->interruptible;
		if (just_slept)
			state->slept_at = execution->now;
		if (promise(execution) == ORDER_FAIR && !state->fair_unknown &&
		    state->op->mode == LWSCALE_EXCLUSIVE)
			watch_fair_bit(execution, i, just_slept);
	}
}

void order_op_ended(struct execution *execution, u32 who)
{
	for (u32 i = 0; i < execution->program->threads; i++) {
		struct op_state *state = &execution->threads[i].state;

		if (state->early_readers == BIT(who))
			state->fair_since = execution->now;
		state->early_readers &= ~BIT(who);
	}
}

static bool arrived_before(const struct op_state *waiter,
			   const struct op_state *state)
{
	if (state->joined_at && state->op->action != ACQUIRE_OR_WAIT)
		return waiter->joined_at &&
		       waiter->joined_at < state->joined_at;
	return waiter->slept_at && waiter->slept_at < state->started_at;
}

/* One who gives up is owed nothing, and it may be doing so unseen. */
static bool passes_first(const struct op_state *first,
			 const struct op_state *state)
{
	return first->slept_at && first->slept_at < state->started_at &&
	       !first->served && !first->op->give_up &&
	       first->op->on_neighbour == state->op->on_neighbour &&
	       (first->op->mode == LWSCALE_EXCLUSIVE ||
		state->op->mode == LWSCALE_EXCLUSIVE);
}

/* One who has given up before may take its old place again, or wait for that to be cleared. */
static bool passes_spinner(const struct test_thread *spinner,
			   const struct test_thread *thread)
{
	const struct op_state *state = &spinner->state;

	return state->spun_at && state->spun_at < thread->state.started_at &&
	       !state->served && !state->op->give_up && !spinner->gave_up &&
	       !thread->gave_up;
}

const char *order_check(const struct execution *execution, u32 who)
{
	const struct op_state *state = &execution->threads[who].state;

	/* A thread that acts on the past cannot be judged by what happened meanwhile. */
	if (memory_stale_loads())
		return NULL;
	for (u32 i = 0; i < execution->program->threads; i++) {
		const struct op_state *waiter = &execution->threads[i].state;

		if (i != who && promise(execution) == ORDER_CLAIM &&
		    passes_first(waiter, state))
			return "an overdue first waiter was overtaken after it had slept";
		if (i != who && promise(execution) == ORDER_SPINNING &&
		    passes_spinner(&execution->threads[i],
				   &execution->threads[who]))
			return "a spinner was overtaken";
		if (i == who || !is_queued(execution, i))
			continue;
		if (promise(execution) == ORDER_FIFO &&
		    arrived_before(waiter, state))
			return "a waiter was overtaken";
		if (promise(execution) == ORDER_FAIR && !waiter->fair_unknown &&
		    waiter->fair_since &&
		    waiter->fair_since <= state->started_at)
			return "a reader passed a writer after the first reader had left";
	}
	return NULL;
}
