/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * All that the locks ask of their surroundings. host.h has what the rest of the
 * portable code needs besides.
 *
 * The back end's host_impl.h, found through the include path, supplies the
 * kernel's basic vocabulary (types, atomics, READ_ONCE), the structs named
 * host_*, and the functions that are declared inline here. It may make any of
 * the others inline too. It also defines PAD_BYTES, the distance at which two
 * objects do not disturb each other in a cache.
 */
#ifndef LWSCALE_HOST_LOCKS_H
#define LWSCALE_HOST_LOCKS_H

#include "uapi/lwscale.h"
#include <host_impl.h>

#define HOST_FOREVER U64_MAX

/* Time */

/* Monotonic nanoseconds, the same on every CPU. */
static inline u64 host_clock(void);
/*
 * For timing waits. host_clock() drains the pipeline, and a waiter that pauses
 * for that is backing off, which makes a contended spinlock look better than it
 * is. A stamp may be a few instructions early or late instead.
 */
static inline u64 host_stamp(void);
static inline u64 host_ns_since(u64 stamp);

/* Spinning for a while, by a caller that does something else afterwards */

static inline void host_pause(u32 times);
/* Pause until @word has none of @bits, at most @limit times; says how many. */
static inline u32 host_poll(const atomic_t *word, int bits, u32 limit);

/*
 * Spinning by a caller that can only try again. On a real CPU these are one pause
 * and host_poll(). The explorer skips the rounds in which nothing has changed.
 */

/* Between two atomic operations on one word. */
static inline void host_spin_delay(void);
static inline u32 host_spin_on(const atomic_t *word, int bits, u32 limit);
/* The same, for as long as @word is @value. */
static inline u32 host_spin_while(const atomic_t *word, int value, u32 limit);

/* A backend could be preempted here. Does nothing unless it is @preemptible. */
static inline void host_preempt_point(struct host_thread *thread, bool holding);

/* Sleeping */

/*
 * An event count. Take a ticket, test the condition, then park: a
 * host_unpark() after the ticket was taken ends the park, or prevents it.
 * What was written before host_unpark() is seen after a later ticket.
 */
void host_event_init(struct host_event *event);
static inline int host_ticket(struct host_event *event);
/* Returns 0, perhaps for no reason, or -ETIMEDOUT, or -EINTR. */
int host_park(struct host_thread *thread, struct host_event *event, int ticket,
	      u64 deadline, bool interruptible);
/* Wakes all who are parked. Not within a window. @thread may be NULL. */
void host_unpark(struct host_thread *thread, struct host_event *event);

#endif
