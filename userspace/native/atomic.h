/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's atomics and marked accesses, for real threads. */
#ifndef LWSCALE_NATIVE_ATOMIC_H
#define LWSCALE_NATIVE_ATOMIC_H

#include "kernel.h"

#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
/* To ThreadSanitizer, these are ordinary accesses. */
#define READ_PROTECTED(x) (*(const volatile __typeof__(x) *)&(x))
#define WRITE_PROTECTED(x, value) (*(volatile __typeof__(x) *)&(x) = (value))

#if defined(__x86_64__) || defined(__i386__)
#define cpu_relax() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define cpu_relax() __asm__ volatile("yield" : : : "memory")
#else
#define cpu_relax() barrier()
#endif

/* Later accesses stay after this load. */
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
/* Earlier accesses stay before this store. */
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

#define atomic_read(v) READ_ONCE((v)->counter)
#define atomic_set(v, i) WRITE_ONCE((v)->counter, i)
#define atomic_read_acquire(v) __atomic_load_n(&(v)->counter, __ATOMIC_ACQUIRE)
#define atomic_set_release(v, i) \
	__atomic_store_n(&(v)->counter, i, __ATOMIC_RELEASE)
#define atomic_xchg_acquire(v, i) \
	__atomic_exchange_n(&(v)->counter, i, __ATOMIC_ACQUIRE)
#define atomic_xchg_relaxed(v, i) \
	__atomic_exchange_n(&(v)->counter, i, __ATOMIC_RELAXED)
#define atomic_try_cmpxchg_relaxed(v, old, new)                     \
	__atomic_compare_exchange_n(&(v)->counter, old, new, false, \
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define atomic_fetch_add_relaxed(i, v) \
	__atomic_fetch_add(&(v)->counter, i, __ATOMIC_RELAXED)
#define atomic_fetch_or_relaxed(i, v) \
	__atomic_fetch_or(&(v)->counter, i, __ATOMIC_RELAXED)
#define atomic_fetch_and_relaxed(i, v) \
	__atomic_fetch_and(&(v)->counter, i, __ATOMIC_RELAXED)
#define atomic_add(i, v) ((void)atomic_fetch_add_relaxed(i, v))

/*
 * In the kernel, an atomic that returns a value is a full barrier. So are gcc's
 * __sync built-ins, which PostgreSQL uses, and they add no fence where none is
 * needed. clang's can let a later load pass, as can either compiler's exchange,
 * anywhere but on x86.
 */
#if defined(__x86_64__) || defined(__i386__)
#define fence_off_x86() barrier()
#else
#define fence_off_x86() __sync_synchronize()
#endif

#define FENCED(operation)                          \
	({                                         \
		__auto_type result_ = (operation); \
		fence_off_x86();                   \
		result_;                           \
	})

#ifdef __clang__
#define FULL_BARRIER(operation) FENCED(operation)
#else
#define FULL_BARRIER(operation) (operation)
#endif

#define atomic_xchg(v, i) \
	FENCED(__atomic_exchange_n(&(v)->counter, i, __ATOMIC_SEQ_CST))
#define atomic_fetch_add(i, v) \
	FULL_BARRIER(__sync_fetch_and_add(&(v)->counter, i))
#define atomic_fetch_or(i, v) \
	FULL_BARRIER(__sync_fetch_and_or(&(v)->counter, i))
#define atomic_fetch_and(i, v) \
	FULL_BARRIER(__sync_fetch_and_and(&(v)->counter, i))
#define atomic_add_return(i, v) \
	FULL_BARRIER(__sync_add_and_fetch(&(v)->counter, i))
#define atomic_sub_return(i, v) atomic_add_return(-(i), v)
#define atomic_inc_return(v) atomic_add_return(1, v)
#define atomic_try_cmpxchg(v, old, new)                                     \
	({                                                                  \
		__auto_type old_ = (old);                                   \
		__auto_type wanted_ = *old_;                                \
		*old_ = FULL_BARRIER(                                       \
			__sync_val_compare_and_swap(&(v)->counter, wanted_, \
						    new));                  \
		*old_ == wanted_;                                           \
	})

static inline int atomic_cmpxchg(atomic_t *v, int old, int new)
{
	atomic_try_cmpxchg(v, &old, new);
	return old;
}

#define atomic64_read atomic_read
#define atomic64_read_acquire atomic_read_acquire
#define atomic64_set atomic_set
#define atomic64_inc_return atomic_inc_return
#define atomic64_xchg atomic_xchg
#define atomic64_try_cmpxchg atomic_try_cmpxchg
#define atomic64_try_cmpxchg_relaxed atomic_try_cmpxchg_relaxed
#define atomic64_add atomic_add

#endif
