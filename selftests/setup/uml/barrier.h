/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The SMP barriers of the uml guest, for its kernel and its modules alike.
 *
 * User-mode Linux defines none, so it gets generic ones that put an mfence in
 * every release store, and spinlocks run several times too slowly. Its CPUs
 * are x86 CPUs, on which only a store followed by a load needs a fence, and
 * every atomic operation is one.
 *
 * The build installs this as asm/barrier.h among its generated headers, which
 * are searched before the architecture's. So the source tree stays as it is.
 */
#ifndef LWSCALE_UML_BARRIER_H
#define LWSCALE_UML_BARRIER_H

#define __smp_mb() asm volatile("lock; addl $0, -4(%%rsp)" : : : "memory", "cc")
#define __smp_rmb() barrier()
#define __smp_wmb() barrier()
#define __smp_mb__before_atomic() barrier()
#define __smp_mb__after_atomic() barrier()

#define __smp_store_release(pointer, value)    \
	({                                     \
		barrier();                     \
		WRITE_ONCE(*(pointer), value); \
	})

#define __smp_load_acquire(pointer)                                  \
	({                                                           \
		typeof(*(pointer)) __loaded = READ_ONCE(*(pointer)); \
		barrier();                                           \
		__loaded;                                            \
	})

#include_next <asm/barrier.h>

#endif
