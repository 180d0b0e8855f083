/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR BSD-2-Clause */
/*
 * The interface of /dev/lwscale.
 *
 * A run belongs to an open file, and its workers are the caller's threads:
 *
 *	CREATE -> WORK (every worker: warm up, then measure) -> RESULTS -> DESTROY
 *
 * Locks are also objects, which processes take one call at a time:
 *
 *	LOCK_CREATE -> a lock's descriptor; ATTACH on that -> a holder's descriptor
 *
 * How it grows. Locks, tunables, scenarios, parameters, lock classes and
 * counters are found through DESCRIBE; their names last, their indexes may differ
 * from one version to the next. Structs grow at the end, and the module reads the
 * size from the ioctl number: fields that a caller lacks count as zero, and fields
 * that the module lacks must be zero (E2BIG). A struct shorter than its first
 * version, nonzero padding and unknown flags are EINVAL. Strings end in a NUL.
 * Pointers travel as __u64.
 */
#ifndef _UAPI_LWSCALE_H
#define _UAPI_LWSCALE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define LWSCALE_VERSION "0.2.0"

/* Rises whenever a command, field or flag is added. */
#define LWSCALE_ABI 4

#define LWSCALE_NAME_LEN 32
#define LWSCALE_HELP_LEN 160
#define LWSCALE_ERROR_LEN 256

enum lwscale_isolation {
	LWSCALE_ISOLATION_NONE = 0,
	LWSCALE_ISOLATION_COOPERATIVE = 1,
	LWSCALE_ISOLATION_PREEMPT = 2,
	LWSCALE_ISOLATION_IRQ = 3,
};

enum lwscale_mode {
	LWSCALE_SHARED = 0,
	LWSCALE_EXCLUSIVE = 1,
};

/**
 * struct lwscale_info - what this module is, and its limits (all out)
 * @version: the module's LWSCALE_VERSION
 * @abi: the module's LWSCALE_ABI
 * @isolations: bit N is set if enum lwscale_isolation N is offered
 * @default_isolation: the one to use when the user names none
 * @max_workers: most workers in a run
 * @max_duration_ns: longest warm-up, and longest measurement
 * @max_memory: most bytes that a run may allocate right now
 */
struct lwscale_info {
	char version[LWSCALE_NAME_LEN];
	__u32 abi;
	__u32 isolations;
	__u32 default_isolation;
	__u32 max_workers;
	__u64 max_duration_ns;
	__u64 max_memory;
};

enum lwscale_table {
	LWSCALE_TABLE_LOCKS = 0,
	LWSCALE_TABLE_SCENARIOS = 1,
	LWSCALE_TABLE_COUNTERS = 2,
	LWSCALE_TABLE_PARAMS = 3, /* of one scenario */
	LWSCALE_TABLE_CLASSES = 4, /* of one scenario */
	LWSCALE_TABLE_TUNABLES =
		5, /* of one lock; they are described like parameters */
};

/* The flags of a lock. */
#define LWSCALE_LOCK_EXCLUDES (1U << 0) /* is a lock at all */
#define LWSCALE_LOCK_SHARED (1U << 1) /* readers can hold it together */
#define LWSCALE_LOCK_RIVAL (1U << 2) /* not ours: its waits are not seen */
#define LWSCALE_LOCK_MUST_SLEEP (1U << 3) /* its waiters cannot poll */
#define LWSCALE_LOCK_NEVER_SLEEPS (1U << 4) /* its waiters only spin */
#define LWSCALE_LOCK_ATOMIC (1U << 5) /* its holders cannot be preempted */
#define LWSCALE_LOCK_LWLOCK (1U << 6) /* has acquire-or-wait and a variable */

/* The type of a parameter says what its value means. */
enum lwscale_param_type {
	LWSCALE_PARAM_COUNT = 0,
	LWSCALE_PARAM_NS = 1,
	LWSCALE_PARAM_BYTES = 2,
	LWSCALE_PARAM_PERCENT = 3, /* parts per million: 1% is 10000 */
	LWSCALE_PARAM_CHOICE = 4, /* an index into @choices */
	LWSCALE_PARAM_ZIPF = 5, /* the exponent times 10^6, with bands */
	LWSCALE_PARAM_STALL = 6, /* see LWSCALE_STALL() */
	LWSCALE_PARAM_LOCK =
		7, /* 1 + an index of locks; 0 for the run's lock */
	LWSCALE_PARAM_DATA =
		8, /* 1 with the bytes of a file as data; 0 for none */
	LWSCALE_PARAM_RATE = 9, /* operations a second */
};

