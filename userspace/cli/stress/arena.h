/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The memory that stress clients share, and the checks that they make on it.
 * Nothing here takes a lock or makes a system call.
 *
 * A client may die between any two instructions, provided that arena_doom()
 * came first. Whatever it leaves behind must not pass for the lock's fault.
 */
#ifndef LWSCALE_CLI_STRESS_ARENA_H
#define LWSCALE_CLI_STRESS_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define ARENA_PADDED __attribute__((aligned(128)))

enum violation {
	VIOLATION_OVERLAP,
	VIOLATION_LOST_UPDATE,
	VIOLATION_UNTOLD,
	VIOLATION_FALSE_ALARM,
	VIOLATION_VARIABLE,
	VIOLATION_LEFT_HELD,
	NR_VIOLATIONS,
};

extern const char *const violation_texts[NR_VIOLATIONS];

/* One client's place, which its replacements inherit. */
struct seat {
	atomic_uint marks;
	atomic_int error; /* that made the client give up */
	atomic_uint_least64_t ops;
	atomic_uint_least64_t writes;
} ARENA_PADDED;

struct arena {
	uint32_t nr_seats;
	atomic_bool stop;
	atomic_uint attached;

	/* What the lock protects. A write raises @begun, and then @done. */
	atomic_uint_least64_t begun ARENA_PADDED;
	atomic_uint_least64_t done;
	atomic_uint last_owner; /* a seat */
	atomic_uint_least64_t announced; /* the greatest value of the variable */

	/* Deaths of those who may have held it exclusively. */
	atomic_uint_least64_t suspects;
	atomic_uint_least64_t settled; /* those before the last exclusive hold */
	atomic_uint_least64_t owner_deaths;

	atomic_uint_least64_t violations[NR_VIOLATIONS];
	struct seat seats[];
};

/* One attempt on the lock. The caller fills in all but @version. */
struct visit {
	uint32_t seat;
	bool exclusive; /* as the lock will be held, whatever was asked for */
	bool writes;
	uint64_t version;
};

/* Shared with children that are forked later. Dies for lack of memory. */
struct arena *arena_create(uint32_t nr_seats);
void arena_free(struct arena *arena);

/*
 * In this order: approach, acquire, enter, leave, release, depart. If the lock
 * was not had, only approach and depart. @told is for EOWNERDEAD.
 */
void arena_approach(struct arena *arena, const struct visit *visit);
void arena_enter(struct arena *arena, struct visit *visit, bool told);
void arena_leave(struct arena *arena, const struct visit *visit);
void arena_depart(struct arena *arena, const struct visit *visit);

/* A new value for the lock's variable, and the check of one that was seen. */
uint64_t arena_announce(struct arena *arena);
void arena_check_change(struct arena *arena, uint64_t from, uint64_t to);

/* Before a client is killed, and after it has been reaped. */
void arena_doom(struct arena *arena, uint32_t seat);
bool arena_is_doomed(const struct arena *arena, uint32_t seat);
void arena_bury(struct arena *arena, uint32_t seat);

/* Looks for lost updates, once everyone has gone. */
void arena_audit(struct arena *arena);

#endif
