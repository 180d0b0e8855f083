/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of lwscale stress. */
#ifndef LWSCALE_CLI_STRESS_STRESS_H
#define LWSCALE_CLI_STRESS_STRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "userspace/lib/liblwscale.h"

/*
 * checker.c: the memory that stress clients share, and the checks that they make on it.
 * Nothing here takes a lock or makes a system call.
 *
 * A client may die between any two instructions, provided that checker_mark_dying()
 * came first. Whatever it leaves behind must not pass for the lock's fault.
 */

#define CHECKER_PADDED __attribute__((aligned(128)))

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

/* One client's state, which its replacements inherit. */
struct slot {
	atomic_uint marks;
	atomic_int error; /* that made the client give up */
	atomic_uint_least64_t ops;
	atomic_uint_least64_t writes;
} CHECKER_PADDED;

struct checker {
	uint32_t nr_slots;
	atomic_bool stop;
	atomic_uint attached;

	/* What the lock protects. A write raises @begun, and then @done. */
	atomic_uint_least64_t begun CHECKER_PADDED;
	atomic_uint_least64_t done;
	atomic_uint last_owner; /* a slot */
	atomic_uint_least64_t announced; /* the greatest value of the variable */

	/* Deaths of those who may have held it exclusively. */
	atomic_uint_least64_t suspects;
	atomic_uint_least64_t settled; /* those before the last exclusive hold */
	atomic_uint_least64_t owner_deaths;

	atomic_uint_least64_t violations[NR_VIOLATIONS];
	struct slot slots[];
};

/* One attempt on the lock. The caller fills in all but @version. */
struct attempt {
	uint32_t slot;
	bool exclusive; /* as the lock will be held, whatever was asked for */
	bool writes;
	uint64_t version;
};

/* Shared with children that are forked later. Dies for lack of memory. */
struct checker *checker_create(uint32_t nr_slots);
void checker_free(struct checker *checker);

/*
 * In this order: approach, acquire, enter, leave, release, depart. If the lock
 * was not had, only approach and depart. @told is for EOWNERDEAD.
 */
void checker_approach(struct checker *checker, const struct attempt *attempt);
void checker_enter(struct checker *checker, struct attempt *attempt, bool told);
void checker_leave(struct checker *checker, const struct attempt *attempt);
void checker_depart(struct checker *checker, const struct attempt *attempt);

/* A new value for the lock's variable, and the check of one that was seen. */
uint64_t checker_announce(struct checker *checker);
void checker_check_change(struct checker *checker, uint64_t from, uint64_t to);

/* Before a client is killed, and after it has been reaped. */
void checker_mark_dying(struct checker *checker, uint32_t slot);
bool checker_is_dying(const struct checker *checker, uint32_t slot);
void checker_reap(struct checker *checker, uint32_t slot);

/* Looks for lost updates, once everyone has gone. */
void checker_audit(struct checker *checker);

/* client.c: what one process of lwscale stress does with the lock. */

/* The same for all clients of a run. */
struct workload {
	struct checker *checker;
	int lock; /* its descriptor */
	uint32_t lock_flags; /* LWSCALE_LOCK_* */
	uint64_t writes_ppm;
	uint64_t hold_ns;
	uint64_t think_ns;
	bool mix;
};

/* Contends until the checker says stop. Returns 0, or the error that ended it. */
int client_work(const struct workload *workload, int holder, uint32_t slot,
		uint64_t seed);

/* clients.c: the processes of one stress run: forked, watched, killed and replaced. */

#define STRESS_INTERVALS 20

struct clients_report {
	uint64_t elapsed_ns;
	uint64_t cpu_ns; /* of the clients' whole lives */
	uint64_t interval_ns;
	uint64_t ops_by_interval[STRESS_INTERVALS];
	uint64_t kills;
	/* A client was killed from outside, which the checks cannot allow for. */
	bool tampered;
	char *error; /* the caller frees it */
};

/*
 * Runs @spec's workers for its duration, and on until @min_kills have been
 * killed; none is if that is 0. Returns 0, -ECANCELED if measure_disturbed(),
 * or -EIO with the @error of @report. The clients are gone in every case.
 */
int clients_run(const struct workload *workload,
		const struct lwscale_spec *spec, uint64_t min_kills,
		struct clients_report *report);

#endif
