/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's own locks, called just as their users would. */
#ifndef LWSCALE_LINUX_HOST_RIVALS_H
#define LWSCALE_LINUX_HOST_RIVALS_H

#include <linux/percpu-rwsem.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>

#include "locks/base/lock.h"

#define HOST_RIVALS(X) \
	X(k_spinlock) X(k_rwlock) X(k_mutex) X(k_rwsem) X(k_percpu_rwsem)

extern const struct lock_kind k_spinlock_kind, k_rwlock_kind, k_mutex_kind,
	k_rwsem_kind, k_percpu_rwsem_kind;

/*
 * Sparse cannot pair a lock with an unlock that a switch selects, so
 * __release() and __acquire() tell it not to try. They generate no code.
 */
static __always_inline int k_spinlock_acquire(void *memory, struct lock_ctx *me,
					      enum lwscale_mode mode)
{
	spinlock_t *lock = memory;

	host_drop_guard_on_rt(&me->thread);
	spin_lock(lock);
	__release(lock);
	host_retake_guard_on_rt(&me->thread);
	return 0;
}

static __always_inline void k_spinlock_release(void *memory,
					       struct lock_ctx *me,
					       enum lwscale_mode mode,
					       int token)
{
	spinlock_t *lock = memory;

	host_drop_guard_on_rt(&me->thread);
	__acquire(lock);
	spin_unlock(lock);
	host_retake_guard_on_rt(&me->thread);
}

static __always_inline int k_rwlock_acquire(void *memory, struct lock_ctx *me,
					    enum lwscale_mode mode)
{
	rwlock_t *lock = memory;

	host_drop_guard_on_rt(&me->thread);
	if (mode == LWSCALE_SHARED)
		read_lock(lock);
	else
		write_lock(lock);
	__release(lock);
	host_retake_guard_on_rt(&me->thread);
	return 0;
}

static __always_inline void k_rwlock_release(void *memory, struct lock_ctx *me,
					     enum lwscale_mode mode, int token)
{
	rwlock_t *lock = memory;

	host_drop_guard_on_rt(&me->thread);
	__acquire(lock);
	if (mode == LWSCALE_SHARED)
		read_unlock(lock);
	else
		write_unlock(lock);
	host_retake_guard_on_rt(&me->thread);
}

static __always_inline int k_mutex_acquire(void *lock, struct lock_ctx *me,
					   enum lwscale_mode mode)
{
	int err;

	host_drop_guard(&me->thread);
	err = mutex_lock_killable(lock);
	host_retake_guard(&me->thread);
	return err;
}

static __always_inline void k_mutex_release(void *lock, struct lock_ctx *me,
					    enum lwscale_mode mode, int token)
{
	host_drop_guard_on_rt(&me->thread);
	mutex_unlock(lock);
	host_retake_guard_on_rt(&me->thread);
}

static __always_inline int k_rwsem_acquire(void *lock, struct lock_ctx *me,
					   enum lwscale_mode mode)
{
	int err;

	host_drop_guard(&me->thread);
	if (mode == LWSCALE_SHARED)
		err = down_read_killable(lock);
	else
		err = down_write_killable(lock);
	host_retake_guard(&me->thread);
	return err;
}

static __always_inline void k_rwsem_release(void *lock, struct lock_ctx *me,
					    enum lwscale_mode mode, int token)
{
	host_drop_guard_on_rt(&me->thread);
	if (mode == LWSCALE_SHARED)
		up_read(lock);
	else
		up_write(lock);
	host_retake_guard_on_rt(&me->thread);
}

static __always_inline int
k_percpu_rwsem_acquire(void *lock, struct lock_ctx *me, enum lwscale_mode mode)
{
	host_drop_guard(&me->thread);
	if (mode == LWSCALE_SHARED)
		percpu_down_read(lock);
	else
		percpu_down_write(lock);
	host_retake_guard(&me->thread);
	return 0;
}

static __always_inline void k_percpu_rwsem_release(void *lock,
						   struct lock_ctx *me,
						   enum lwscale_mode mode,
						   int token)
{
	host_drop_guard_on_rt(&me->thread);
	if (mode == LWSCALE_SHARED)
		percpu_up_read(lock);
	else
		percpu_up_write(lock);
	host_retake_guard_on_rt(&me->thread);
}

#endif
