// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a lock object's holder can do, and the rules that keep the lock sound. */
#include <linux/time_namespace.h>

#include "locks/lwlock.h"
#include "object.h"

#define ACQUIRE_FLAGS (LWSCALE_ACQUIRE_TRY | LWSCALE_ACQUIRE_OR_WAIT)

static const struct lock_kind *kind_of(const struct holder *holder)
{
	return lock_kinds[holder->object->id];
}

/* The caller's CLOCK_MONOTONIC is not ours if it has a time namespace. */
static void set_deadline(struct holder *holder, u64 deadline)
{
	struct timespec64 now;
	u64 left;

	holder->lock_ctx.deadline = HOST_FOREVER;
	if (!deadline)
		return;
	ktime_get_ts64(&now);
	timens_add_monotonic(&now);
	left = deadline - min_t(u64, deadline, timespec64_to_ns(&now));
	if (left < KTIME_MAX / 2)
		holder->lock_ctx.deadline = host_clock() + left;
}

/*
 * Once an inner spinlock has stuck, the lock's state means nothing, and no
 * release will wake its sleepers. So every call on the lock ends with this.
 */
static int check_sound(const struct holder *holder)
{
	struct lock_domain *domain = &holder->object->domain;

	if (domain_state(domain) != RUN_STUCK)
		return 0;
	domain_wake_all(domain);
	return -ENOTRECOVERABLE;
}

static int take(struct holder *holder, enum lwscale_mode mode, u32 flags)
{
	struct object *object = holder->object;
	struct lock_ctx *me = &holder->lock_ctx;

	if (flags & LWSCALE_ACQUIRE_TRY)
		return kind_of(holder)->try_acquire(object->lock, me, mode,
						    ATTEMPT_FIRST);
	if (flags & LWSCALE_ACQUIRE_OR_WAIT)
		return lwlock_acquire_or_wait(object->id, object->lock, me,
					      mode);
	return lock_acquire_by_id(object->id, object->lock, me, mode);
}

/* Readers are warned too, but only a writer can repair, so only it settles. */
static int tell_of_death(struct holder *holder)
{
	struct object *object = holder->object;

	if (!READ_ONCE(object->owner_died))
		return 0;
	if (holder->holds == LWSCALE_EXCLUSIVE)
		WRITE_ONCE(object->owner_died, false);
	return -EOWNERDEAD;
}

/* A holder may have moved to a CPU whose clock is a little behind. */
static u64 elapsed(u64 from, u64 to)
{
	return max_t(s64, to - from, 0);
}

int holder_acquire(struct holder *holder, struct lwscale_acquire *request)
{
	const struct lock_kind *kind = kind_of(holder);
	enum lwscale_mode mode;
	u64 asked_at = host_sample_clock(), waits;
	int token, err;

	if (request->mode > LWSCALE_EXCLUSIVE ||
	    request->flags & ~ACQUIRE_FLAGS || request->flags == ACQUIRE_FLAGS)
		return -EINVAL;
	if ((request->flags & LWSCALE_ACQUIRE_OR_WAIT) && !kind->watching)
		return -EOPNOTSUPP;
	/* Even shared: a fair lock would queue it behind a waiting writer. */
	if (holder->holds != HOLDS_NOTHING)
		return -EDEADLK;
	mode = array_index_nospec(request->mode, NR_MODES);

	waits = holder->stats[mode].count[COUNT_CONTENDED];
	set_deadline(holder, request->deadline_ns);
	token = check_sound(holder) ?: take(holder, mode, request->flags);
	err = check_sound(holder);
	if (token < 0)
		return err ?: token;

	WRITE_ONCE(holder->holds, kind->flags & LWSCALE_LOCK_SHARED ?
					  mode :
					  LWSCALE_EXCLUSIVE);
	holder->asked = mode;
	holder->token = token;
	holder->acquired_at = host_sample_clock();
	holder->stats[mode].count[COUNT_ACQUIRED]++;
	lock_stats_add_acquire(&holder->stats[mode],
			       elapsed(asked_at, holder->acquired_at), waits);
	return tell_of_death(holder);
}

static void let_go(struct holder *holder, const u64 *clear_to)
{
	struct object *object = holder->object;
	enum lwscale_mode mode = holder->asked;

	histogram_add(&holder->stats[mode].holds,
		      elapsed(holder->acquired_at, host_sample_clock()));
	WRITE_ONCE(holder->holds, HOLDS_NOTHING);
	if (clear_to)
		lwlock_release_and_clear(object->id, object->lock,
					 &holder->lock_ctx, holder->token,
					 &object->variable, *clear_to);
	else
		lock_release_by_id(object->id, object->lock, &holder->lock_ctx,
				   mode, holder->token);
	check_sound(holder);
}

static int check_may_set_variable(const struct holder *holder)
{
	if (!kind_of(holder)->watching)
		return -EOPNOTSUPP;
	return holder->holds == LWSCALE_EXCLUSIVE ? 0 : -EPERM;
}

int holder_release(struct holder *holder, struct lwscale_release *request)
{
	bool clear = request->flags & LWSCALE_RELEASE_CLEAR;
	int err;

	if (request->flags & ~LWSCALE_RELEASE_CLEAR || request->pad ||
	    (request->value && !clear))
		return -EINVAL;
	if (clear)
		err = check_may_set_variable(holder);
	else
		err = holder->holds == HOLDS_NOTHING ? -EPERM : 0;
	if (!err)
		let_go(holder, clear ? &request->value : NULL);
	return err;
}

int holder_wait_var(struct holder *holder, struct lwscale_wait_var *request)
{
	struct object *object = holder->object;
	int result;

	request->changed = 0;
	if (request->flags)
		return -EINVAL;
	if (!kind_of(holder)->watching)
		return -EOPNOTSUPP;
	if (holder->holds == LWSCALE_EXCLUSIVE)
		return -EDEADLK;
	/* Some locks cannot tell a writer who waits for us from a holder. */
	if (holder->holds == LWSCALE_SHARED)
		return check_sound(holder);

	set_deadline(holder, request->deadline_ns);
	result = check_sound(holder) ?:
			 lwlock_wait_for_variable(object->id, object->lock,
						  &holder->lock_ctx,
						  &object->variable,
						  &request->value);
	request->changed = result > 0;
	return check_sound(holder) ?: min(result, 0);
}

int holder_update_var(struct holder *holder, struct lwscale_update_var *request)
{
	struct object *object = holder->object;
	int err;

	if (request->flags || request->pad)
		return -EINVAL;
	err = check_may_set_variable(holder);
	if (err)
		return err;
	lwlock_update_variable(object->id, object->lock, &holder->lock_ctx,
			       &object->variable, request->value);
	check_sound(holder);
	return 0;
}

void holder_detach(struct holder *holder)
{
	struct object *object = holder->object;

	/* The release publishes this to the next holder. */
	if (holder->holds == LWSCALE_EXCLUSIVE)
		WRITE_ONCE(object->owner_died, true);
	if (holder->holds != HOLDS_NOTHING)
		let_go(holder, NULL);

	mutex_lock(&object->mutex);
	holder->attached = false;
	mutex_unlock(&object->mutex);
	object_put(object);
}