/* A chance in parts per billion, and a time of at most the parameter's @max. */
#define LWSCALE_STALL(ppb, ns) ((__u64)(ppb) << 32 | (__u32)(ns))
#define LWSCALE_STALL_PPB(value) ((__u32)((value) >> 32))
#define LWSCALE_STALL_NS(value) ((__u32)(value))

/* The type of a counter says how its records combine. */
enum lwscale_counter_type {
	LWSCALE_COUNTER_SUM = 0,
	LWSCALE_COUNTER_MAX = 1,
	LWSCALE_COUNTER_HISTOGRAM = 2,
};

/* The flags of a counter. */
#define LWSCALE_COUNTER_OF_RUN (1U << 0) /* every worker reports the same */

/**
 * struct lwscale_describe - one entry of a table; ENOENT past the last
 * @table: in: enum lwscale_table
 * @index: in: from 0
 * @scenario: in: the index of the scenario, or for tunables of the lock, whose
 *	table it is; 0 for the other tables
 * @flags: out: LWSCALE_LOCK_* for a lock, LWSCALE_COUNTER_OF_RUN for a counter
 * @type: out: enum lwscale_param_type or enum lwscale_counter_type
 * @size: out: the bytes that one lock takes
 * @min: out: a parameter's least value
 * @max: out: its greatest
 * @initial: out: its default
 * @name: out
 * @help: out: one line for people
 * @choices: out: the words of a choice, with '|' between them
 */
struct lwscale_describe {
	__u32 table;
	__u32 index;
	__u32 scenario;
	__u32 flags;
	__u32 type;
	__u32 size;
	__u64 min;
	__u64 max;
	__u64 initial;
	char name[LWSCALE_NAME_LEN];
	char help[LWSCALE_HELP_LEN];
	char choices[LWSCALE_HELP_LEN];
};

/**
 * struct lwscale_band - consecutive ranks that are drawn equally often
 * @weight: of the whole band, below 2^52
 * @ranks: how many it holds, at least 1
 * @pad: zero
 *
 * The kernel has no floating point, so a Zipf distribution arrives as a
 * staircase, from rank 1 down. The scenario cuts it off at its own number of
 * items, so one table serves any size that it covers.
 */
struct lwscale_band {
	__u64 weight;
	__u32 ranks;
	__u32 pad;
};

#define LWSCALE_MAX_BANDS 2048

/**
 * struct lwscale_setting - a parameter's value; the others keep their defaults
 * @name: as DESCRIBE gives it. A tunable's name sets it for each of the run's
 *	locks that has it, and is ENOENT if none has. With a trace, "lock-for-N"
 *	is an LWSCALE_PARAM_LOCK for its class number N
 * @value: see enum lwscale_param_type
 * @data: an array of struct lwscale_band for a nonzero Zipf exponent; a file's
 *	bytes for LWSCALE_PARAM_DATA, such as a trace (lwscale_trace.h); else 0
 * @data_size: its bytes
 * @pad: zero
 */
struct lwscale_setting {
	char name[LWSCALE_NAME_LEN];
	__u64 value;
	__u64 data;
	__u32 data_size;
	__u32 pad;
};

#define LWSCALE_MAX_SETTINGS 64

/* A worker that the scheduler may move. Not for preempt or irq. */
#define LWSCALE_CPU_ANY 0xffffffffU

/* Check mutual exclusion through the protected data. */
#define LWSCALE_CREATE_VERIFY (1U << 0)
/* Only say whether the run would be accepted. Never EBUSY. */
#define LWSCALE_CREATE_CHECK_ONLY (1U << 1)
/*
 * The measuring WORK does the warm-up too, and has none before it. Workers then
 * pass into measured time without stopping, so it starts in the steady state.
 */
#define LWSCALE_CREATE_CONTINUOUS (1U << 2)

