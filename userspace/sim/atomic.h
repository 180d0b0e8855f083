/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The kernel's atomics and marked accesses, as steps. Only one thread runs at a
 * time, so the accesses themselves are plain, and sequentially consistent.
 */
#ifndef LWSCALE_SIM_ATOMIC_H
#define LWSCALE_SIM_ATOMIC_H

#include "stepper.h"

/* The object at @pointer, once this thread is chosen to run. */
#define STEPPED(step, pointer)               \
	(*({                                 \
		__auto_type at_ = (pointer); \
		stepper_access(step, at_);   \
		at_;                         \
	}))

#define READ_ONCE(x) ({ STEPPED(STEP_READ, &(x)); })
#define WRITE_ONCE(x, value)                        \
	({                                          \
		__auto_type value_ = (value);       \
		STEPPED(STEP_WRITE, &(x)) = value_; \
	})
/* The model is sequentially consistent, so this is a plain load. */
#define smp_load_acquire(p) READ_ONCE(*(p))
/* For the same reason, this is a plain store. */
#define smp_store_release(p, value) WRITE_ONCE(*(p), value)

/* Stores @formula, in which `old` is the value before, and returns that. */
#define UPDATE(v, formula)                                                \
	({                                                                \
		__auto_type word_ = &STEPPED(STEP_UPDATE, &(v)->counter); \
		__auto_type old = *word_;                                 \
		*word_ = (formula);                                       \
		old;                                                      \
	})

static inline int atomic_read(const atomic_t *v)
{
	return READ_ONCE(v->counter);
}

static inline void atomic_set(atomic_t *v, int i)
{
	WRITE_ONCE(v->counter, i);
}

static inline int atomic_xchg(atomic_t *v, int i)
{
	return UPDATE(v, i);
}

static inline int atomic_fetch_add(int i, atomic_t *v)
{
	return UPDATE(v, old + i);
}

static inline int atomic_fetch_or(int i, atomic_t *v)
{
	return UPDATE(v, old | i);
}

static inline int atomic_fetch_and(int i, atomic_t *v)
{
	return UPDATE(v, old & i);
}

static inline bool atomic_try_cmpxchg(atomic_t *v, int *expected, int new)
{
	int wanted = *expected;

	*expected = UPDATE(v, old == wanted ? new : old);
	return *expected == wanted;
}

static inline int atomic_cmpxchg(atomic_t *v, int expected, int new)
{
	return UPDATE(v, old == expected ? new : old);
}

static inline int atomic_add_return(int i, atomic_t *v)
{
	return atomic_fetch_add(i, v) + i;
}

static inline s64 atomic64_read(const atomic64_t *v)
{
	return READ_ONCE(v->counter);
}

static inline void atomic64_set(atomic64_t *v, s64 i)
{
	WRITE_ONCE(v->counter, i);
}

static inline s64 atomic64_add_return(s64 i, atomic64_t *v)
{
	return UPDATE(v, old + i) + i;
}

static inline s64 atomic64_xchg(atomic64_t *v, s64 i)
{
	return UPDATE(v, i);
}

static inline bool atomic64_try_cmpxchg(atomic64_t *v, s64 *expected, s64 new)
{
	s64 wanted = *expected;

	*expected = UPDATE(v, old == wanted ? new : old);
	return *expected == wanted;
}

#define atomic_sub_return(i, v) atomic_add_return(-(i), v)
#define atomic_inc_return(v) atomic_add_return(1, v)
#define atomic64_add(i, v) ((void)atomic64_add_return(i, v))
#define atomic64_inc_return(v) atomic64_add_return(1, v)
#define atomic_add(i, v) ((void)atomic_fetch_add(i, v))
#define atomic_fetch_or_relaxed atomic_fetch_or
#define atomic_fetch_and_relaxed atomic_fetch_and
#define atomic_fetch_add_relaxed atomic_fetch_add
#define atomic_try_cmpxchg_relaxed atomic_try_cmpxchg
#define atomic64_try_cmpxchg_relaxed atomic64_try_cmpxchg
#define atomic_xchg_relaxed atomic_xchg
#define atomic_xchg_acquire atomic_xchg
#define atomic_read_acquire atomic_read
#define atomic_set_release atomic_set
#define atomic64_read_acquire atomic64_read

#endif
