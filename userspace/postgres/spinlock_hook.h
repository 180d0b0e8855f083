/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Every file of the server is compiled with this first. PostgreSQL then leaves
 * these macros as they are here, and a recorder can see its spinlocks. Only on
 * x86-64 does it do that for S_UNLOCK.
 */
#ifndef LWSCALE_POSTGRES_SPINLOCK_HOOK_H
#define LWSCALE_POSTGRES_SPINLOCK_HOOK_H

enum lwscale_spin_step {
	LWSCALE_SPIN_ASKING,
	LWSCALE_SPIN_TAKEN,
	LWSCALE_SPIN_RELEASED,
};

typedef void lwscale_spin_fn(enum lwscale_spin_step step,
			     const volatile void *lock, const char *file);

/* Set only within a transaction that is being recorded. */
__attribute__((weak, visibility("default"))) lwscale_spin_fn *lwscale_spin_hook;

#if defined(__x86_64__) && !defined(S_LOCK)

#define LWSCALE_TELL(step, lock)                           \
	(__builtin_expect(!!lwscale_spin_hook, 0) ?        \
		 lwscale_spin_hook(step, lock, __FILE__) : \
		 (void)0)

#define S_INIT_LOCK(lock) __atomic_store_n(lock, 0, __ATOMIC_RELEASE)

#define S_LOCK(lock)                                                    \
	({                                                              \
		volatile slock_t *lwscale_lock = (lock);                \
		int lwscale_delays = 0;                                 \
		LWSCALE_TELL(LWSCALE_SPIN_ASKING, lwscale_lock);        \
		if (TAS(lwscale_lock))                                  \
			lwscale_delays = s_lock(lwscale_lock, __FILE__, \
						__LINE__, __func__);    \
		LWSCALE_TELL(LWSCALE_SPIN_TAKEN, lwscale_lock);         \
		lwscale_delays;                                         \
	})

#define S_UNLOCK(lock)                                             \
	do {                                                       \
		volatile slock_t *lwscale_lock = (lock);           \
		S_INIT_LOCK(lwscale_lock);                         \
		LWSCALE_TELL(LWSCALE_SPIN_RELEASED, lwscale_lock); \
	} while (0)

#endif

#endif