/**
 * struct lwscale_create - set up this file's run
 * @scenario: its name
 * @lock: its name
 * @flags: LWSCALE_CREATE_*
 * @isolation: enum lwscale_isolation; all but none need CAP_SYS_NICE
 * @workers: how many threads will call WORK
 * @nr_settings: entries of @settings
 * @setting_size: sizeof(struct lwscale_setting)
 * @pad: zero
 * @settings: array of struct lwscale_setting
 * @cpus: array of __u32: the CPU that each worker is pinned to, or
 *	LWSCALE_CPU_ANY; 0 if none is pinned
 * @warmup_ns: length of the warm-up; 0 for a run without one
 * @duration_ns: measured time
 * @window_ns: length of a window under preempt and irq; 0 for the default
 * @seed: of every random choice
 * @memory: out: the bytes that the run takes
 * @error: out: on failure, the cause and the remedy
 *
 * Shared memory follows the calling thread's memory policy, and all memory is
 * charged to its cgroup.
 *
 * ENOENT: an unknown name. EINVAL: a bad value, or values that do not go
 * together. EOPNOTSUPP: not on this kernel or back end. ENXIO: an offline CPU.
 * EPERM. ENOMEM. EINTR. EBUSY: this or another file has a run.
 */
struct lwscale_create {
	char scenario[LWSCALE_NAME_LEN];
	char lock[LWSCALE_NAME_LEN];
	__u32 flags;
	__u32 isolation;
	__u32 workers;
	__u32 nr_settings;
	__u32 setting_size;
	__u32 pad;
	__u64 settings;
	__u64 cpus;
	__u64 warmup_ns;
	__u64 duration_ns;
	__u64 window_ns;
	__u64 seed;
	__u64 memory;
	char error[LWSCALE_ERROR_LEN];
};

enum lwscale_phase {
	LWSCALE_PHASE_WARMUP = 0,
	LWSCALE_PHASE_MEASURE = 1,
};

/**
 * struct lwscale_work - be one worker for one phase
 * @worker: its number, from 0
 * @phase: enum lwscale_phase; the warm-up comes first if the run has one, and
 *	is not LWSCALE_CREATE_CONTINUOUS
 * @flags: zero
 * @pad: zero
 * @error: out: on failure, the cause and the remedy
 *
 * Blocks until the phase is over. These leave the run as it was. ENOENT: no
 * run. EINVAL: no such worker, or not its next phase. EBUSY: another thread is
 * this worker. EPERM.
 *
 * These end the run, and every worker returns the first of them. ECANCELED:
 * STOP. EINTR: a worker got a signal, SIGSTOP included. ETIMEDOUT: the workers
 * did not meet. ENXIO: a worker is not on its CPU. EDEADLK: a lock is stuck.
 * EOPNOTSUPP: the clock is too coarse.
 */
struct lwscale_work {
	__u32 worker;
	__u32 phase;
	__u32 flags;
	__u32 pad;
	char error[LWSCALE_ERROR_LEN];
};

/**
 * struct lwscale_stop - end the run early, from any thread; ENOENT without one
 * @flags: zero
 * @pad: zero
 */
struct lwscale_stop {
	__u32 flags;
	__u32 pad;
};

/* The class or mode of a record that is not about one class or mode. */
#define LWSCALE_ALL 0xffff

/**
 * struct lwscale_record - one figure from the measured time of a run
 * @worker: whose it is
 * @lock_class: an index of LWSCALE_TABLE_CLASSES or of a trace's classes, or
 *	LWSCALE_ALL
 * @mode: enum lwscale_mode, or LWSCALE_ALL
 * @counter: an index of LWSCALE_TABLE_COUNTERS
 * @pad: zero
 * @value: the figure; for a histogram, the samples in one bucket
 * @low: the least value that falls in that bucket
 * @high: the greatest; in a worker's top bucket, its exact maximum
 *
 * A figure that was not taken has no record, and nor has an empty bucket.
 */
struct lwscale_record {
	__u32 worker;
	__u16 lock_class;
	__u16 mode;
	__u32 counter;
	__u32 pad;
	__u64 value;
	__u64 low;
	__u64 high;
};

/**
 * struct lwscale_results - read one worker's records
 * @worker: its number
 * @record_size: sizeof(struct lwscale_record)
 * @capacity: room in @records; those that do not fit are left out
 * @count: out: how many there are, even if more than @capacity
 * @records: array of struct lwscale_record
 *
 * ENOENT: no run. EBUSY: a worker is at work. ENODATA: this worker has not
 * measured. A run that ended early gives what it had counted until then.
 */
struct lwscale_results {
	__u32 worker;
	__u32 record_size;
	__u32 capacity;
	__u32 count;
	__u64 records;
};

