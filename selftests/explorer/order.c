// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The order that each fair lock promises, judged from outside it. */
#include "cast.h"

static enum lock_order promise(const struct cast *cast)
{
	return lock_kinds[cast->program->lock]->order;
}

static bool is_queued(const struct cast *cast, u32 who)
{
	const struct waiter *waiter = cast->players[who].locker.waiter;

	return waiter->queued && !waiter->watch;
}

/* Whether it waits in the way that earns the promise. A leader watches. */
static bool is_owed(const struct cast *cast, u32 who)
{
	const struct player *player = &cast->players[who];
	const struct waiter *waiter = player->locker.waiter;

	if (promise(cast) != ORDER_CLAIM)
		return is_queued(cast, who);
	return waiter->queued && waiter->watch &&
	       (player->turn.op->action == ACQUIRE ||
		player->turn.op->action == UPDATE_VARIABLE);
}

/*
 * +fair shuts the door once the run's first reader has left, and that is one of
 * those under way now. Any other writer, and any reader that has queued, may
 * open it again, so then nothing is claimed.
 */
static void watch_door(struct cast *cast, u32 writer, bool just_slept)
{
	struct turn *turn = &cast->players[writer].turn;
	bool read_held = false;

	for (u32 i = 0; i < cast->program->threads; i++) {
		const struct turn *other = &cast->players[i].turn;

		if (i == writer || !other->op)
			continue;
		if (other->op->mode == LWSCALE_EXCLUSIVE || other->joined_at)
			turn->door_unknown = true;
		if (just_slept)
			turn->door_holders |= BIT(i);
		read_held |= other->holding;
	}
	if ((just_slept && !read_held) ||
	    (turn->slept_at && !is_queued(cast, writer)))
		turn->door_unknown = true;
}

void order_observe(struct cast *cast)
{
	if (promise(cast) == ORDER_NONE)
		return;
	for (u32 i = 0; i < cast->program->threads; i++) {
		const struct stepped *thread = &cast->players[i].thread;
		struct turn *turn = &cast->players[i].turn;
		bool just_slept;

		if (!turn->op)
			continue;
		if (!turn->joined_at && cast->players[i].locker.waiter->queued)
			turn->joined_at = cast->now;
		just_slept = !turn->slept_at && is_owed(cast, i) &&
			     thread->step == STEP_SLEEP &&
			     thread->interruptible;
		if (just_slept)
			turn->slept_at = cast->now;
		if (promise(cast) == ORDER_FAIR && !turn->door_unknown &&
		    turn->op->mode == LWSCALE_EXCLUSIVE)
			watch_door(cast, i, just_slept);
	}
}

void order_note_end(struct cast *cast, u32 who)
{
	for (u32 i = 0; i < cast->program->threads; i++) {
		struct turn *turn = &cast->players[i].turn;

		if (turn->door_holders == BIT(who))
			turn->door_shut_at = cast->now;
		turn->door_holders &= ~BIT(who);
	}
}

static bool arrived_before(const struct turn *waiter, const struct turn *turn)
{
	if (turn->joined_at && turn->op->action != ACQUIRE_OR_WAIT)
		return waiter->joined_at && waiter->joined_at < turn->joined_at;
	return waiter->slept_at && waiter->slept_at < turn->started_at;
}

/* One who gives up is owed nothing, and it may be doing so unseen. */
static bool passes_leader(const struct turn *leader, const struct turn *turn)
{
	return leader->slept_at && leader->slept_at < turn->started_at &&
	       !leader->served && !leader->op->patience &&
	       leader->op->on_neighbour == turn->op->on_neighbour &&
	       (leader->op->mode == LWSCALE_EXCLUSIVE ||
		turn->op->mode == LWSCALE_EXCLUSIVE);
}

const char *order_check(const struct cast *cast, u32 who)
{
	const struct turn *turn = &cast->players[who].turn;

	for (u32 i = 0; i < cast->program->threads; i++) {
		const struct turn *waiter = &cast->players[i].turn;

		if (i != who && promise(cast) == ORDER_CLAIM &&
		    passes_leader(waiter, turn))
			return "a leader was overtaken after it had slept";
		if (i == who || !is_queued(cast, i))
			continue;
		if (promise(cast) == ORDER_FIFO && arrived_before(waiter, turn))
			return "a waiter was overtaken";
		if (promise(cast) == ORDER_FAIR && !waiter->door_unknown &&
		    waiter->door_shut_at &&
		    waiter->door_shut_at <= turn->started_at)
			return "a reader passed a writer after the first reader had left";
	}
	return NULL;
}
