// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lw-split's writers and watchers. */
#include "locks/list.h"
#include "locks/lw_split.h"

#define LAST_PART (SPLIT_PARTS - 1)

struct lw_split_thread {
	u32 watched_part; /* the one that refused a Try */
};

static struct lw *part(void *memory, u32 index)
{
	struct lw_split *lock = memory;

	return &lock->parts[index].lw;
}

static struct lw *watched_part(void *lock, struct lock_ctx *me)
{
	return part(lock, thread_state(me, lw_split)->watched_part);
}

void lw_split_release_first(struct lw_split *lock, struct lock_ctx *me,
			    u32 count)
{
	while (count)
		lw_cas_release(part(lock, --count), me, LWSCALE_EXCLUSIVE, 0);
}

/* From part @next on, as far as they are free. Returns the first that is not. */
static u32 take_free_parts(struct lw_split *lock, struct lock_ctx *me, u32 next)
{
	while (next < SPLIT_PARTS &&
	       !lw_cas_try(part(lock, next), me, LWSCALE_EXCLUSIVE,
			   ATTEMPT_WOKEN))
		next++;
	return next;
}

/* Writers queue at the first part, so that is where one is overtaken. */
static u32 try_all_parts(struct lw_split *lock, struct lock_ctx *me,
			 enum attempt attempt)
{
	int before = atomic_read(&part(lock, 0)->state);
	u32 taken = take_free_parts(lock, me, 0);

	if (taken == SPLIT_PARTS)
		lw_count_overtake(me, LWSCALE_EXCLUSIVE, attempt, before);
	return taken;
}

/* However many parts are taken, this is one wait. */
static noinline int lw_split_wait(struct lw_split *lock, struct lock_ctx *me,
				  u32 next)
{
	u64 began = stat_begin_wait(me, lock, LWSCALE_EXCLUSIVE);
	int err;

	do {
		me->held += !!next;
		err = lw_queue_and_retry(part(lock, next), me,
					 LWSCALE_EXCLUSIVE, lw_cas_try);
		me->held -= !!next;
		if (err) {
			lw_split_release_first(lock, me, next);
			break;
		}
		next = take_free_parts(lock, me, next + 1);
	} while (next < SPLIT_PARTS);
	return stat_end_wait(me, began, err);
}

int lw_split_acquire_all(struct lw_split *lock, struct lock_ctx *me)
{
	u32 next = try_all_parts(lock, me, ATTEMPT_FIRST);

	return next == SPLIT_PARTS ? 0 : lw_split_wait(lock, me, next);
}

/* A newcomer remembers which part refused it, in case it goes on to watch. */
static int lw_split_try(void *lock, struct lock_ctx *me, enum lwscale_mode mode,
			enum attempt attempt)
{
	u32 index = lw_split_index(me);

	if (mode == LWSCALE_SHARED) {
		if (!lw_cas_try(part(lock, index), me, mode, attempt))
			return 0;
	} else {
		index = try_all_parts(lock, me, attempt);
		if (index == SPLIT_PARTS)
			return 0;
		lw_split_release_first(lock, me, index);
	}
	if (attempt == ATTEMPT_FIRST)
		thread_state(me, lw_split)->watched_part = index;
	return -EBUSY;
}

static int lw_split_watch(void *lock, struct lock_ctx *me,
			  enum watch_kind watch, enum lwscale_mode mode)
{
	if (watch == WATCH_VARIABLE)
		thread_state(me, lw_split)->watched_part = LAST_PART;
	return lw_watch(watched_part(lock, me), me, watch, mode);
}

static void lw_split_unwatch(void *lock, struct lock_ctx *me)
{
	lw_leave_queue(watched_part(lock, me), me);
}

/*
 * The variable was stored with a full barrier, and a watcher sets HAS_WAITERS
 * with one before it reads that. So a part without the bit can be skipped.
 */
static void lw_split_notify(void *lock, struct lock_ctx *me)
{
	u32 i;

	for (i = 0; i < SPLIT_PARTS; i++)
		if (atomic_read(&part(lock, i)->state) & LW_HAS_WAITERS)
			lw_notify(part(lock, i), me);
}

static int lw_split_is_exclusive(void *lock, struct lock_ctx *me)
{
	return lw_is_exclusive(part(lock, LAST_PART), me);
}

static const struct watch_ops lw_split_watching = {
	.watch = lw_split_watch,
	.unwatch = lw_split_unwatch,
	.notify = lw_split_notify,
	.is_exclusive = lw_split_is_exclusive,
};

static int lw_split_init(void *lock, const struct lock_domain *domain)
{
	u32 i;

	for (i = 0; i < SPLIT_PARTS; i++)
		lw_init(part(lock, i), domain);
	return 0;
}

const struct lock_kind lw_split_kind = {
	.name = "lw-split",
	.help = "16 padded lw-cas: a reader takes one, a writer takes all",
	.flags = KIND_LWLOCK,
	.size = sizeof(struct lw_split),
	.init = lw_split_init,
	.try_acquire = lw_split_try,
	.watching = &lw_split_watching,
};