/**
 * struct lwscale_region - a named part of the run's shared memory
 * @index: in: from 0
 * @stride: out: bytes from one lock to the next; 0 if it holds no locks
 * @address: out: in the kernel, or for native in this process
 * @bytes: out
 * @name: out: for locks, that of their class
 *
 * Two classes whose locks alternate in memory have regions that overlap.
 *
 * For reading perf c2c. ENOENT: no run, or past the last. EPERM: a kernel
 * address needs CAP_SYS_ADMIN, whatever kptr_restrict says, and a kernel that
 * is not locked down for confidentiality.
 */
struct lwscale_region {
	__u32 index;
	__u32 stride;
	__u64 address;
	__u64 bytes;
	char name[LWSCALE_NAME_LEN];
};

/* Keep other files' runs out until this file's next DESTROY or its close. */
#define LWSCALE_DESTROY_KEEP_TURN (1U << 0)

/**
 * struct lwscale_destroy - free this file's run, as closing the file does
 * @flags: LWSCALE_DESTROY_*
 * @pad: zero
 *
 * ENOENT: neither a run nor a kept turn. EBUSY: a worker is at work.
 */
struct lwscale_destroy {
	__u32 flags;
	__u32 pad;
};

/**
 * struct lwscale_lock_create - make a lock object, on /dev/lwscale
 * @lock: the name of one of our kinds; not a rival, and not none
 * @flags: zero
 * @max_holders: how many may be attached at once, up to 4096; 0 for 64
 *
 * Returns a descriptor, with close-on-exec set, that may be inherited or passed
 * on. The lock lives as long as that or a holder's descriptor does, and its
 * memory is charged to the caller.
 *
 * ENOENT: an unknown name. EOPNOTSUPP: not one of ours, or the clock is too
 * coarse to time waits. ENOSPC: all objects together have room for 65536
 * holders, and each counts as at least 16.
 */
struct lwscale_lock_create {
	char lock[LWSCALE_NAME_LEN];
	__u32 flags;
	__u32 max_holders;
};

/**
 * struct lwscale_attach - become a holder, on a lock's descriptor
 * @flags: zero
 * @pad: zero
 *
 * Returns a descriptor, with close-on-exec set, or EUSERS if the lock is full.
 *
 * A holder has at most one hold or one wait. It belongs to the process that
 * attached: to any other, its ioctls give EPERM. It ends when that process
 * closes any copy of the descriptor, as exec and exit do, whoever else has one.
 * Then its wait fails with ECANCELED, as do later ioctls, and its hold is
 * released. While one thread is in a holder's ioctl, others get EALREADY.
 */
struct lwscale_attach {
	__u32 flags;
	__u32 pad;
};

/* Never wait: EBUSY if the lock cannot be had at once. */
#define LWSCALE_ACQUIRE_TRY (1U << 0)
/* If it cannot, wait for a release or an update; then EAGAIN, without it. */
#define LWSCALE_ACQUIRE_OR_WAIT (1U << 1)

/**
 * struct lwscale_acquire - take the lock, on a holder's descriptor
 * @mode: enum lwscale_mode; a lock without a shared mode is always exclusive
 * @flags: at most one LWSCALE_ACQUIRE_*
 * @deadline_ns: when to give up, on CLOCK_MONOTONIC; 0 for never
 *
 * EOWNERDEAD: the lock IS held, but an exclusive holder ended without releasing
 * it. All who acquire are told so, up to and including the next exclusive
 * holder, who is the first that can repair the data.
 *
 * These leave it not held. ETIMEDOUT. EINTR: a signal, even with SA_RESTART.
 * EOPNOTSUPP: OR_WAIT needs LWSCALE_LOCK_LWLOCK. ENOTRECOVERABLE: its inner
 * spinlock is stuck. EDEADLK: a spinlock stayed taken through 1000 sleeps.
 *
 * EDEADLK is also for a holder that has the lock already, and keeps it.
 */
struct lwscale_acquire {
	__u32 mode;
	__u32 flags;
	__u64 deadline_ns;
};

/* Store @value in the variable first. Needs an exclusive hold. */
#define LWSCALE_RELEASE_CLEAR (1U << 0)

/**
 * struct lwscale_release - give the lock up, on a holder's descriptor
 * @flags: LWSCALE_RELEASE_*
 * @pad: zero
 * @value: for LWSCALE_RELEASE_CLEAR; otherwise zero
 *
 * EPERM: not held. EOPNOTSUPP: CLEAR needs LWSCALE_LOCK_LWLOCK.
 */
