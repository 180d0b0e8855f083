/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's atomics and marked accesses, as steps on weak memory. */
#ifndef LWSCALE_EXPLORER_ATOMIC_H
#define LWSCALE_EXPLORER_ATOMIC_H

#include "barriers.h"
#include "stepper.h"

/* Runs @access, in which `at_` is @pointer, once this thread is chosen. */
#define STEPPED(step, pointer, access)       \
	({                                   \
		__auto_type at_ = (pointer); \
		stepper_access(step, at_);   \
		access;                      \
	})

#define LOAD(pointer, order)                                                \
	STEPPED(STEP_READ, pointer,                                         \
		(typeof(*at_))(unsigned long)memory_load(at_, sizeof(*at_), \
							 order))
#define STORE(pointer, value, order)                                           \
	({                                                                     \
		typeof(*(pointer)) value_ = (value);                           \
		STEPPED(STEP_WRITE, pointer,                                   \
			memory_store(at_, sizeof(*at_), (unsigned long)value_, \
				     order));                                  \
	})
/* Stores @formula of `old_` and `operand_`, and returns `old_`. */
#define UPDATE(v, operand, formula, order)                                   \
	({                                                                   \
		typeof((v)->counter) operand_ = (operand), old_;             \
		STEPPED(STEP_UPDATE, &(v)->counter,                          \
			(old_ = *at_,                                        \
			 memory_update(at_, sizeof(*at_), formula, order))); \
		old_;                                                        \
	})
#define SWAP(v, expected, new, order)                                       \
	({                                                                  \
		typeof((v)->counter) expected_ = (expected), new_ = (new);  \
		STEPPED(STEP_UPDATE, &(v)->counter,                         \
			(typeof(new_))memory_swap(at_, sizeof(*at_),        \
						  expected_, new_, order)); \
	})
#define TRY_SWAP(v, expected, new, order)                   \
	({                                                  \
		__auto_type wanted_ = *(expected);          \
		*(expected) = SWAP(v, wanted_, new, order); \
		*(expected) == wanted_;                     \
	})

#define READ_ONCE(x) LOAD(&(x), RELAXED)
#define WRITE_ONCE(x, value) STORE(&(x), value, RELAXED)
/* A barrier that --without can leave out. */
#define smp_load_acquire(p) LOAD(p, BARRIER(ACQUIRES))
/* Likewise. */
#define smp_store_release(p, value) STORE(p, value, BARRIER(RELEASES))

#define atomic_read(v) READ_ONCE((v)->counter)
#define atomic_set(v, i) WRITE_ONCE((v)->counter, i)
#define atomic_read_acquire(v) LOAD(&(v)->counter, BARRIER(ACQUIRES))
#define atomic_set_release(v, i) STORE(&(v)->counter, i, BARRIER(RELEASES))
#define atomic_xchg(v, i) UPDATE(v, i, operand_, BARRIER(FULL))
#define atomic_xchg_relaxed(v, i) UPDATE(v, i, operand_, RELAXED)
#define atomic_xchg_acquire(v, i) UPDATE(v, i, operand_, BARRIER(ACQUIRES))
#define atomic_fetch_add(i, v) UPDATE(v, i, old_ + operand_, BARRIER(FULL))
#define atomic_fetch_or(i, v) UPDATE(v, i, old_ | operand_, BARRIER(FULL))
#define atomic_fetch_and(i, v) UPDATE(v, i, old_ &operand_, BARRIER(FULL))
#define atomic_fetch_or_relaxed(i, v) UPDATE(v, i, old_ | operand_, RELAXED)
#define atomic_fetch_and_relaxed(i, v) UPDATE(v, i, old_ &operand_, RELAXED)
#define atomic_fetch_add_relaxed(i, v) UPDATE(v, i, old_ + operand_, RELAXED)
#define atomic_add(i, v) ((void)atomic_fetch_add_relaxed(i, v))
#define atomic_add_return(i, v)                       \
	({                                            \
		typeof((v)->counter) added_ = (i);    \
		atomic_fetch_add(added_, v) + added_; \
	})
#define atomic_sub_return(i, v) atomic_add_return(-(i), v)
#define atomic_inc_return(v) atomic_add_return(1, v)
#define atomic_cmpxchg(v, expected, new) SWAP(v, expected, new, BARRIER(FULL))
#define atomic_try_cmpxchg(v, expected, new) \
	TRY_SWAP(v, expected, new, BARRIER(FULL))
#define atomic_try_cmpxchg_relaxed(v, expected, new) \
	TRY_SWAP(v, expected, new, RELAXED)

#define atomic64_read atomic_read
#define atomic64_read_acquire atomic_read_acquire
#define atomic64_set atomic_set
#define atomic64_add atomic_add
#define atomic64_inc_return atomic_inc_return
#define atomic64_try_cmpxchg_relaxed atomic_try_cmpxchg_relaxed
#define atomic64_xchg atomic_xchg
#define atomic64_try_cmpxchg atomic_try_cmpxchg

#endif
