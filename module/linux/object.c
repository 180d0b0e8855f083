// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The life of a lock object. */
#include <linux/err.h>

#include "engine/clocks.h"
#include "engine/records.h"
#include "engine/request.h"
#include "object.h"

#define DEFAULT_HOLDERS 64
#define MAX_HOLDERS 4096
/* The cap on all objects together, and the least that one counts against it. */
#define MAX_PLACES 65536
#define MIN_PLACES 16

static atomic_t places_taken;

static int places_of(u32 holders)
{
	return max_t(u32, holders, MIN_PLACES);
}

static bool take_places(u32 holders)
{
	int old = atomic_read(&places_taken);

	while (old + places_of(holders) <= MAX_PLACES)
		if (atomic_try_cmpxchg(&places_taken, &old,
				       old + places_of(holders)))
			return true;
	return false;
}

static void object_free(struct kref *references)
{
	struct object *object =
		container_of(references, struct object, references);
	const struct lock_kind *kind = lock_kinds[object->id];
	u32 i;

	if (object->lock && kind->destroy)
		kind->destroy(object->lock);
	for (i = 0; object->holders && i < object->domain.size; i++)
		host_free(object->holders[i]);
	host_free(object->holders);
	host_unmap(&object->pages);
	atomic_sub(places_of(object->domain.size), &places_taken);
	host_free(object);
}

void object_put(struct object *object)
{
	kref_put(&object->references, object_free);
}

static int build(struct object *object, u32 holders)
{
	const struct lock_kind *kind = lock_kinds[object->id];
	size_t offset = domain_bytes(holders);
	int err;

	object->holders = host_alloc(holders * sizeof(*object->holders));
	if (!object->holders)
		return -ENOMEM;
	/* If it started again after each signal, a fast timer could starve it. */
	err = host_map_killable(&object->pages,
				offset + lock_bytes(kind, holders));
	if (err)
		return err;
	domain_init(&object->domain, object->pages.base, holders, false, NULL);
	if (kind->init)
		err = kind->init(object->pages.base + offset, &object->domain);
	if (!err)
		object->lock = object->pages.base + offset;
	return err;
}

struct object *object_create(const struct lwscale_lock_create *request)
{
	u32 holders = request->max_holders ?: DEFAULT_HOLDERS;
	struct object *object;
	int id, err;

	if (request->flags || holders > MAX_HOLDERS || !is_name(request->lock))
		return ERR_PTR(-EINVAL);
	id = lock_find(request->lock);
	if (id < 0)
		return ERR_PTR(id);
	if (!lock_is_ours(lock_kinds[id]) || !clocks_time_waits())
		return ERR_PTR(-EOPNOTSUPP);

	object = host_alloc(sizeof(*object));
	if (!object)
		return ERR_PTR(-ENOMEM);
	if (!take_places(holders)) {
		host_free(object);
		return ERR_PTR(-ENOSPC);
	}
	kref_init(&object->references);
	mutex_init(&object->mutex);
	object->id = id;
	object->domain.size = holders;
	err = build(object, holders);
	if (err) {
		object_put(object);
		return ERR_PTR(err);
	}
	return object;
}

static struct holder *new_holder(struct object *object, u32 index)
{
	struct holder *holder = host_alloc(sizeof(*holder));

	if (!holder)
		return NULL;
	/* Like a backend, it may be preempted anywhere. */
	host_thread_init(&holder->lock_ctx.thread, LWSCALE_ISOLATION_NONE,
			 true);
	lock_ctx_init(&holder->lock_ctx, &object->domain, index, host_clock());
	stat_init(&holder->lock_ctx, holder->stats);
	holder->object = object;
	holder->holds = HOLDS_NOTHING;
	return holder;
}

static struct holder *find_place(struct object *object)
{
	struct holder **place = object->holders;
	u32 i;

	for (i = 0; i < object->domain.size; i++, place++) {
		if (!*place)
			*place = new_holder(object, i);
		if (!*place)
			return ERR_PTR(-ENOMEM);
		if (!(*place)->attached)
			return *place;
	}
	return ERR_PTR(-EUSERS);
}

struct holder *object_attach(struct object *object)
{
	struct holder *holder;

	mutex_lock(&object->mutex);
	holder = find_place(object);
	if (!IS_ERR(holder)) {
		holder->attached = true;
		atomic_set(&holder->lock_ctx.cancelled, 0);
		kref_get(&object->references);
	}
	mutex_unlock(&object->mutex);
	return holder;
}

void object_read_state(struct object *object, struct lwscale_lock_state *state)
{
	struct holder *holder;
	u32 i;

	state->flags =
		READ_ONCE(object->owner_died) ? LWSCALE_STATE_OWNER_DIED : 0;
	state->max_holders = object->domain.size;
	state->variable = atomic64_read(&object->variable);

	mutex_lock(&object->mutex);
	for (i = 0; i < object->domain.size && object->holders[i]; i++) {
		holder = object->holders[i];
		state->attached += holder->attached;
		state->shared += READ_ONCE(holder->holds) == LWSCALE_SHARED;
		state->exclusive += READ_ONCE(holder->holds) ==
				    LWSCALE_EXCLUSIVE;
		/* A wake-up takes its sleeper off the wait queue at once. */
		state->sleeping +=
			wq_has_sleeper(&holder->lock_ctx.waiter->event.queue);
	}
	mutex_unlock(&object->mutex);
}

/* A holder that is at work may be counting as we read, which does no harm. */
int object_results(struct object *object, struct lwscale_results *request)
{
	const struct holder *holder;
	struct recorder out;
	int err = recorder_start(&out, request, object->domain.size);

	if (err)
		return err;
	mutex_lock(&object->mutex);
	holder = object->holders[request->worker];
	mutex_unlock(&object->mutex);
	if (!holder)
		return -ENODATA;
	record_class(&out, 0, lock_kinds[object->id], holder->stats);
	return out.err;
}
