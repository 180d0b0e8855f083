// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Setting up the native back end's rival locks. */
#include "host_rivals.h"

#define RIVAL (KIND_RW | LWSCALE_LOCK_RIVAL)

static int glibc_init(void *lock, const struct lock_domain *domain)
{
	return -pthread_rwlock_init(lock, NULL);
}

static void glibc_destroy(void *lock)
{
	pthread_rwlock_destroy(lock);
}

static int rwlock_init(void *lock, const struct lock_domain *domain)
{
	ck_rwlock_init(lock);
	return 0;
}

static int pflock_init(void *lock, const struct lock_domain *domain)
{
	ck_pflock_init(lock);
	return 0;
}

static int brlock_init(void *memory, const struct lock_domain *domain)
{
	struct brlock *br = memory;
	u32 i;

	ck_brlock_init(&br->lock);
	for (i = 0; i < domain->size; i++)
		ck_brlock_read_register(&br->lock, &br->readers[i].reader);
	return 0;
}

const struct lock_kind glibc_rwlock_kind = {
	.name = "pthread-rwlock",
	.help = "the C library's read-write lock, with default attributes",
	.flags = RIVAL | LWSCALE_LOCK_MUST_SLEEP,
	.size = sizeof(pthread_rwlock_t),
	.init = glibc_init,
	.destroy = glibc_destroy,
};

const struct lock_kind ck_rwlock_kind = {
	.name = "ck-rwlock",
	.help = "Concurrency Kit's spinning lock that prefers writers",
	.flags = RIVAL | LWSCALE_LOCK_NEVER_SLEEPS,
	.size = sizeof(ck_rwlock_t),
	.init = rwlock_init,
};

const struct lock_kind ck_pflock_kind = {
	.name = "ck-pflock",
	.help = "Concurrency Kit's spinning phase-fair lock",
	.flags = RIVAL | LWSCALE_LOCK_NEVER_SLEEPS,
	.size = sizeof(ck_pflock_t),
	.init = pflock_init,
};

const struct lock_kind ck_brlock_kind = {
	.name = "ck-brlock",
	.help = "Concurrency Kit's spinning big-reader lock: a line for each reader",
	.flags = RIVAL | LWSCALE_LOCK_NEVER_SLEEPS,
	.size = sizeof(struct brlock),
	.size_per_thread = PAD_BYTES,
	.init = brlock_init,
};

#ifdef HAVE_NSYNC
static int nsync_init(void *lock, const struct lock_domain *domain)
{
	return nsync_mu_lock ? 0 : -ELIBACC;
}

const struct lock_kind nsync_kind = {
	.name = "nsync",
	.help = "the reader-writer lock of Google's nsync, whose waiters sleep",
	.flags = RIVAL | LWSCALE_LOCK_MUST_SLEEP,
	.size = sizeof(nsync_mu),
	.init = nsync_init,
};
#endif