struct lwscale_release {
	__u32 flags;
	__u32 pad;
	__u64 value;
};

/**
 * struct lwscale_wait_var - wait for an exclusive holder's progress
 * @flags: zero
 * @changed: out: 1 if the variable differs, 0 if there is no exclusive holder
 * @deadline_ns: as for ACQUIRE
 * @value: in: the value last seen; out, if @changed: the new one
 *
 * Each LWLock object has one variable, at first 0. On a holder's descriptor;
 * takes nothing. EDEADLK: the caller is that exclusive holder. The other errors
 * are those of a wait in ACQUIRE.
 */
struct lwscale_wait_var {
	__u32 flags;
	__u32 changed;
	__u64 deadline_ns;
	__u64 value;
};

/**
 * struct lwscale_update_var - set the variable, and wake those who watch it
 * @flags: zero
 * @pad: zero
 * @value: the new one
 *
 * On a holder's descriptor. EPERM: not held exclusively. EOPNOTSUPP.
 */
struct lwscale_update_var {
	__u32 flags;
	__u32 pad;
	__u64 value;
};

/* The next to acquire will get EOWNERDEAD. */
#define LWSCALE_STATE_OWNER_DIED (1U << 0)

/**
 * struct lwscale_lock_state - a look at a lock, on its descriptor (all out)
 * @flags: LWSCALE_STATE_*
 * @max_holders: as created
 * @attached: how many are
 * @shared: how many of those hold it shared
 * @exclusive: and exclusively
 * @sleeping: how many are asleep in a wait, and have not been woken
 * @variable: its value
 *
 * The counts are not taken at one instant, so they are exact only at rest.
 *
 * RESULTS works on a lock's descriptor too. Each holder gets the lowest free
 * number below @max_holders, and a number's records cover all who have had it.
 * ENODATA: nobody has.
 */
struct lwscale_lock_state {
	__u32 flags;
	__u32 max_holders;
	__u32 attached;
	__u32 shared;
	__u32 exclusive;
	__u32 sleeping;
	__u64 variable;
};

#define LWSCALE_IOC_TYPE 0xD7

#define LWSCALE_IOC_INFO _IOR(LWSCALE_IOC_TYPE, 0, struct lwscale_info)
#define LWSCALE_IOC_DESCRIBE _IOWR(LWSCALE_IOC_TYPE, 1, struct lwscale_describe)
#define LWSCALE_IOC_CREATE _IOWR(LWSCALE_IOC_TYPE, 2, struct lwscale_create)
#define LWSCALE_IOC_WORK _IOWR(LWSCALE_IOC_TYPE, 3, struct lwscale_work)
#define LWSCALE_IOC_STOP _IOW(LWSCALE_IOC_TYPE, 4, struct lwscale_stop)
#define LWSCALE_IOC_RESULTS _IOWR(LWSCALE_IOC_TYPE, 5, struct lwscale_results)
#define LWSCALE_IOC_DESTROY _IOW(LWSCALE_IOC_TYPE, 6, struct lwscale_destroy)
#define LWSCALE_IOC_LOCK_CREATE \
	_IOW(LWSCALE_IOC_TYPE, 7, struct lwscale_lock_create)
#define LWSCALE_IOC_REGION _IOWR(LWSCALE_IOC_TYPE, 8, struct lwscale_region)

/* On a lock's descriptor, besides RESULTS: */
#define LWSCALE_IOC_ATTACH _IOW(LWSCALE_IOC_TYPE, 32, struct lwscale_attach)
#define LWSCALE_IOC_LOCK_STATE \
	_IOR(LWSCALE_IOC_TYPE, 33, struct lwscale_lock_state)

/* On a holder's: */
#define LWSCALE_IOC_ACQUIRE _IOW(LWSCALE_IOC_TYPE, 64, struct lwscale_acquire)
#define LWSCALE_IOC_RELEASE _IOW(LWSCALE_IOC_TYPE, 65, struct lwscale_release)
#define LWSCALE_IOC_WAIT_VAR \
	_IOWR(LWSCALE_IOC_TYPE, 66, struct lwscale_wait_var)
#define LWSCALE_IOC_UPDATE_VAR \
	_IOW(LWSCALE_IOC_TYPE, 67, struct lwscale_update_var)

#endif /* _UAPI_LWSCALE_H */
