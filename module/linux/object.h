/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A lock that processes take one call at a time, and its holders. */
#ifndef LWSCALE_LINUX_OBJECT_H
#define LWSCALE_LINUX_OBJECT_H

#include <linux/kref.h>

#include "locks/setup.h"

enum {
	HOLDS_NOTHING = -1
};

/*
 * One place in the lock's domain. It outlasts each process that has it, and so do
 * its counts. Whoever has it is its only writer; others may glance at it.
 */
struct holder {
	struct lock_ctx lock_ctx;
	struct object *object;
	bool attached; /* object->mutex */
	int holds; /* an enum lwscale_mode, or HOLDS_NOTHING */
	enum lwscale_mode asked; /* differs if the lock has no shared mode */
	int token;
	u64 acquired_at;
	struct lock_stats stats[NR_MODES];
};

struct object {
	struct lock_domain domain;
	struct kref references; /* its own file, and each attachment */
	enum lock_id id;
	void *lock;
	atomic64_t variable;
	bool owner_died; /* written only with the lock held exclusively */
	struct mutex mutex; /* covers @holders, and who is attached */
	struct holder **holders; /* NULL until a number's first use */
	struct host_pages pages; /* the domain's, and then the lock */
};

/* These two return an ERR_PTR() on failure. */
struct object *object_create(const struct lwscale_lock_create *request);
struct holder *object_attach(struct object *object);
void object_put(struct object *object);
void object_read_state(struct object *object, struct lwscale_lock_state *state);
int object_results(struct object *object, struct lwscale_results *request);

/* holder.c. The caller sees to it that a holder does one of these at a time. */
int holder_acquire(struct holder *holder, struct lwscale_acquire *request);
int holder_release(struct holder *holder, struct lwscale_release *request);
int holder_wait_var(struct holder *holder, struct lwscale_wait_var *request);
int holder_update_var(struct holder *holder,
		      struct lwscale_update_var *request);
/* Releases what it holds, and frees its number. */
void holder_detach(struct holder *holder);

#endif
