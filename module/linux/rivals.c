// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Setting up the kernel's own locks. */
#include "host_rivals.h"

#define SLEEPING (LWSCALE_LOCK_RIVAL | LWSCALE_LOCK_MUST_SLEEP)
/* On PREEMPT_RT their waiters sleep, but their holders still may not. */
#define SPINNING                                                    \
	(LWSCALE_LOCK_RIVAL | LWSCALE_LOCK_ATOMIC |                 \
	 (IS_ENABLED(CONFIG_PREEMPT_RT) ? LWSCALE_LOCK_MUST_SLEEP : \
					  LWSCALE_LOCK_NEVER_SLEEPS))

static int k_spinlock_init(void *lock, const struct lock_domain *domain)
{
	spin_lock_init((spinlock_t *)lock);
	return 0;
}

static int k_rwlock_init(void *lock, const struct lock_domain *domain)
{
	rwlock_init((rwlock_t *)lock);
	return 0;
}

static int k_mutex_init(void *lock, const struct lock_domain *domain)
{
	mutex_init((struct mutex *)lock);
	return 0;
}

static int k_rwsem_init(void *lock, const struct lock_domain *domain)
{
	init_rwsem((struct rw_semaphore *)lock);
	return 0;
}

static int k_percpu_rwsem_init(void *lock, const struct lock_domain *domain)
{
	return percpu_init_rwsem(lock);
}

static void k_percpu_rwsem_destroy(void *lock)
{
	percpu_free_rwsem(lock);
}

const struct lock_kind k_spinlock_kind = {
	.name = "k-spinlock",
	.help = "the kernel's spinlock_t",
	.flags = KIND_MUTEX | SPINNING,
	.size = sizeof(spinlock_t),
	.init = k_spinlock_init,
};

const struct lock_kind k_rwlock_kind = {
	.name = "k-rwlock",
	.help = "the kernel's spinning rwlock_t",
	.flags = KIND_RW | SPINNING,
	.size = sizeof(rwlock_t),
	.init = k_rwlock_init,
};

const struct lock_kind k_mutex_kind = {
	.name = "k-mutex",
	.help = "the kernel's struct mutex",
	.flags = KIND_MUTEX | SLEEPING,
	.size = sizeof(struct mutex),
	.init = k_mutex_init,
};

const struct lock_kind k_rwsem_kind = {
	.name = "k-rwsem",
	.help = "the kernel's struct rw_semaphore",
	.flags = KIND_RW | SLEEPING,
	.size = sizeof(struct rw_semaphore),
	.init = k_rwsem_init,
};

const struct lock_kind k_percpu_rwsem_kind = {
	.name = "k-percpu-rwsem",
	.help = "the kernel's per-CPU rw_semaphore, whose writers wait for RCU",
#ifdef CONFIG_UML
	.refusal =
		"k-percpu-rwsem would be timed unfairly under User-mode Linux, where each of its per-CPU operations makes system calls to the host; use k-rwsem, or a real machine",
#endif
	.flags = KIND_RW | SLEEPING,
	.size = sizeof(struct percpu_rw_semaphore),
	.max_count = 4096,
	.init = k_percpu_rwsem_init,
	.destroy = k_percpu_rwsem_destroy,
};
