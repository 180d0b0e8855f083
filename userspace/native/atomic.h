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

/*
 * In the kernel, an atomic that returns a value is a full barrier. A
 * sequentially consistent one is that on x86; elsewhere it needs a fence.
 */
#if defined(__x86_64__) || defined(__i386__)
#define fence_after_atomic() barrier()
#else
#define fence_after_atomic() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#endif

#define FULL_BARRIER(operation, ...)                              \
	({                                                        \
		__auto_type result_ =                             \
			operation(__VA_ARGS__, __ATOMIC_SEQ_CST); \
		fence_after_atomic();                             \
		result_;                                          \
	})

#define atomic_read(v) READ_ONCE((v)->counter)
#define atomic_set(v, i) WRITE_ONCE((v)->counter, i)
#define atomic_read_acquire(v) __atomic_load_n(&(v)->counter, __ATOMIC_ACQUIRE)
#define atomic_set_release(v, i) \
	__atomic_store_n(&(v)->counter, i, __ATOMIC_RELEASE)
#define atomic_xchg(v, i) FULL_BARRIER(__atomic_exchange_n, &(v)->counter, i)
#define atomic_fetch_add(i, v) \
	FULL_BARRIER(__atomic_fetch_add, &(v)->counter, i)
#define atomic_fetch_or(i, v) FULL_BARRIER(__atomic_fetch_or, &(v)->counter, i)
#define atomic_fetch_and(i, v) \
	FULL_BARRIER(__atomic_fetch_and, &(v)->counter, i)
#define atomic_add_return(i, v) \
	FULL_BARRIER(__atomic_add_fetch, &(v)->counter, i)
#define atomic_sub_return(i, v) atomic_add_return(-(i), v)
#define atomic_inc_return(v) atomic_add_return(1, v)
#define atomic_try_cmpxchg(v, old, new)                                    \
	FULL_BARRIER(__atomic_compare_exchange_n, &(v)->counter, old, new, \
		     false, __ATOMIC_SEQ_CST)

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
#define atomic64_add(i, v) \
	((void)__atomic_fetch_add(&(v)->counter, i, __ATOMIC_RELAXED))

#endif
