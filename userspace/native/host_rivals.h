/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* glibc's, Concurrency Kit's and nsync's locks, called just as their users would. */
#ifndef LWSCALE_NATIVE_HOST_RIVALS_H
#define LWSCALE_NATIVE_HOST_RIVALS_H

#include <ck_brlock.h>
#include <ck_pflock.h>
#include <ck_rwlock.h>

#include "locks/base/lock.h"

#ifdef HAVE_NSYNC
#include <nsync_mu.h>

/* So that a program can link liblwscale.a without it. */
#pragma weak nsync_mu_lock
#pragma weak nsync_mu_unlock
#pragma weak nsync_mu_rlock
#pragma weak nsync_mu_runlock

#define OPTIONAL_RIVALS(X) X(nsync)

extern const struct lock_kind nsync_kind;

static __always_inline int nsync_acquire(void *lock, struct lock_ctx *me,
					 enum lwscale_mode mode)
{
	if (mode == LWSCALE_SHARED)
		nsync_mu_rlock(lock);
	else
		nsync_mu_lock(lock);
	return 0;
}

static __always_inline void nsync_release(void *lock, struct lock_ctx *me,
					  enum lwscale_mode mode, int token)
{
	if (mode == LWSCALE_SHARED)
		nsync_mu_runlock(lock);
	else
		nsync_mu_unlock(lock);
}
#else
#define OPTIONAL_RIVALS(X)
#endif

#define HOST_RIVALS(X)  \
	X(glibc_rwlock) \
	X(ck_rwlock) X(ck_pflock) X(ck_brlock) OPTIONAL_RIVALS(X)

extern const struct lock_kind glibc_rwlock_kind, ck_rwlock_kind, ck_pflock_kind,
	ck_brlock_kind;

/* Each reader has a counter of its own, which is the point of this lock. */
struct brlock {
	ck_brlock_t lock;
	char pad[PAD_BYTES - sizeof(ck_brlock_t)];
	struct {
		ck_brlock_reader_t reader;
		char pad[PAD_BYTES - sizeof(ck_brlock_reader_t)];
	} readers[];
};

static __always_inline int glibc_rwlock_acquire(void *lock, struct lock_ctx *me,
						enum lwscale_mode mode)
{
	return mode == LWSCALE_SHARED ? -pthread_rwlock_rdlock(lock) :
					-pthread_rwlock_wrlock(lock);
}

static __always_inline void glibc_rwlock_release(void *lock,
						 struct lock_ctx *me,
						 enum lwscale_mode mode,
						 int token)
{
	pthread_rwlock_unlock(lock);
}

static __always_inline int ck_rwlock_acquire(void *lock, struct lock_ctx *me,
					     enum lwscale_mode mode)
{
	if (mode == LWSCALE_SHARED)
		ck_rwlock_read_lock(lock);
	else
		ck_rwlock_write_lock(lock);
	return 0;
}

static __always_inline void ck_rwlock_release(void *lock, struct lock_ctx *me,
					      enum lwscale_mode mode, int token)
{
	if (mode == LWSCALE_SHARED)
		ck_rwlock_read_unlock(lock);
	else
		ck_rwlock_write_unlock(lock);
}

static __always_inline int ck_pflock_acquire(void *lock, struct lock_ctx *me,
					     enum lwscale_mode mode)
{
	if (mode == LWSCALE_SHARED)
		ck_pflock_read_lock(lock);
	else
		ck_pflock_write_lock(lock);
	return 0;
}

static __always_inline void ck_pflock_release(void *lock, struct lock_ctx *me,
					      enum lwscale_mode mode, int token)
{
	if (mode == LWSCALE_SHARED)
		ck_pflock_read_unlock(lock);
	else
		ck_pflock_write_unlock(lock);
}

static __always_inline int ck_brlock_acquire(void *memory, struct lock_ctx *me,
					     enum lwscale_mode mode)
{
	struct brlock *br = memory;

	if (mode == LWSCALE_SHARED)
		ck_brlock_read_lock(&br->lock,
				    &br->readers[me->number - 1].reader);
	else
		ck_brlock_write_lock(&br->lock);
	return 0;
}

static __always_inline void ck_brlock_release(void *memory, struct lock_ctx *me,
					      enum lwscale_mode mode, int token)
{
	struct brlock *br = memory;

	if (mode == LWSCALE_SHARED)
		ck_brlock_read_unlock(&br->readers[me->number - 1].reader);
	else
		ck_brlock_write_unlock(&br->lock);
}

#endif
